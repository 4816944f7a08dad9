import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Highlight, Overview } from "@/api/types";
import { type Column, DataTable } from "@/components/DataTable";
import { Bytes, Change, Money, MoneyChange } from "@/components/Figures";
import { TableLink } from "@/components/Links";
import { Columns } from "@/components/Page";
import { Panel } from "@/components/Panel";
import { Empty } from "@/components/States";
import type { TableSearch } from "@/features/table/search";
import { useFormat } from "@/format/format";
import { tablePath } from "@/format/names";

export function Highlights({ overview }: { overview: Overview }) {
  const { t } = useTranslation();
  const format = useFormat();
  return (
    <Columns>
      <ShortList
        name="movers"
        rows={overview.movers}
        link={(row) => (
          <Link
            to="/cost/changes"
            search={{ period: "7d", table: row.id }}
            className="strong"
            title={tablePath(row)}
          >
            {row.name}
          </Link>
        )}
        figures={[
          {
            header: t("column.size"),
            cell: ({ bytes }) => (
              <Change sign={Math.sign(bytes)}>{format.bytes(Math.abs(bytes))}</Change>
            ),
          },
          { header: t("column.perMonth"), cell: (row) => <MoneyChange value={row.run_rate} /> },
        ]}
      />
      <ShortList
        name="reclaimable"
        rows={overview.reclaimable}
        figures={[
          { header: t("column.size"), cell: (row) => <Bytes value={row.bytes} /> },
          { header: t("column.perMonth"), cell: (row) => <Money value={row.run_rate} /> },
        ]}
      />
      <ShortList
        name="smallFiles"
        rows={overview.small_files}
        opens={{ tab: "files" }}
        figures={[
          { header: t("column.files"), cell: (row) => format.count(row.data_files) },
          {
            header: t("column.meanSize"),
            cell: (row) => format.bytes(row.bytes / Math.max(1, row.data_files)),
          },
        ]}
      />
    </Columns>
  );
}

interface ShortListProps {
  name: "movers" | "reclaimable" | "smallFiles";
  rows: Highlight[];
  /** The view of a table that explains why it is listed. */
  opens?: TableSearch;
  /** For a list that another page explains. */
  link?: (row: Highlight) => ReactNode;
  figures: Column<Highlight>[];
}

function ShortList({ name, rows, opens, link, figures }: ShortListProps) {
  const { t } = useTranslation();
  const title = t(`overview.lists.${name}.title`);
  return (
    <Panel flush title={title} note={t(`overview.lists.${name}.note`)}>
      {rows.length === 0 ? (
        <Empty title={t(`overview.lists.${name}.empty`)} />
      ) : (
        <DataTable
          label={title}
          rows={rows}
          rowKey={(row) => row.id}
          rowsOpen
          columns={[
            {
              header: t("column.table"),
              grow: true,
              cell: (row) => link?.(row) ?? <TableLink table={row} search={opens} nameOnly />,
            },
            ...figures.map((column) => ({ ...column, numeric: true })),
          ]}
        />
      )}
    </Panel>
  );
}
