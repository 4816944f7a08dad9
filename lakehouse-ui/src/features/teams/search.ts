import { oneOf, text } from "@/app/searchParams";

export const teamsTabs = ["teams", "unowned", "rules"] as const;
export const subjects = ["table", "writer"] as const;

export interface TeamSearch {
  /** Such as 2026-01. */
  month?: string;
  of?: (typeof subjects)[number];
  q?: string;
}

export interface TeamsSearch extends TeamSearch {
  tab?: (typeof teamsTabs)[number];
}

export function readTeamSearch(raw: Record<string, unknown>): TeamSearch {
  const month = text(raw.month);
  return {
    month: month && /^20\d\d-(0[1-9]|1[0-2])$/.test(month) ? month : undefined,
    of: oneOf(raw.of, subjects),
    q: text(raw.q),
  };
}

export function readTeamsSearch(raw: Record<string, unknown>): TeamsSearch {
  return { ...readTeamSearch(raw), tab: oneOf(raw.tab, teamsTabs) };
}
