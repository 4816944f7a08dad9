import type { ReactNode } from "react";
import { Hint } from "./Hint";
import classes from "./Stats.module.css";

/** A row of headline figures; `stale` greys them when they may no longer be true. */
export function Stats({ stale, children }: { stale?: boolean; children: ReactNode }) {
  return (
    <dl className={classes.stats} data-stale={stale || undefined}>
      {children}
    </dl>
  );
}

interface StatProps {
  label: string;
  hint?: string;
  detail?: ReactNode;
  children: ReactNode;
}

export function Stat({ label, hint, detail, children }: StatProps) {
  return (
    <div className={classes.stat}>
      <dt className={classes.label}>
        {label}
        {hint && <Hint text={hint} />}
      </dt>
      <dd className={classes.value}>{children}</dd>
      {detail && <dd className={classes.detail}>{detail}</dd>}
    </div>
  );
}
