import { Group } from "@mantine/core";
import { type ReactNode, useId } from "react";
import classes from "./Panel.module.css";

interface PanelProps {
  title?: string;
  note?: ReactNode;
  actions?: ReactNode;
  /** Lets a table run to the panel's edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Panel({ title, note, actions, flush, children }: PanelProps) {
  const titleId = useId();
  return (
    <section className={classes.panel} aria-labelledby={title ? titleId : undefined}>
      {title && (
        <div className={classes.header}>
          <div>
            <h2 id={titleId} className={classes.title}>
              {title}
            </h2>
            {note && <div className={classes.note}>{note}</div>}
          </div>
          {actions && <Group gap={8}>{actions}</Group>}
        </div>
      )}
      {flush ? children : <div className={classes.body}>{children}</div>}
    </section>
  );
}

/** The row of filters above a panel's table. */
export function Toolbar({ children }: { children: ReactNode }) {
  return <div className={classes.toolbar}>{children}</div>;
}
