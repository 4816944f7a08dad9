import { oneOf, text } from "@/app/searchParams";
import { type PeriodSearch, readPeriod } from "@/format/period";

export const writerSorts = ["name", "held", "written", "commits", "last_commit"] as const;

export interface WritersSearch {
  q?: string;
  sort?: (typeof writerSorts)[number];
  order?: "asc" | "desc";
}

export function readWritersSearch(raw: Record<string, unknown>): WritersSearch {
  return {
    q: text(raw.q),
    sort: oneOf(raw.sort, writerSorts),
    order: oneOf(raw.order, ["asc", "desc"]),
  };
}

export interface WriterSearch extends PeriodSearch {
  measure?: "bytes" | "cost";
  by?: "table" | "class";
}

export function readWriterSearch(raw: Record<string, unknown>): WriterSearch {
  return {
    ...readPeriod(raw),
    measure: oneOf(raw.measure, ["bytes", "cost"]),
    by: oneOf(raw.by, ["table", "class"]),
  };
}
