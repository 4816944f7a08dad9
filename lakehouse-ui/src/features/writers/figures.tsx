import { useTranslation } from "react-i18next";
import type { WriterTable } from "@/api/types";
import type { Column } from "@/components/DataTable";
import { Bytes, Money, None, RelativeTime } from "@/components/Figures";
import { useFormat } from "@/format/format";
import type { writerSorts } from "./search";

type WriterFigures = Omit<WriterTable, "table">;

export function MeanFileSize({
  of,
}: {
  of: Pick<WriterFigures, "written_bytes" | "written_files">;
}) {
  return of.written_files > 0 ? (
    <Bytes value={Math.round(of.written_bytes / of.written_files)} />
  ) : (
    <None />
  );
}

/** The same figures describe a writer as a whole and its work on one table. */
export function useFigureColumns(): Column<WriterFigures, (typeof writerSorts)[number]>[] {
  const { t } = useTranslation();
  const format = useFormat();
  return [
    {
      header: t("writer.held"),
      hint: t("writer.heldHint"),
      sort: "held",
      numeric: true,
      cell: (row) => <Bytes value={row.held_bytes} />,
    },
    {
      header: t("column.perMonth"),
      hint: t("figure.runRateHint"),
      numeric: true,
      cell: (row) => <Money value={row.run_rate} />,
    },
    {
      header: t("writer.written"),
      hint: t("writer.writtenHint"),
      sort: "written",
      numeric: true,
      priority: "medium",
      cell: (row) => <Bytes value={row.written_bytes} />,
    },
    {
      header: t("writer.typicalFile"),
      hint: t("writer.typicalFileHint"),
      numeric: true,
      priority: "medium",
      cell: (row) => <MeanFileSize of={row} />,
    },
    {
      header: t("table.tabs.commits"),
      sort: "commits",
      numeric: true,
      priority: "medium",
      cell: (row) => format.count(row.commits),
    },
    {
      header: t("column.lastCommit"),
      sort: "last_commit",
      numeric: true,
      priority: "medium",
      cell: (row) => <RelativeTime value={row.last_commit_at} />,
    },
  ];
}
