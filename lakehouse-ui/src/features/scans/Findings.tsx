import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import type { Scan } from "@/api/types";
import { DataTable } from "@/components/DataTable";
import { Bytes } from "@/components/Figures";
import { Hint } from "@/components/Hint";
import { Panel } from "@/components/Panel";
import { useFormat } from "@/format/format";
import { discrepancies, type FindingName, setAside } from "./findings";

export function Findings({ scan }: { scan: Scan }) {
  const { t } = useTranslation();
  const aside = setAside.filter((name) => scan[name].files > 0);
  return (
    <Panel flush title={t("scan.findings")} note={t("scan.findingsNote")}>
      <FindingTable scan={scan} title={t("scan.discrepancy")} names={[...discrepancies]} />
      {aside.length > 0 && <FindingTable scan={scan} title={t("scan.setAside")} names={aside} />}
    </Panel>
  );
}

function FindingTable({ scan, title, names }: { scan: Scan; title: string; names: FindingName[] }) {
  const { t } = useTranslation();
  const format = useFormat();
  return (
    <DataTable
      label={title}
      rows={names}
      rowKey={(name) => name}
      rowsOpen
      columns={[
        {
          header: title,
          grow: true,
          cell: (name) => (
            <>
              {scan[name].files > 0 ? (
                <Link
                  from="/tables/$tableId"
                  search={(search) => ({ ...search, finding: name })}
                  resetScroll={false}
                  className="strong"
                >
                  {t(`scan.finding.${name}.name`)}
                </Link>
              ) : (
                <span className="dimmed">{t(`scan.finding.${name}.name`)}</span>
              )}
              <Hint text={t(`scan.finding.${name}.about`)} />
            </>
          ),
        },
        {
          header: t("table.tabs.files"),
          numeric: true,
          cell: (name) => (
            <span className={scan[name].files > 0 ? undefined : "dimmed"}>
              {format.count(scan[name].files)}
            </span>
          ),
        },
        {
          header: t("column.size"),
          numeric: true,
          cell: (name) => (
            // One width, so that the two tables' columns line up.
            <div style={{ minWidth: 64 }}>
              <Bytes value={scan[name].bytes} />
            </div>
          ),
        },
      ]}
    />
  );
}
