import { Box, SegmentedControl } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { ChartColumnStacked } from "lucide-react";
import { lazy, Suspense, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import type { CostAnswer } from "@/api/costs";
import { useSettings } from "@/api/settings";
import { useFormat } from "@/format/format";
import { Empty, Loaded, Loading } from "../States";
import { Legend } from "./Legend";
import { type Lane, type Measure, measures, timelineOf } from "./series";

const TimelineChart = lazy(() => import("./TimelineChart"));

const noLanes: Lane[] = [];
const legendHeight = 26;

interface CostTimelineProps {
  label: string;
  query: UseQueryResult<CostAnswer>;
  measure: Measure;
  height?: number;
  lanes?: Lane[];
  selected?: string;
  selectHint?: string;
  onSelect?: (date: string) => void;
}

/** The chart and legend for one answer from /costs. */
export function CostTimeline({ query, height = 240, ...chart }: CostTimelineProps) {
  return (
    <Loaded query={query} height={height + legendHeight}>
      {(costs) => (
        <Box aria-busy={query.isPlaceholderData}>
          <Drawn costs={costs} height={height} {...chart} />
        </Box>
      )}
    </Loaded>
  );
}

/** What a chart's period cost in all, for the note under its title. */
export function Accrued({ costs }: { costs: CostAnswer }) {
  const { t } = useTranslation();
  const format = useFormat();
  return t("chart.accrued", {
    cost: format.money(costs.total),
    period: format.range(costs.request),
  });
}

type DrawnProps = Omit<CostTimelineProps, "query"> & { costs: CostAnswer; height: number };

function Drawn({ costs, lanes = noLanes, ...chart }: DrawnProps) {
  const { t } = useTranslation();
  const { today } = useSettings();
  const [chosen, setChosen] = useState<string>();
  const timeline = useMemo(() => timelineOf(costs, today, t), [costs, today, t]);
  const isolated = timeline.series.find(({ key }) => key === chosen);
  const shown = useMemo(
    () => (isolated ? { ...timeline, series: [isolated] } : timeline),
    [timeline, isolated],
  );

  if (timeline.series.length === 0 || timeline.steps.length === 0) {
    return (
      <Empty icon={ChartColumnStacked} title={t("chart.empty")} advice={t("chart.emptyAdvice")} />
    );
  }
  return (
    <>
      <Suspense fallback={<Loading height={chart.height} />}>
        <TimelineChart {...chart} timeline={shown} lanes={lanes} />
      </Suspense>
      <Legend
        series={timeline.series}
        measure={chart.measure}
        isolated={isolated?.key}
        onIsolate={setChosen}
      />
    </>
  );
}

interface MeasureSwitchProps {
  value: Measure;
  onChange: (measure: Measure) => void;
}

export function MeasureSwitch({ value, onChange }: MeasureSwitchProps) {
  const { t } = useTranslation();
  return (
    <SegmentedControl
      aria-label={t("chart.measure")}
      value={value}
      onChange={onChange}
      data={measures.map((measure) => ({ value: measure, label: t(`chart.measures.${measure}`) }))}
    />
  );
}
