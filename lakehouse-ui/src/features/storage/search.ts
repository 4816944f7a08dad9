import { integer, oneOf, text } from "@/app/searchParams";
import { type PeriodSearch, readPeriod } from "@/format/period";

// biome-ignore format: one list
export const pileKinds = ["dropped_table", "untracked_table", "other_table", "old_versions", "unfinished_uploads", "trash", "unclaimed"] as const;
export const pileSorts = ["name", "bytes", "files", "newest"] as const;

export interface StorageSearch extends PeriodSearch {
  measure?: "bytes" | "cost";
  kind?: (typeof pileKinds)[number];
  q?: string;
  state?: "ended";
  sort?: (typeof pileSorts)[number];
  order?: "asc" | "desc";
  /** The pile whose details are open. */
  pile?: number;
}

export function readStorageSearch(raw: Record<string, unknown>): StorageSearch {
  return {
    ...readPeriod(raw),
    measure: oneOf(raw.measure, ["bytes", "cost"]),
    kind: oneOf(raw.kind, pileKinds),
    q: text(raw.q),
    state: oneOf(raw.state, ["ended"]),
    sort: oneOf(raw.sort, pileSorts),
    order: oneOf(raw.order, ["asc", "desc"]),
    pile: integer(raw.pile),
  };
}
