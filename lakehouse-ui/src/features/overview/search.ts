import { oneOf } from "@/app/searchParams";
import { type PeriodSearch, readPeriod } from "@/format/period";

export interface OverviewSearch extends PeriodSearch {
  measure?: "bytes" | "cost";
}

export function readOverviewSearch(raw: Record<string, unknown>): OverviewSearch {
  return { ...readPeriod(raw), measure: oneOf(raw.measure, ["bytes", "cost"]) };
}
