import { integer, oneOf, text, texts } from "@/app/searchParams";
import { type ByteClass, byteClasses } from "@/components/byteClasses";
import type { Step } from "@/format/days";
import { type PeriodSearch, readPeriod } from "@/format/period";

export const dimensions = [
  "team",
  "catalog",
  "namespace",
  "table",
  "class",
  "writer",
  "writer_team",
  "partition",
] as const;
export type Dimension = (typeof dimensions)[number];

export interface CostFilters {
  catalog?: string;
  namespace?: string[];
  table?: number;
  class?: ByteClass;
  writer?: number;
  /** 0 is no owner. */
  team?: number;
  /** 0 is a writer with no team, and -1 no known writer. */
  writer_team?: number;
}

export interface CostSearch extends PeriodSearch, CostFilters {
  by?: Dimension;
  step?: Step;
  measure?: "bytes" | "cost";
}

/** The ledger keeps partitions within a table, and does not split them by writer. */
export function canGroupByPartition({ table, writer, writer_team }: CostFilters): boolean {
  return table !== undefined && writer === undefined && writer_team === undefined;
}

export function readCostSearch(raw: Record<string, unknown>): CostSearch {
  const filters = {
    catalog: text(raw.catalog),
    namespace: texts(raw.namespace),
    table: integer(raw.table),
    class: oneOf(raw.class, byteClasses),
    writer: integer(raw.writer),
    team: integer(raw.team),
    writer_team: String(raw.writer_team) === "-1" ? -1 : integer(raw.writer_team),
  };
  const by = oneOf(raw.by, dimensions);
  return {
    ...readPeriod(raw),
    ...filters,
    by: by === "partition" && !canGroupByPartition(filters) ? "class" : by,
    step: oneOf(raw.step, ["day", "month"]),
    measure: oneOf(raw.measure, ["bytes", "cost"]),
  };
}
