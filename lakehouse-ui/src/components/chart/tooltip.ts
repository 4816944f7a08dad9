import type { Surface } from "@/app/theme";
import classes from "./tooltip.module.css";

export interface TooltipRow {
  label: string;
  value?: string;
  color?: string;
}

function element(className: string | undefined, ...children: (Node | string)[]) {
  const node = document.createElement("div");
  node.className = className ?? "";
  node.append(...children);
  return node;
}

function rowElement({ label, value = "", color }: TooltipRow) {
  const swatch = element(classes.swatch);
  swatch.style.background = color ?? "none";
  const cells = [element(classes.label, label), element(classes.value, value)];
  return element(classes.row, ...(color ? [swatch, ...cells] : cells));
}

/** ECharts reads a returned string as HTML. Nodes keep the names of tables and writers as text. */
export function tooltipElement(title: string, sections: TooltipRow[][], notes: string[] = []) {
  const blocks = [
    ...sections.map((rows) => rows.map(rowElement)),
    notes.map((note) => element(classes.note, note)),
  ].filter((block) => block.length > 0);
  const tooltip = element(
    classes.tooltip,
    element(classes.title, title),
    ...blocks.map((block) => element(classes.section, ...block)),
  );
  tooltip.setAttribute("role", "tooltip");
  return tooltip;
}

export function tooltipStyle(surface: Surface) {
  return {
    // Outside the panel, which would clip a tall tooltip.
    appendTo: () => document.getElementById("chart-tooltips") ?? document.body,
    backgroundColor: surface.panel,
    borderColor: `${surface.dimmed}59`,
    borderRadius: 6,
    padding: [7, 10],
    transitionDuration: 0,
    hideDelay: 0,
  };
}
