import { oneOf, text } from "@/app/searchParams";

export const namingTabs = ["rules", "mappings", "declarations", "merges"] as const;

export interface NamingSearch {
  tab?: (typeof namingTabs)[number];
  q?: string;
}

export function readNamingSearch(raw: Record<string, unknown>): NamingSearch {
  return { tab: oneOf(raw.tab, namingTabs), q: text(raw.q) };
}
