import { Group, Stack, Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { DataTable } from "@/components/DataTable";
import { Bytes } from "@/components/Figures";
import { useWriterName } from "@/components/Links";
import { Notice } from "@/components/Notice";
import { Panel } from "@/components/Panel";
import { Tag } from "@/components/Tag";
import { useFormat } from "@/format/format";
import type { Renaming } from "./types";

/** What a change would move, and to whom. */
export function Effects({ renaming }: { renaming: Renaming }) {
  const { t } = useTranslation();
  const format = useFormat();
  const nameOf = useWriterName();
  const { gains, writers, first_open_day, pooled_runs } = renaming;
  if (writers === 0) {
    return (
      <Notice tone="neutral" title={t("naming.effects.none")}>
        {t("naming.effects.noneWhy")}
      </Notice>
    );
  }
  const moved = {
    size: format.bytes(renaming.held_bytes),
    runs: t("unit.runs", { count: renaming.runs }),
    tables: t("unit.tables", { count: renaming.tables }),
  };
  const sourcesOf = ({ from, from_writers }: (typeof gains)[number]) =>
    from.map(nameOf).join(", ") +
    (from_writers > from.length ? ` +${format.count(from_writers - from.length)}` : "");
  return (
    <Stack gap={8}>
      <Notice tone="accent" title={t("naming.effects.moves", moved)}>
        {first_open_day && t("naming.effects.closed", { day: format.day(first_open_day) })}
      </Notice>
      {pooled_runs > 0 && (
        <Notice tone="warning" title={t("naming.effects.pooled", { count: pooled_runs })}>
          {t("naming.effects.pooledWhy")}
        </Notice>
      )}
      <Panel flush>
        <DataTable
          label={t("naming.preview")}
          rows={gains}
          rowKey={({ writer }) => `${writer.id} ${writer.name}`}
          columns={[
            {
              header: t("naming.effects.to"),
              grow: true,
              cell: (gain) => (
                <Group gap={6} wrap="nowrap">
                  <span className="strong wrap">{nameOf(gain.writer)}</span>
                  {gain.new && <Tag tone="accent">{t("naming.effects.new")}</Tag>}
                </Group>
              ),
            },
            {
              header: t("naming.effects.from"),
              grow: true,
              cell: (gain) => <span className="wrap">{sourcesOf(gain)}</span>,
            },
            {
              header: t("writer.runs"),
              numeric: true,
              priority: "medium",
              cell: (gain) => format.count(gain.runs),
            },
            {
              header: t("writer.held"),
              numeric: true,
              cell: (gain) => <Bytes value={gain.held_bytes} />,
            },
          ]}
        />
      </Panel>
      {writers > gains.length && (
        <Text size="xs" c="dimmed">
          {t("naming.effects.more", { count: writers - gains.length })}
        </Text>
      )}
    </Stack>
  );
}
