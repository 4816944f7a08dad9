import { CircleCheck } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { usePagedList } from "@/api/paging";
import { Bytes, None, RelativeTime } from "@/components/Figures";
import { TableLink } from "@/components/Links";
import { PagedTable } from "@/components/PagedTable";
import { Panel } from "@/components/Panel";
import { Empty } from "@/components/States";
import { useFormat } from "@/format/format";

const query = { scan: "flagged", sort: "discrepant" } as const;

export function FlaggedTables({ scanned }: { scanned: boolean }) {
  const { t } = useTranslation();
  const format = useFormat();
  const list = usePagedList(
    ["tables", query],
    (page) => unwrap(api.GET("/tables", { params: { query: { ...query, ...page } } })),
    { limit: 10 },
  );
  if (!scanned && !list.query.data?.total) return null;
  return (
    <Panel flush title={t("piles.flagged")} note={t("piles.flaggedAbout")}>
      <PagedTable
        label={t("piles.flagged")}
        list={list}
        rowKey={(table) => table.id}
        rowsOpen
        columns={[
          {
            header: t("column.table"),
            grow: true,
            cell: (table) => <TableLink table={table} search={{ tab: "storage" }} />,
          },
          {
            header: t("piles.lastScan"),
            numeric: true,
            priority: "low",
            cell: ({ last_scan }) => <RelativeTime value={last_scan?.started_at} />,
          },
          {
            header: t("piles.listed"),
            numeric: true,
            priority: "medium",
            cell: ({ last_scan }) => <Bytes value={last_scan?.listed_bytes ?? 0} />,
          },
          {
            header: t("piles.discrepant"),
            numeric: true,
            cell: ({ last_scan }) => <Bytes value={last_scan?.discrepant_bytes ?? 0} />,
          },
          {
            header: t("piles.share"),
            numeric: true,
            cell: ({ last_scan }) =>
              last_scan?.listed_bytes ? (
                format.percent(last_scan.discrepant_bytes / last_scan.listed_bytes)
              ) : (
                <None />
              ),
          },
        ]}
        empty={<Empty icon={CircleCheck} title={t("piles.noneFlagged")} />}
      />
    </Panel>
  );
}
