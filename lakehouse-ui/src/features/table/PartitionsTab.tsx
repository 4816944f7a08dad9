import { Button, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { LayoutGrid } from "lucide-react";
import { lazy, Suspense, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { useCosts } from "@/api/costs";
import { usePagedList } from "@/api/paging";
import type { Partition, QueryOf, TableDetail } from "@/api/types";
import { oneOf } from "@/app/searchParams";
import { ButtonLink } from "@/components/ButtonLink";
import { ClassBar } from "@/components/ClassBar";
import { CostTimeline } from "@/components/chart/CostTimeline";
import { type Column, sortingOf } from "@/components/DataTable";
import { Bytes, Money } from "@/components/Figures";
import { TextFilter } from "@/components/Filters";
import { Columns } from "@/components/Page";
import { PagedTable } from "@/components/PagedTable";
import { Panel, Toolbar } from "@/components/Panel";
import { Empty, Loaded, Loading } from "@/components/States";
import { useFormat } from "@/format/format";
import { classBytesOf, storedBytesOf, usePartitionName } from "./partitions";
import { useTablePeriod, useTableSearch } from "./route";
import { onTab, partitionSorts } from "./search";

const PartitionTreemap = lazy(() => import("./PartitionTreemap"));
const treemapCells = 200;
const chartHeight = 240;

function fetchPartitions(id: number, query: QueryOf<"/tables/{id}/partitions">) {
  return unwrap(api.GET("/tables/{id}/partitions", { params: { path: { id }, query } }));
}

export function PartitionsTab({ table }: { table: TableDetail }) {
  const { t } = useTranslation();
  const format = useFormat();
  const [search, update] = useTableSearch();
  const sorting = sortingOf(oneOf(search.sort, partitionSorts) ?? "bytes", search.order);
  const filters = { q: search.q, ...sorting };
  const list = usePagedList(
    ["table", table.id, "partitions", filters],
    (page) => fetchPartitions(table.id, { ...filters, ...page }),
    { limit: 25 },
  );
  const largest = useQuery({
    queryKey: ["table", table.id, "largest partitions"],
    queryFn: () => fetchPartitions(table.id, { sort: "bytes", order: "desc", limit: treemapCells }),
  });

  const charts = useRef<HTMLDivElement>(null);
  // A row far down the list is chosen out of sight of the timeline that it opens.
  useEffect(() => {
    if (search.partition !== undefined) charts.current?.scrollIntoView({ block: "nearest" });
  }, [search.partition]);

  const columns: Column<Partition, (typeof partitionSorts)[number]>[] = [
    {
      header: t("dimension.partition"),
      sort: "name",
      grow: true,
      cell: ({ id, name }) => (
        <Link
          from="/tables/$tableId"
          search={(current) => ({ ...current, partition: id })}
          resetScroll={false}
          title={name}
        >
          {name ? <code>{name}</code> : t("group.unpartitioned")}
        </Link>
      ),
    },
    { header: t("column.spec"), numeric: true, priority: "low", cell: (row) => row.spec_id },
    {
      header: t("column.dataFiles"),
      sort: "files",
      numeric: true,
      cell: (row) => format.count(row.data_files),
    },
    {
      header: t("column.deleteFiles"),
      numeric: true,
      priority: "low",
      cell: (row) => format.count(row.delete_files),
    },
    {
      header: t("column.recordsBeforeDeletes"),
      sort: "records",
      numeric: true,
      priority: "medium",
      cell: (row) => format.count(row.records),
    },
    {
      header: t("figure.stored"),
      sort: "bytes",
      numeric: true,
      cell: (row) => <Bytes value={storedBytesOf(row)} />,
    },
    {
      header: t("column.byClass"),
      priority: "medium",
      cell: (row) => <ClassBar bytes={classBytesOf(row)} />,
    },
    { header: t("column.perMonth"), numeric: true, cell: (row) => <Money value={row.run_rate} /> },
  ];

  return (
    <Stack gap={12}>
      {largest.data?.total !== 0 && (
        <Columns ref={charts}>
          <Panel
            title={t("partition.treemap")}
            note={
              largest.data && largest.data.total > treemapCells
                ? t("partition.largestOf", { shown: treemapCells, total: largest.data.total })
                : t("partition.treemapNote")
            }
          >
            <Loaded query={largest} height={chartHeight}>
              {({ items }) => (
                <Suspense fallback={<Loading height={chartHeight} />}>
                  <PartitionTreemap
                    partitions={items}
                    height={chartHeight}
                    selected={search.partition}
                    onSelect={(partition) => update({ partition })}
                  />
                </Suspense>
              )}
            </Loaded>
          </Panel>
          {search.partition !== undefined && (
            <PartitionTimeline table={table} partition={search.partition} />
          )}
        </Columns>
      )}
      <Panel flush>
        <Toolbar>
          <TextFilter
            label={t("partition.filter")}
            value={search.q}
            onChange={(q) => update({ q }, true)}
          />
        </Toolbar>
        <PagedTable
          label={t("table.tabs.partitions")}
          list={list}
          columns={columns}
          rowKey={(row) => row.id}
          sorting={sorting}
          onSort={update}
          rowsOpen
          isSelected={(row) => row.id === search.partition}
          empty={
            <Empty
              icon={LayoutGrid}
              title={search.q ? t("list.noMatch") : t("partition.none")}
              advice={search.q ? t("list.noMatchAdvice") : t("partition.noneAdvice")}
            />
          }
        />
      </Panel>
    </Stack>
  );
}

function PartitionTimeline({ table, partition }: { table: TableDetail; partition: number }) {
  const { t } = useTranslation();
  const [search, update] = useTableSearch();
  const measure = search.measure ?? "bytes";
  const name = usePartitionName(table.id, partition);
  const { range, step } = useTablePeriod(table);
  const costs = useCosts({ ...range, table: table.id, partition, group_by: "class", step });
  return (
    <Panel
      title={name}
      note={t(`chart.title.${measure}`)}
      actions={
        <>
          <ButtonLink
            variant="default"
            from="/tables/$tableId"
            search={onTab("files", { partition })}
            resetScroll={false}
          >
            {t("table.tabs.files")}
          </ButtonLink>
          <Button variant="default" onClick={() => update({ partition: undefined })}>
            {t("action.close")}
          </Button>
        </>
      }
    >
      <CostTimeline
        label={t("partition.timeline", { name })}
        query={costs}
        measure={measure}
        height={chartHeight - 26}
      />
    </Panel>
  );
}
