import { useComputedColorScheme } from "@mantine/core";
import { TooltipComponent } from "echarts/components";
import { type EChartsCoreOption, type EChartsType, init, use as register } from "echarts/core";
import { SVGRenderer } from "echarts/renderers";
import { useEffect, useRef, useState } from "react";
import { fontFamily, type Surface, surfaces } from "@/app/theme";

register([SVGRenderer, TooltipComponent]);

export function useSurface(): Surface {
  return surfaces[useComputedColorScheme("light", { getInitialValueInEffect: false })];
}

/** Draws an option into the element that takes `ref`, and follows that element's size. */
export function useChart(option: EChartsCoreOption) {
  const ref = useRef<HTMLDivElement>(null);
  const [chart, setChart] = useState<EChartsType>();

  useEffect(() => {
    if (!ref.current) return;
    const created = init(ref.current, null, { renderer: "svg" });
    const observer = new ResizeObserver(() => created.resize());
    observer.observe(ref.current);
    setChart(created);
    return () => {
      observer.disconnect();
      created.dispose();
    };
  }, []);

  useEffect(() => {
    if (!chart || chart.isDisposed()) return;
    chart.setOption({ animation: false, textStyle: { fontFamily }, ...option }, { notMerge: true });
  }, [chart, option]);

  return { ref, chart };
}
