import { BarChart } from "echarts/charts";
import { GridComponent } from "echarts/components";
import { use as register } from "echarts/core";
import { useMemo } from "react";
import { useTranslation } from "react-i18next";
import type { SizeBucket } from "@/api/types";
import { classColors } from "@/components/byteClasses";
import { tooltipElement, tooltipStyle } from "@/components/chart/tooltip";
import { useChart, useSurface } from "@/components/chart/useChart";
import { type Format, useFormat } from "@/format/format";
import { contiguousBuckets } from "./sizeBuckets";

register([BarChart, GridComponent]);

function spanOf(min: number, format: Format) {
  return `${format.bytes(min)} – ${format.bytes(Math.max(1, min * 2))}`;
}

export default function FileSizeHistogram({
  buckets,
  height,
}: {
  buckets: SizeBucket[];
  height: number;
}) {
  const { t } = useTranslation();
  const format = useFormat();
  const surface = useSurface();
  const option = useMemo(() => {
    const bars = contiguousBuckets(buckets);
    const axisLabel = { color: surface.dimmed, fontSize: 11 };
    return {
      grid: { left: 4, right: 4, top: 20, bottom: 22 },
      tooltip: {
        ...tooltipStyle(surface),
        trigger: "axis",
        axisPointer: { type: "shadow", shadowStyle: { color: surface.dimmed, opacity: 0.14 } },
        formatter: ([first]: { dataIndex: number }[]) => {
          const bar = bars[first?.dataIndex ?? -1];
          if (!bar) return "";
          return tooltipElement(spanOf(bar.min_bytes, format), [
            [
              { label: t("column.files"), value: format.count(bar.files) },
              { label: t("column.size"), value: format.bytes(bar.bytes) },
            ],
          ]);
        },
      },
      xAxis: {
        type: "category",
        data: bars.map((bar) => `≥ ${format.bytes(bar.min_bytes)}`),
        axisTick: { show: false },
        axisLine: { lineStyle: { color: surface.border } },
        axisLabel,
      },
      yAxis: { type: "value", show: false, max: "dataMax" },
      series: {
        type: "bar",
        silent: true,
        color: classColors.live,
        barCategoryGap: "10%",
        barMinHeight: 2,
        itemStyle: { borderRadius: [2, 2, 0, 0] },
        label: {
          ...axisLabel,
          show: true,
          position: "top",
          formatter: ({ value }: { value: number }) => format.count(value),
        },
        data: bars.map((bar) => bar.files || null),
      },
    };
  }, [buckets, surface, format, t]);
  const { ref } = useChart(option);
  const label = buckets
    .map(
      (bucket) =>
        `${spanOf(bucket.min_bytes, format)}: ${t("unit.files", { count: bucket.files })}`,
    )
    .join("; ");
  return <div ref={ref} style={{ height }} role="img" aria-label={label} />;
}
