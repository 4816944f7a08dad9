import { integer, text, texts } from "@/app/searchParams";

export const usualDays = [1, 3, 7, 30];
export const mostDays = 36500;

export interface KeepSearch {
  /** The chosen number of days. With none, each table's own settings are chosen. */
  keep?: number;
}

export interface RetentionSearch extends KeepSearch {
  catalog?: string;
  namespace?: string[];
}

export function readKeep(raw: Record<string, unknown>): KeepSearch {
  const keep = integer(raw.keep);
  return { keep: keep !== undefined && keep <= mostDays ? keep : undefined };
}

export function readRetentionSearch(raw: Record<string, unknown>): RetentionSearch {
  return { ...readKeep(raw), catalog: text(raw.catalog), namespace: texts(raw.namespace) };
}

/** The days to ask about: the usual ones, and the chosen one among them. */
export function daysWith(keep: number | undefined): number[] {
  return [...new Set([...usualDays, keep ?? 1])].sort((a, b) => a - b);
}
