import { Button, Group, Select } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { namespacesQuery } from "@/api/namespaces";
import { byteClasses } from "@/components/byteClasses";
import { ChoiceFilter, FilterChip } from "@/components/Filters";
import { useWriterName } from "@/components/Links";
import { tableQuery } from "@/features/table/queries";
import { TeamFilter } from "@/features/teams/TeamFilter";
import { WriterChip } from "@/features/writers/WriterChip";
import { namespacePath, tablePath } from "@/format/names";
import type { CostFilters } from "./search";

const suggestions = 30;

interface CostFilterBarProps {
  filters: CostFilters;
  onChange: (changes: CostFilters) => void;
}

export function CostFilterBar({ filters, onChange }: CostFilterBarProps) {
  const { t } = useTranslation();
  const writerName = useWriterName();
  const { catalog, namespace, table, writer } = filters;
  const { data: namespaces = [] } = useQuery(namespacesQuery);
  const catalogs = [...new Set(namespaces.map((node) => node.catalog))];
  const cleared = {
    catalog: undefined,
    namespace: undefined,
    table: undefined,
    class: undefined,
    writer: undefined,
    team: undefined,
    writer_team: undefined,
  };

  return (
    <Group gap={8} role="group" aria-label={t("filter.label")}>
      <TeamFilter dimension="team" value={filters.team} onChange={(team) => onChange({ team })} />
      {catalog ? (
        <FilterChip
          label={t("dimension.catalog")}
          value={catalog}
          onRemove={() => onChange({ catalog: undefined, namespace: undefined })}
        />
      ) : (
        <ChoiceFilter
          label={t("dimension.catalog")}
          any={t("tables.allCatalogs")}
          width={124}
          options={catalogs.map((name) => ({ value: name, label: name }))}
          value={undefined}
          onChange={(catalog) => onChange({ catalog })}
        />
      )}
      {namespace ? (
        <FilterChip
          label={t("dimension.namespace")}
          value={namespace.join(".")}
          onRemove={() => onChange({ namespace: undefined })}
        />
      ) : (
        <Finder
          dimension="namespace"
          scope={[catalog, namespaces.length]}
          find={async (q) =>
            namespaces
              .filter((node) => node.namespace.length > 0 && (!catalog || node.catalog === catalog))
              .map((node) => ({
                label: namespacePath(node),
                filters: { catalog: node.catalog, namespace: node.namespace },
              }))
              .filter(({ label }) => label.toLowerCase().includes(q.toLowerCase()))
              .slice(0, suggestions)
          }
          onChange={onChange}
        />
      )}
      {table !== undefined ? (
        <TableChip id={table} onRemove={() => onChange({ table: undefined })} />
      ) : (
        <Finder
          dimension="table"
          scope={[catalog, namespace]}
          find={async (q) => {
            const query = {
              q,
              catalog,
              namespace,
              state: "all",
              sort: "bytes",
              order: "desc",
              limit: suggestions,
            } as const;
            const { items } = await unwrap(api.GET("/tables", { params: { query } }));
            return items.map((row) => ({ label: tablePath(row), filters: { table: row.id } }));
          }}
          onChange={onChange}
        />
      )}
      {writer !== undefined ? (
        <WriterChip id={writer} onRemove={() => onChange({ writer: undefined })} />
      ) : (
        <Finder
          dimension="writer"
          find={async (q) => {
            const query = { q, sort: "held", order: "desc", limit: suggestions } as const;
            const { items } = await unwrap(api.GET("/writers", { params: { query } }));
            return items.map((row) => ({ label: writerName(row), filters: { writer: row.id } }));
          }}
          onChange={onChange}
        />
      )}
      <TeamFilter
        dimension="writer_team"
        value={filters.writer_team}
        onChange={(writer_team) => onChange({ writer_team })}
      />
      <ChoiceFilter
        width={116}
        label={t("dimension.class")}
        any={t("class.any")}
        options={byteClasses.map((value) => ({ value, label: t(`class.name.${value}`) }))}
        value={filters.class}
        onChange={(chosen) => onChange({ class: chosen })}
      />
      {Object.values(filters).some((value) => value !== undefined) && (
        <Button variant="subtle" color="gray" fw={500} onClick={() => onChange(cleared)}>
          {t("filter.clear")}
        </Button>
      )}
    </Group>
  );
}

function TableChip({ id, onRemove }: { id: number; onRemove: () => void }) {
  const { t } = useTranslation();
  const { data: table } = useQuery(tableQuery(id));
  return (
    <FilterChip label={t("dimension.table")} value={table?.name ?? `#${id}`} onRemove={onRemove} />
  );
}

interface FinderProps {
  dimension: "namespace" | "table" | "writer";
  /** Whatever `find` depends on besides the text. */
  scope?: unknown[];
  find: (q: string) => Promise<{ label: string; filters: CostFilters }[]>;
  onChange: (changes: CostFilters) => void;
}

/** Picks one of too many things to list, by typing part of its name. */
function Finder({ dimension, scope, find, onChange }: FinderProps) {
  const { t } = useTranslation();
  const [opened, setOpened] = useState(false);
  const [typed, setTyped] = useState("");
  const [q] = useDebouncedValue(typed, 150);
  const found = useQuery({
    queryKey: ["finder", dimension, scope, q],
    queryFn: () => find(q),
    enabled: opened,
    placeholderData: keepPreviousData,
  });
  return (
    <Select
      size="xs"
      w={dimension === "namespace" ? 140 : 112}
      aria-label={t(`dimension.${dimension}`)}
      placeholder={t(`cost.any.${dimension}`)}
      searchable
      searchValue={typed}
      onSearchChange={setTyped}
      onDropdownOpen={() => setOpened(true)}
      filter={({ options }) => options}
      comboboxProps={{ width: 300, position: "bottom-start" }}
      nothingFoundMessage={
        found.error ? t("error.unreachable") : found.data ? t("list.noMatch") : t("state.loading")
      }
      data={found.data?.map(({ label }, place) => ({ value: String(place), label }))}
      value={null}
      onChange={(place) => onChange(found.data?.[Number(place)]?.filters ?? {})}
    />
  );
}
