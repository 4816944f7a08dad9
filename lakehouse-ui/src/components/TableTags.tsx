import { useTranslation } from "react-i18next";
import type { Table } from "@/api/types";
import { Tag } from "./Tag";

/** Says when a table's figures are not exact and current, and why. */
export function TableTags({ table }: { table: Table }) {
  const { t } = useTranslation();
  return (
    <>
      {table.state !== "active" && (
        <Tag why={t(`table.stateWhy.${table.state}`)}>{t(`table.state.${table.state}`)}</Tag>
      )}
      {table.problem && (
        <Tag tone="danger" why={table.problem}>
          {table.state === "pending" ? t("quality.name.unreadable") : t("quality.name.stale")}
        </Tag>
      )}
      {table.incomplete && (
        <Tag tone="warning" why={t("quality.why.incomplete")}>
          {t("quality.name.incomplete")}
        </Tag>
      )}
      {table.state === "active" && table.last_scan?.flagged && (
        <Tag tone="warning" why={t("scan.flaggedWhy")}>
          {t("scan.flagged")}
        </Tag>
      )}
    </>
  );
}
