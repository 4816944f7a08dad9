import { Group, Stack } from "@mantine/core";
import { Files } from "lucide-react";
import { lazy, Suspense } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { usePagedList } from "@/api/paging";
import type { StoredFile, TableDetail } from "@/api/types";
import { oneOf } from "@/app/searchParams";
import { byteClasses } from "@/components/byteClasses";
import { ClassLabel } from "@/components/ClassBar";
import { type Column, sortingOf } from "@/components/DataTable";
import { CopyIcon } from "@/components/Facts";
import { Bytes, None, RelativeTime } from "@/components/Figures";
import { ChoiceFilter, FilterChip, TextFilter } from "@/components/Filters";
import { useWriterName, WriterLink } from "@/components/Links";
import { PagedTable } from "@/components/PagedTable";
import { Panel, Toolbar } from "@/components/Panel";
import { Empty, Loading } from "@/components/States";
import { Tag } from "@/components/Tag";
import { useFormat } from "@/format/format";
import { CommitLink } from "./CommitLink";
import { partitionValues, usePartitionName } from "./partitions";
import { useTableSearch } from "./route";
import { fileSorts } from "./search";

const FileSizeHistogram = lazy(() => import("./FileSizeHistogram"));
const histogramHeight = 130;

export function FilesTab({ table }: { table: TableDetail }) {
  const { t } = useTranslation();
  const format = useFormat();
  const [search, update] = useTableSearch();
  const { q, partition, snapshot } = search;
  const sorting = sortingOf(oneOf(search.sort, fileSorts) ?? "added", search.order);
  const filters = { q, class: search.class, partition, snapshot_id: snapshot, ...sorting };
  const list = usePagedList(
    ["table", table.id, "files", filters],
    (page) =>
      unwrap(
        api.GET("/tables/{id}/files", {
          params: { path: { id: table.id }, query: { ...filters, ...page } },
        }),
      ),
    { limit: 25 },
  );

  const columns: Column<StoredFile, (typeof fileSorts)[number]>[] = [
    { header: t("column.file"), grow: true, cell: (file) => <FileName file={file} /> },
    {
      header: t("dimension.partition"),
      grow: true,
      priority: "low",
      cell: ({ partition }) =>
        partition ? <code title={partition}>{partitionValues(partition)}</code> : <None />,
    },
    { header: t("column.type"), priority: "medium", cell: (file) => t(`file.kinds.${file.kind}`) },
    { header: t("dimension.class"), cell: (file) => <ClassLabel name={file.class} /> },
    {
      header: t("file.paidBy"),
      hint: t("file.paidByHint"),
      grow: true,
      priority: "low",
      cell: (file) => <Payers file={file} />,
    },
    {
      header: t("column.records"),
      numeric: true,
      priority: "low",
      cell: (file) => (file.records > 0 ? format.count(file.records) : <None />),
    },
    {
      header: t("column.size"),
      sort: "bytes",
      numeric: true,
      cell: (file) => <Bytes value={file.bytes} />,
    },
    {
      header: t("column.added"),
      sort: "added",
      numeric: true,
      cell: ({ snapshot_id, added_at }) =>
        snapshot_id ? (
          <CommitLink id={snapshot_id}>
            <span className="link">
              <RelativeTime value={added_at} />
            </span>
          </CommitLink>
        ) : (
          <RelativeTime value={added_at} />
        ),
    },
  ];
  const filtered = Boolean(q || search.class || snapshot) || partition !== undefined;
  const partitioned = list.query.data?.items.some((file) => file.partition);
  const sizedBytes = table.file_sizes.reduce((sum, bucket) => sum + bucket.bytes, 0);

  return (
    <Stack gap={12}>
      {table.data_files > 0 && (
        <Panel
          title={t("file.histogram")}
          note={t("file.histogramNote", {
            count: table.data_files,
            size: format.bytes(sizedBytes / table.data_files),
          })}
        >
          <Suspense fallback={<Loading height={histogramHeight} />}>
            <FileSizeHistogram buckets={table.file_sizes} height={histogramHeight} />
          </Suspense>
        </Panel>
      )}
      <Panel flush>
        <Toolbar>
          <TextFilter label={t("file.filter")} value={q} onChange={(q) => update({ q }, true)} />
          <ChoiceFilter
            label={t("dimension.class")}
            any={t("class.any")}
            options={byteClasses.map((value) => ({ value, label: t(`class.name.${value}`) }))}
            value={search.class}
            onChange={(chosen) => update({ class: chosen })}
          />
          {partition !== undefined && (
            <PartitionChip
              table={table.id}
              partition={partition}
              onRemove={() => update({ partition: undefined })}
            />
          )}
          {snapshot && (
            <FilterChip
              label={t("file.addedBy")}
              value={snapshot}
              onRemove={() => update({ snapshot: undefined })}
            />
          )}
        </Toolbar>
        <PagedTable
          label={t("table.tabs.files")}
          list={list}
          columns={columns.filter(
            ({ header }) => partitioned || header !== t("dimension.partition"),
          )}
          rowKey={(file) => file.path}
          sorting={sorting}
          onSort={update}
          empty={
            <Empty
              icon={Files}
              title={filtered ? t("list.noMatch") : t("file.none")}
              advice={filtered ? t("file.noMatchAdvice") : t("file.noneAdvice")}
            />
          }
        />
      </Panel>
    </Stack>
  );
}

function PartitionChip(props: { table: number; partition: number; onRemove: () => void }) {
  const { t } = useTranslation();
  const name = usePartitionName(props.table, props.partition);
  return <FilterChip label={t("dimension.partition")} value={name} onRemove={props.onRemove} />;
}

function FileName({ file: { path } }: { file: StoredFile }) {
  return (
    <span title={path}>
      <CopyIcon value={path} /> <code>{path.slice(path.lastIndexOf("/") + 1)}</code>
    </span>
  );
}

/** The writer that pays most; the others, and a compaction that rewrote the file, are on a tag. */
function Payers({ file: { writers, committer } }: { file: StoredFile }) {
  const { t } = useTranslation();
  const format = useFormat();
  const nameOf = useWriterName();
  const shares = writers.toSorted((a, b) => b.bytes - a.bytes);
  const [main] = shares;
  if (!main) return <None />;
  const split = shares
    .map(({ writer, bytes }) => `${nameOf(writer)} ${format.bytes(bytes)}`)
    .join(" · ");
  return (
    <Group gap={6} wrap="nowrap">
      <span style={{ overflow: "hidden", textOverflow: "ellipsis" }}>
        <WriterLink writer={main.writer} />
      </span>
      {shares.length > 1 && <Tag why={split}>{`+${shares.length - 1}`}</Tag>}
      {committer && committer.id !== main.writer.id && (
        <Tag why={t("file.rewrittenWhy", { name: nameOf(committer) })}>{t("file.rewritten")}</Tag>
      )}
    </Group>
  );
}
