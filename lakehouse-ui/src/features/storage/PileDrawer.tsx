import { Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { Accrued, CostTimeline } from "@/components/chart/CostTimeline";
import { Copyable, Fact, Facts } from "@/components/Facts";
import { Bytes, Money, RelativeTime } from "@/components/Figures";
import { TableLink } from "@/components/Links";
import { SidePanel } from "@/components/SidePanel";
import { Loaded } from "@/components/States";
import { useFormat } from "@/format/format";
import { asCosts, pileQuery, useStoragePeriod, useStorageSearch } from "./queries";

export function PileDrawer() {
  const { t } = useTranslation();
  const [{ pile }, update] = useStorageSearch();
  return (
    <SidePanel
      title={t("piles.one")}
      opened={pile !== undefined}
      onClose={() => update({ pile: undefined })}
    >
      {pile !== undefined && <Details id={pile} />}
    </SidePanel>
  );
}

function Details({ id }: { id: number }) {
  const { t } = useTranslation();
  const format = useFormat();
  const period = useStoragePeriod();
  const query = useQuery(pileQuery(id, period));
  const costs = useQuery({
    ...pileQuery(id, period),
    select: ({ kind, total, points }) =>
      asCosts([{ name: t(`piles.kinds.${kind}`), total, points }], total, period),
  });
  return (
    <Loaded query={query} height={400}>
      {(pile) => (
        <>
          <Text c="dimmed">{t(`piles.about.${pile.kind}`)}</Text>
          <Facts>
            <Fact label={t("piles.folder")}>
              <Copyable value={pile.path} />
              {pile.shallow && <div className="dimmed">{t("piles.shallow")}</div>}
            </Fact>
            {(pile.table || pile.name) && (
              <Fact label={t("column.table")}>
                {pile.table ? <TableLink table={pile.table} /> : pile.name}
              </Fact>
            )}
            {pile.format && <Fact label={t("column.format")}>{pile.format}</Fact>}
            <Fact label={t("column.size")}>
              <Bytes value={pile.bytes} /> · {t("unit.files", { count: pile.files })}
            </Fact>
            {Object.keys(pile.storage_classes).some(Boolean) && (
              <Fact label={t("piles.storageClasses")}>
                {Object.entries(pile.storage_classes)
                  .map(([name, bytes]) => `${name || t("piles.standard")} ${format.bytes(bytes)}`)
                  .join(" · ")}
              </Fact>
            )}
            <Fact label={t("column.perMonth")}>
              <Money value={pile.run_rate} />
            </Fact>
            <Fact label={t("piles.newest")}>
              <RelativeTime value={pile.newest_at} />
            </Fact>
            <Fact label={t("piles.lastScan")}>
              <RelativeTime value={pile.seen_at} /> · {pile.catalog}
            </Fact>
            {pile.ended_at && (
              <Fact label={t("piles.ended")}>
                <RelativeTime value={pile.ended_at} />
              </Fact>
            )}
          </Facts>
          <div>
            <Text size="xs" c="dimmed" mb={6}>
              {costs.data && <Accrued costs={costs.data} />}
            </Text>
            <CostTimeline
              label={t("chart.title.bytes")}
              query={costs}
              measure="bytes"
              height={180}
            />
          </div>
        </>
      )}
    </Loaded>
  );
}
