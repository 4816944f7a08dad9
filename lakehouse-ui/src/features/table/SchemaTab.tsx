import { Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { fetchAll } from "@/api/paging";
import type { Schema, TableDetail } from "@/api/types";
import { RelativeTime } from "@/components/Figures";
import { Panel } from "@/components/Panel";
import { Empty, Loaded } from "@/components/States";
import { Tag } from "@/components/Tag";
import classes from "@/components/Versions.module.css";
import { useTableSearch } from "./route";
import { SchemaColumns } from "./SchemaColumns";
import { diffSchemas } from "./schemaDiff";
import { onTab } from "./search";

export function SchemaTab({ table: { id } }: { table: TableDetail }) {
  const { t } = useTranslation();
  const [search] = useTableSearch();
  const query = useQuery({
    queryKey: ["table", id, "schemas"],
    queryFn: () =>
      fetchAll((query) =>
        unwrap(api.GET("/tables/{id}/schemas", { params: { path: { id }, query } })),
      ),
  });
  return (
    <Loaded query={query} height={320}>
      {(schemas) => {
        const shown =
          schemas.find(({ schema_id }) => schema_id === search.schema) ??
          schemas.find(({ current }) => current) ??
          schemas[0];
        if (!shown) return <Empty title={t("schema.none")} advice={t("table.stateWhy.pending")} />;
        return (
          <div className={classes.layout}>
            <SchemaColumns
              schema={shown}
              before={schemas[schemas.indexOf(shown) + 1]}
              found={search.q}
            />
            <Stack gap={12}>
              <Panel flush title={t("schema.history")}>
                {schemas.map((schema, place) => (
                  <Version
                    key={schema.schema_id}
                    schema={schema}
                    before={schemas[place + 1]}
                    selected={schema === shown}
                  />
                ))}
              </Panel>
              <Specs id={id} />
            </Stack>
          </div>
        );
      }}
    </Loaded>
  );
}

function Heading({ name, current, since }: { name: string; current: boolean; since: string }) {
  const { t } = useTranslation();
  return (
    <Group gap={6}>
      <span className="strong">{name}</span>
      {current && <Tag tone="good">{t("commit.current")}</Tag>}
      <Text span size="xs" c="dimmed" ml="auto">
        <RelativeTime value={since} />
      </Text>
    </Group>
  );
}

function Version({
  schema,
  before,
  selected,
}: {
  schema: Schema;
  before?: Schema;
  selected: boolean;
}) {
  const { t } = useTranslation();
  const diffs = before ? diffSchemas(before.columns, schema.columns) : [];
  const counts = (["added", "removed", "altered"] as const).flatMap((status) => {
    const count = diffs.filter((diff) => diff.status === status).length;
    return count > 0 ? [t(`schema.counts.${status}`, { count })] : [];
  });
  return (
    <Link
      from="/tables/$tableId"
      search={onTab("schema", { schema: schema.schema_id })}
      resetScroll={false}
      className={classes.version}
      data-selected={selected || undefined}
    >
      <Heading
        name={t("schema.version", { id: schema.schema_id })}
        current={schema.current}
        since={schema.since}
      />
      <Text size="xs" c="dimmed">
        {[t("schema.columns", { count: schema.columns.length }), ...counts].join(" · ")}
      </Text>
    </Link>
  );
}

function Specs({ id }: { id: number }) {
  const { t } = useTranslation();
  const query = useQuery({
    queryKey: ["table", id, "specs"],
    queryFn: () =>
      fetchAll((query) =>
        unwrap(api.GET("/tables/{id}/specs", { params: { path: { id }, query } })),
      ),
  });
  return (
    <Panel flush title={t("schema.specs")}>
      <Loaded query={query} height={60}>
        {(specs) =>
          specs.map(({ spec_id, current, since, fields }) => (
            <div key={spec_id} className={classes.version}>
              <Heading name={t("schema.spec", { id: spec_id })} current={current} since={since} />
              <Text size="xs" c="dimmed">
                {fields.length > 0 ? <code>{fields.join(", ")}</code> : t("group.unpartitioned")}
              </Text>
            </div>
          ))
        }
      </Loaded>
    </Panel>
  );
}
