import { day, oneOf, text } from "@/app/searchParams";
import { monthStart, type Range } from "@/format/days";

export const tabs = ["teams", "writers", "adjustments", "invoices"] as const;
export const doubtKinds = [
  "stale",
  "incomplete",
  "unscanned",
  "reconstructed",
  "estimated",
] as const;
export type DoubtKind = (typeof doubtKinds)[number];

export interface StatementSearch {
  doubt?: DoubtKind;
  cursor?: string;
}

export interface StatementsSearch {
  doubt?: DoubtKind;
  month?: string;
  tab?: (typeof tabs)[number];
}

export const readMonth = (value: unknown) => day(`${value}-01`)?.slice(0, 7);

export function readStatementSearch(raw: Record<string, unknown>): StatementSearch {
  return { doubt: oneOf(raw.doubt, doubtKinds), cursor: text(raw.cursor) };
}

export function readStatementsSearch(raw: Record<string, unknown>): StatementsSearch {
  return {
    doubt: oneOf(raw.doubt, doubtKinds),
    month: readMonth(raw.month),
    tab: oneOf(raw.tab, tabs),
  };
}

export function daysOf(month: string): Range {
  return { from: `${month}-01`, to: monthStart(`${month}-01`, 1) };
}

export const monthBefore = (month: string) => monthStart(`${month}-01`, -1).slice(0, 7);
