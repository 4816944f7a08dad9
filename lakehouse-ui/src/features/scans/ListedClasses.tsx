import { Box } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import type { Scan, TableDetail } from "@/api/types";
import { byteClasses } from "@/components/byteClasses";
import { ClassBar, ClassLabel } from "@/components/ClassBar";
import { DataTable } from "@/components/DataTable";
import { Copyable, Fact, Facts } from "@/components/Facts";
import { Bytes } from "@/components/Figures";
import { Panel } from "@/components/Panel";
import { onTab } from "@/features/table/search";
import { useFormat } from "@/format/format";

/** The table's own files as storage has them, which add up to what was listed. */
export function ListedClasses({ table, scan }: { table: TableDetail; scan: Scan }) {
  const { t } = useTranslation();
  const format = useFormat();
  const storageClasses = Object.entries(scan.storage_classes).toSorted(([, a], [, b]) => b - a);
  return (
    <Panel
      flush
      title={t("scan.listed")}
      note={t("scan.listedNote", {
        count: scan.listed_files,
        size: format.bytes(scan.listed_bytes),
      })}
    >
      <Box px={14} pb={12}>
        <ClassBar bytes={scan.bytes} width="100%" />
      </Box>
      <DataTable
        label={t("scan.listed")}
        rows={[...byteClasses]}
        rowKey={(name) => name}
        rowsOpen
        columns={[
          {
            header: t("dimension.class"),
            grow: true,
            cell: (name) => (
              <Link
                from="/tables/$tableId"
                search={onTab("files", { class: name, sort: "bytes" })}
                resetScroll={false}
              >
                <ClassLabel name={name} />
              </Link>
            ),
          },
          {
            header: t("column.size"),
            numeric: true,
            cell: (name) => <Bytes value={scan.bytes[name]} />,
          },
          {
            header: t("scan.share"),
            numeric: true,
            cell: (name) => format.percent(scan.bytes[name] / Math.max(1, scan.listed_bytes)),
          },
          {
            header: t("column.actions"),
            hideHeader: true,
            cell: (name) => (
              <Link
                className="link"
                to="/cost"
                search={{ table: table.id, class: name, by: "writer" }}
              >
                {t("scan.cost")}
              </Link>
            ),
          },
        ]}
      />
      <Box p={14} style={{ borderTop: "1px solid var(--border)" }}>
        <Facts>
          <Fact label={t("scan.folders")}>
            {scan.folders.map((folder) => (
              <div key={folder}>
                <Copyable value={folder} />
              </div>
            ))}
          </Fact>
          {storageClasses.some(([name]) => name) && (
            <Fact label={t("scan.storageClasses")}>
              {storageClasses
                .map(([name, bytes]) => `${name || t("scan.standard")} ${format.bytes(bytes)}`)
                .join(" · ")}
            </Fact>
          )}
        </Facts>
      </Box>
    </Panel>
  );
}
