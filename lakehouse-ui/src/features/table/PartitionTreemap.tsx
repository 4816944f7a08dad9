import { useElementSize } from "@mantine/hooks";
import { TreemapChart } from "echarts/charts";
import { use as register } from "echarts/core";
import { useEffect, useMemo } from "react";
import { useTranslation } from "react-i18next";
import type { Partition } from "@/api/types";
import { classColors } from "@/components/byteClasses";
import { tooltipElement, tooltipStyle } from "@/components/chart/tooltip";
import { useChart, useSurface } from "@/components/chart/useChart";
import { useFormat } from "@/format/format";
import { classBytesOf, partitionValues, storedBytesOf } from "./partitions";

register([TreemapChart]);

const partitionClasses = ["live", "pinned", "history"] as const;
// In square pixels. A smaller cell would show only the stump of its name.
const labelArea = 3600;

interface PartitionTreemapProps {
  partitions: Partition[];
  height: number;
  selected?: number;
  onSelect: (id: number) => void;
}

/** Each cell is a partition, filled from the bottom with its classes in proportion. */
export default function PartitionTreemap({
  partitions,
  height,
  selected,
  onSelect,
}: PartitionTreemapProps) {
  const { t } = useTranslation();
  const format = useFormat();
  const surface = useSurface();
  const { ref: frame, width } = useElementSize();
  const option = useMemo(() => {
    const total = partitions.reduce((sum, partition) => sum + storedBytesOf(partition), 0);
    const nameOf = ({ name }: Partition) => name || t("group.unpartitioned");
    const partitionOf = ({ data }: { data?: { place?: number } }) => partitions[data?.place ?? -1];
    return {
      tooltip: {
        ...tooltipStyle(surface),
        formatter: (cell: { data?: { place?: number } }) => {
          const partition = partitionOf(cell);
          if (!partition) return "";
          const bytes = classBytesOf(partition);
          return tooltipElement(nameOf(partition), [
            partitionClasses
              .filter((name) => bytes[name] > 0)
              .map((name) => ({
                label: t(`class.name.${name}`),
                color: classColors[name],
                value: format.bytes(bytes[name]),
              })),
            [
              { label: t("column.dataFiles"), value: format.count(partition.data_files) },
              { label: t("column.perMonth"), value: format.money(partition.run_rate) },
            ],
          ]);
        },
      },
      series: {
        type: "treemap",
        left: 0,
        top: 0,
        right: 0,
        bottom: 0,
        roam: false,
        nodeClick: false,
        visibleMin: 0,
        animationDurationUpdate: 0,
        breadcrumb: { show: false },
        itemStyle: { gapWidth: 2, borderColor: surface.panel },
        label: {
          position: "insideTopLeft",
          color: surface.text,
          fontSize: 11,
          lineHeight: 15,
          padding: 4,
          formatter: (cell: { data?: { place?: number } }) => {
            const partition = partitionOf(cell);
            if (!partition || (storedBytesOf(partition) / total) * width * height < labelArea)
              return "";
            return `${partitionValues(nameOf(partition))}\n${format.bytes(storedBytesOf(partition))}`;
          },
        },
        data: partitions.map((partition, place) => ({
          place,
          value: storedBytesOf(partition),
          itemStyle: { color: fillOf(partition, partition.id === selected), borderRadius: 2 },
        })),
      },
    };
  }, [partitions, selected, width, height, surface, format, t]);
  const { ref, chart } = useChart(option);

  useEffect(() => {
    chart?.on("click", ({ data }) => {
      const partition = partitions[(data as { place?: number } | undefined)?.place ?? -1];
      if (partition) onSelect(partition.id);
    });
    return () => void chart?.off("click");
  }, [chart, partitions, onSelect]);

  return (
    <div ref={frame} role="img" aria-label={t("partition.treemapLabel")}>
      <div ref={ref} style={{ height }} />
    </div>
  );
}

function fillOf(partition: Partition, selected: boolean) {
  const bytes = classBytesOf(partition);
  const alpha = selected ? "d9" : "66";
  let filled = 0;
  const colorStops = partitionClasses.flatMap((name) => {
    const start = filled;
    filled = Math.min(1, filled + bytes[name] / Math.max(1, storedBytesOf(partition)));
    const color = classColors[name] + alpha;
    return bytes[name] > 0
      ? [
          { offset: start, color },
          { offset: filled, color },
        ]
      : [];
  });
  return { type: "linear", x: 0, y: 1, x2: 0, y2: 0, colorStops };
}
