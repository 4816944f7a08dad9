import { Group, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import type { Catalog } from "@/api/types";
import { DataTable } from "@/components/DataTable";
import { Bytes, Money, None } from "@/components/Figures";
import { Panel } from "@/components/Panel";
import { Tag } from "@/components/Tag";
import { useFormat } from "@/format/format";
import { type OtherBytes, useStorageSearch } from "./queries";

export function Kinds({ other, catalogs }: { other: OtherBytes; catalogs: Catalog[] }) {
  const { t } = useTranslation();
  const format = useFormat();
  const [search] = useStorageSearch();
  const unscanned = catalogs
    .map(({ name }) => name)
    .filter((name) => !other.scans.some(({ catalog }) => catalog === name));
  return (
    <Panel
      flush
      title={t("piles.title")}
      note={
        other.bytes === null
          ? t("piles.notListed")
          : t("piles.total", {
              size: format.bytes(other.bytes),
              cost: format.money(other.run_rate),
            })
      }
    >
      <DataTable
        label={t("piles.title")}
        rows={other.kinds}
        rowKey={({ kind }) => kind}
        rowsOpen
        isSelected={({ kind }) => kind === search.kind}
        columns={[
          {
            header: t("piles.kind"),
            grow: true,
            cell: ({ kind, partial, bytes }) => (
              <Group gap={6} wrap="nowrap">
                <Link
                  to="/storage"
                  search={{ ...search, kind: kind === search.kind ? undefined : kind }}
                  resetScroll={false}
                  title={t(`piles.about.${kind}`)}
                >
                  {t(`piles.kinds.${kind}`)}
                </Link>
                {partial && bytes !== null && (
                  <Tag tone="warning" why={t("piles.partialWhy")}>
                    {t("piles.partial")}
                  </Tag>
                )}
              </Group>
            ),
          },
          {
            header: t("column.size"),
            numeric: true,
            cell: ({ bytes }) =>
              bytes === null ? (
                <span className="dimmed">{t("piles.notListed")}</span>
              ) : (
                <Bytes value={bytes} />
              ),
          },
          {
            header: t("column.perMonth"),
            numeric: true,
            cell: ({ bytes, run_rate }) => (bytes ? <Money value={run_rate} /> : <None />),
          },
        ]}
      />
      {unscanned.length > 0 && (
        <Text size="xs" c="dimmed" px={14} py={6} className="wrap">
          {t("piles.unscanned", { catalogs: unscanned.join(", ") })}
        </Text>
      )}
    </Panel>
  );
}
