import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { DataTable } from "@/components/DataTable";
import { Bytes, Money } from "@/components/Figures";
import { Panel } from "@/components/Panel";
import { Failure } from "@/components/States";

/** What is billed in a table's location and is not the table's, if a scan has found any. */
export function TablePiles({ table }: { table: number }) {
  const { t } = useTranslation();
  const { data, error, refetch } = useQuery({
    queryKey: ["other-bytes", "piles", { table }],
    queryFn: () => unwrap(api.GET("/other-bytes/piles", { params: { query: { table } } })),
  });
  if (error) return <Failure error={error} onRetry={() => refetch()} />;
  if (!data?.total) return null;
  return (
    <Panel flush title={t("piles.ofTable")} note={t("piles.ofTableAbout")}>
      <DataTable
        label={t("piles.ofTable")}
        rows={data.items}
        rowKey={(pile) => pile.id}
        rowsOpen
        columns={[
          {
            header: t("piles.kind"),
            grow: true,
            cell: ({ id, kind }) => (
              <Link to="/storage" search={{ pile: id }} className="strong">
                {t(`piles.kinds.${kind}`)}
              </Link>
            ),
          },
          { header: t("column.size"), numeric: true, cell: (pile) => <Bytes value={pile.bytes} /> },
          {
            header: t("column.perMonth"),
            numeric: true,
            cell: (pile) => <Money value={pile.run_rate} />,
          },
        ]}
      />
    </Panel>
  );
}
