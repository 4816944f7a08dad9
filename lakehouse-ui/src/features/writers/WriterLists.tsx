import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { usePagedList } from "@/api/paging";
import { CopyIcon } from "@/components/Facts";
import { Bytes, ClockTime, None } from "@/components/Figures";
import { TableLink } from "@/components/Links";
import { PagedTable } from "@/components/PagedTable";
import { Panel } from "@/components/Panel";
import { Empty } from "@/components/States";
import { useFormat } from "@/format/format";
import { useFigureColumns } from "./figures";

export function WriterTables({ id }: { id: number }) {
  const { t } = useTranslation();
  const figures = useFigureColumns();
  const list = usePagedList(
    ["writer", id, "tables"],
    (query) => unwrap(api.GET("/writers/{id}/tables", { params: { path: { id }, query } })),
    { limit: 10 },
  );
  return (
    <Panel flush title={t("nav.tables")}>
      <PagedTable
        label={t("nav.tables")}
        list={list}
        rowKey={(row) => row.table.id}
        rowsOpen
        columns={[
          {
            header: t("column.table"),
            grow: true,
            cell: (row) => <TableLink table={row.table} search={{ by: "writer", writer: id }} />,
          },
          ...figures,
        ]}
        empty={<Empty title={t("writer.noTables")} />}
      />
    </Panel>
  );
}

export function WriterRuns({ id }: { id: number }) {
  const { t } = useTranslation();
  const format = useFormat();
  const list = usePagedList(
    ["writer", id, "runs"],
    (query) => unwrap(api.GET("/writers/{id}/runs", { params: { path: { id }, query } })),
    { limit: 15 },
  );
  return (
    <Panel flush title={t("writer.runs")} note={t("writer.runsNote")}>
      <PagedTable
        label={t("writer.runs")}
        list={list}
        rowKey={(run) => `${run.table.id} ${run.run_id}`}
        rowsOpen
        columns={[
          {
            header: t("column.run"),
            grow: true,
            cell: ({ run_id }) =>
              run_id ? (
                <span title={run_id}>
                  <CopyIcon value={run_id} /> <code>{run_id}</code>
                </span>
              ) : (
                <None />
              ),
          },
          {
            header: t("column.table"),
            grow: true,
            cell: (run) => (
              <TableLink
                table={run.table}
                search={{ writer: id, day: format.dayOf(run.last_commit_at) }}
              />
            ),
          },
          {
            header: t("writer.engineVersion"),
            priority: "low",
            cell: (run) => run.engine_version || <None />,
          },
          {
            header: t("table.tabs.commits"),
            numeric: true,
            priority: "medium",
            cell: (run) => format.count(run.commits),
          },
          {
            header: t("column.files"),
            numeric: true,
            priority: "medium",
            cell: (run) => format.count(run.written_files),
          },
          {
            header: t("writer.written"),
            numeric: true,
            cell: (run) => <Bytes value={run.written_bytes} />,
          },
          {
            header: t("column.lastCommit"),
            numeric: true,
            cell: (run) => <ClockTime value={run.last_commit_at} />,
          },
        ]}
        empty={<Empty title={t("writer.noRuns")} advice={t("writer.noRunsAdvice")} />}
      />
    </Panel>
  );
}
