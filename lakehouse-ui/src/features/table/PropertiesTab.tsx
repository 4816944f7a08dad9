import { Stack, Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import type { TableDetail } from "@/api/types";
import { byteClasses } from "@/components/byteClasses";
import { ClassLabel } from "@/components/ClassBar";
import { Copyable, Fact, Facts } from "@/components/Facts";
import { Bytes, None, RelativeTime } from "@/components/Figures";
import { ChoiceFilter } from "@/components/Filters";
import { Orphans } from "@/components/Orphans";
import { Columns } from "@/components/Page";
import { Panel } from "@/components/Panel";
import { ChangeTable, useChanges } from "./Changes";
import { useTableSearch } from "./route";
import { changeKinds } from "./search";

export function PropertiesTab({ table }: { table: TableDetail }) {
  const { t } = useTranslation();
  const [{ kind }, update] = useTableSearch();
  const changes = useChanges(table.id, { kind: kind && [kind] });
  const properties = Object.entries(table.properties);
  const copyable = (value: string) => (value ? <Copyable value={value} /> : <None />);
  return (
    <Stack gap={12}>
      <Columns>
        <Panel title={t("table.tabs.properties")}>
          {properties.length === 0 ? (
            <Text c="dimmed">{t("table.noProperties")}</Text>
          ) : (
            <Facts wideLabels>
              {properties.map(([key, value]) => (
                <Fact key={key} label={<code>{key}</code>}>
                  <code>{value}</code>
                </Fact>
              ))}
            </Facts>
          )}
        </Panel>
        <Panel title={t("table.about")}>
          <Facts>
            <Fact label={t("table.location")}>{copyable(table.location)}</Fact>
            <Fact label={t("table.metadataFile")}>{copyable(table.metadata_location)}</Fact>
            <Fact label={t("table.uuid")}>{copyable(table.uuid)}</Fact>
            <Fact label={t("table.collected")}>
              <RelativeTime value={table.collected_at} />
            </Fact>
            {byteClasses.map((name) => (
              <Fact key={name} label={<ClassLabel name={name} />}>
                {name === "orphan" ? (
                  <Orphans scanned={table.bytes.orphan} estimated={table.estimated_orphan_bytes} />
                ) : (
                  <Bytes value={table.bytes[name]} />
                )}
              </Fact>
            ))}
          </Facts>
        </Panel>
      </Columns>
      <Panel
        flush
        title={t("change.history")}
        note={t("change.historyNote")}
        actions={
          <ChoiceFilter
            label={t("column.what")}
            any={t("change.anyKind")}
            options={changeKinds.map((value) => ({ value, label: t(`change.kind.${value}`) }))}
            value={kind}
            onChange={(kind) => update({ kind })}
          />
        }
      >
        <ChangeTable label={t("change.history")} list={changes} />
      </Panel>
    </Stack>
  );
}
