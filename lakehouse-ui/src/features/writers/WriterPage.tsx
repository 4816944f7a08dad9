import { SegmentedControl, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link, useNavigate } from "@tanstack/react-router";
import { Coins } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useCosts } from "@/api/costs";
import { useSettings } from "@/api/settings";
import type { Writer } from "@/api/types";
import { useSearchUpdate } from "@/app/useSearchUpdate";
import { ButtonLink } from "@/components/ButtonLink";
import { Accrued, CostTimeline, MeasureSwitch } from "@/components/chart/CostTimeline";
import { chartGroups } from "@/components/chart/series";
import { Bytes, Money, RelativeTime } from "@/components/Figures";
import { useWriterName } from "@/components/Links";
import { Page } from "@/components/Page";
import { Panel } from "@/components/Panel";
import { PeriodPicker } from "@/components/PeriodPicker";
import { Loaded } from "@/components/States";
import { Stat, Stats } from "@/components/Stats";
import { Tag } from "@/components/Tag";
import { Merges } from "@/features/naming/Merges";
import { RenameButton } from "@/features/naming/NamingButtons";
import { OwnerButton } from "@/features/teams/OwnerButton";
import { stepRange } from "@/format/days";
import { useFormat } from "@/format/format";
import { naturalStep, resolvePeriod } from "@/format/period";
import { MeanFileSize } from "./figures";
import { writerQuery } from "./queries";
import type { WriterSearch } from "./search";
import { WriterRuns, WriterTables } from "./WriterLists";

const route = getRouteApi("/shell/writers/$writerId");

export function WriterPage() {
  const { t } = useTranslation();
  const nameOf = useWriterName();
  const query = useQuery(writerQuery(route.useParams().writerId));
  const writer = query.data;
  return (
    <Page
      title={writer ? nameOf(writer) : t("column.writer")}
      trail={<Link to="/writers">{t("nav.writers")}</Link>}
      tags={writer && writer.engine !== "unknown" && <Tag>{writer.engine}</Tag>}
      actions={
        writer && (
          <>
            <RenameButton writer={writer} />
            {writer.evidence !== "none" && <OwnerButton subject="writer" id={writer.id} />}
            <ButtonLink
              variant="default"
              leftSection={<Coins size={13} />}
              to="/cost"
              search={{ writer: writer.id, by: "table" }}
            >
              {t("table.openCost")}
            </ButtonLink>
          </>
        )
      }
    >
      <Loaded query={query} height={480}>
        {(loaded) => <Details key={loaded.id} writer={loaded} />}
      </Loaded>
    </Page>
  );
}

function Details({ writer }: { writer: Writer }) {
  const { t } = useTranslation();
  const format = useFormat();
  return (
    <>
      <Text c="dimmed" mt={-6}>
        {t(`writer.evidenceWhy.${writer.evidence}`)}
      </Text>
      <Stats>
        <Stat
          label={t("figure.runRate")}
          hint={t("figure.runRateHint")}
          detail={t("figure.perMonth")}
        >
          <Money value={writer.run_rate} />
        </Stat>
        <Stat
          label={t("writer.held")}
          hint={t("writer.heldHint")}
          detail={t("unit.tables", { count: writer.tables })}
        >
          <Bytes value={writer.held_bytes} />
        </Stat>
        <Stat
          label={t("writer.written")}
          hint={t("writer.writtenHint")}
          detail={t("unit.files", { count: writer.written_files })}
        >
          <Bytes value={writer.written_bytes} />
        </Stat>
        <Stat label={t("writer.typicalFile")} hint={t("writer.typicalFileHint")}>
          <MeanFileSize of={writer} />
        </Stat>
        <Stat label={t("table.tabs.commits")} detail={t("unit.runs", { count: writer.runs })}>
          {format.count(writer.commits)}
        </Stat>
        <Stat label={t("column.lastCommit")}>
          <RelativeTime value={writer.last_commit_at} />
        </Stat>
      </Stats>
      <WriterTimeline id={writer.id} />
      <Merges writer={writer.id} />
      <WriterTables id={writer.id} />
      <WriterRuns id={writer.id} />
    </>
  );
}

function WriterTimeline({ id }: { id: number }) {
  const { t } = useTranslation();
  const { today } = useSettings();
  const search = route.useSearch();
  const update = useSearchUpdate<WriterSearch>();
  const navigate = useNavigate();
  const { measure = "cost", by = "table" } = search;
  const range = resolvePeriod(search, "90d", today);
  const step = naturalStep(range);
  const costs = useCosts({ ...range, writer: id, group_by: by, step, limit: chartGroups });
  const title = t(`chart.title.${measure}`);
  return (
    <Panel
      title={title}
      note={costs.data && <Accrued costs={costs.data} />}
      actions={
        <>
          <MeasureSwitch value={measure} onChange={(measure) => update({ measure })} />
          <SegmentedControl
            aria-label={t("cost.groupBy")}
            value={by}
            onChange={(by) => update({ by })}
            data={(["table", "class"] as const).map((value) => ({
              value,
              label: t(`dimension.${value}`),
            }))}
          />
          <PeriodPicker value={search} fallback="90d" onChange={update} />
        </>
      }
    >
      <CostTimeline
        label={title}
        query={costs}
        measure={measure}
        height={200}
        selectHint={t(`chart.opens.${step}`)}
        onSelect={(date) =>
          navigate({ to: "/cost", search: { ...stepRange(date, step), writer: id, by: "table" } })
        }
      />
    </Panel>
  );
}
