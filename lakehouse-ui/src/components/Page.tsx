import { Group } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode, Ref } from "react";
import { useTranslation } from "react-i18next";
import classes from "./Page.module.css";

interface PageProps {
  title: string;
  /** Links to the pages above this one. */
  trail?: ReactNode;
  tags?: ReactNode;
  actions?: ReactNode;
  /** For a page that is one form. */
  narrow?: boolean;
  children: ReactNode;
}

export function Page({ title, trail, tags, actions, narrow, children }: PageProps) {
  const { t } = useTranslation();
  useDocumentTitle(`${title} · ${t("app.name")}`);
  return (
    <div className={classes.page} data-narrow={narrow || undefined}>
      <div className={classes.header}>
        <div className={classes.heading}>
          {trail && (
            <nav aria-label={t("app.breadcrumbs")} className={classes.trail}>
              {trail}
            </nav>
          )}
          <Group gap={8}>
            <h1 className={classes.title}>{title}</h1>
            {tags}
          </Group>
        </div>
        {actions && <Group gap={8}>{actions}</Group>}
      </div>
      {children}
    </div>
  );
}

/** Panels side by side, as many as fit. */
export function Columns({ ref, children }: { ref?: Ref<HTMLDivElement>; children: ReactNode }) {
  return (
    <div ref={ref} className={classes.columns}>
      {children}
    </div>
  );
}
