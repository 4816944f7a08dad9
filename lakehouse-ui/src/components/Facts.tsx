import { ActionIcon, CopyButton } from "@mantine/core";
import { Check, Copy } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import classes from "./Facts.module.css";

export function Facts({ wideLabels, children }: { wideLabels?: boolean; children: ReactNode }) {
  return (
    <dl className={classes.facts} data-wide-labels={wideLabels || undefined}>
      {children}
    </dl>
  );
}

export function Fact({ label, children }: { label: ReactNode; children: ReactNode }) {
  return (
    <>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </>
  );
}

export function CopyIcon({ value }: { value: string }) {
  const { t } = useTranslation();
  // Browsers offer the clipboard only over HTTPS and on localhost.
  if (!navigator.clipboard) return null;
  return (
    <CopyButton value={value}>
      {({ copied, copy }) => (
        <ActionIcon
          size="xs"
          variant="subtle"
          color="gray"
          c="dimmed"
          onClick={copy}
          aria-label={copied ? t("action.copied") : t("action.copy")}
          style={{ verticalAlign: "middle" }}
        >
          {copied ? <Check size={12} /> : <Copy size={12} />}
        </ActionIcon>
      )}
    </CopyButton>
  );
}

/** An id or a path that people paste into other tools. */
export function Copyable({ value }: { value: string }) {
  return (
    <>
      <code>{value}</code> <CopyIcon value={value} />
    </>
  );
}
