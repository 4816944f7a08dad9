import { addDays } from "@/format/days";
import type { PriceBookInput, PricePeriod } from "./queries";

/** A tier or a storage class. Sizes are as people state them: TiB for tiers, KiB for objects. */
export interface RowDraft {
  key: number;
  name: string;
  price: string;
  size: number | string;
}

export interface PeriodDraft {
  key: number;
  from: string;
  /** The last day, which is the one before the API's `to`. */
  to: string;
  fixed: boolean;
  amount: string;
  minimumKiB: number | string;
  replication: string;
  tiers: RowDraft[];
  classes: RowDraft[];
}

export interface BookDraft {
  name: string;
  prefixes: string;
  periods: PeriodDraft[];
}

const scaledDown = (size?: number) => (size ? size / 1024 : "");
const scaledUp = (size: number | string) => Math.round(Number(size) * 1024);

export const nextKey = (rows: { key: number }[]) => Math.max(0, ...rows.map(({ key }) => key)) + 1;

export function draftOf(book: PriceBookInput): BookDraft {
  return {
    name: book.name,
    prefixes: book.prefixes.join("\n"),
    periods: book.periods.map((period, key) => ({
      key,
      from: period.from ?? "",
      to: period.to ? addDays(period.to, -1) : "",
      fixed: period.fixed_per_month !== undefined,
      amount: period.fixed_per_month ?? period.per_gib_month ?? "",
      minimumKiB: scaledDown(period.min_object_bytes),
      replication: period.replication ?? "",
      tiers: (period.tiers ?? []).map((tier, key) => ({
        key,
        name: "",
        price: tier.per_gib_month,
        size: scaledDown(tier.above_gib),
      })),
      classes: (period.classes ?? []).map((row, key) => ({
        key,
        name: row.storage_class,
        price: row.per_gib_month,
        size: scaledDown(row.min_object_bytes),
      })),
    })),
  };
}

function periodOf(draft: PeriodDraft): PricePeriod {
  const common = {
    from: draft.from || undefined,
    to: draft.to ? addDays(draft.to, 1) : undefined,
    min_object_bytes: scaledUp(draft.minimumKiB) || undefined,
    replication: draft.replication || undefined,
  };
  if (draft.fixed) return { ...common, fixed_per_month: draft.amount };
  return {
    ...common,
    per_gib_month: draft.amount,
    tiers: draft.tiers.map((row) => ({ above_gib: scaledUp(row.size), per_gib_month: row.price })),
    classes: draft.classes.map((row) => ({
      storage_class: row.name,
      per_gib_month: row.price,
      min_object_bytes: scaledUp(row.size) || undefined,
    })),
  };
}

export function bookOf(draft: BookDraft): PriceBookInput {
  return {
    name: draft.name,
    prefixes: draft.prefixes.split("\n").filter((line) => line.trim()),
    periods: draft.periods.map(periodOf),
  };
}

/** The period in force on a day. A saved book's periods are in order. */
export function periodOn(book: PriceBookInput, day: string): PricePeriod | undefined {
  const begun = book.periods.filter(({ from }) => !from || from <= day).at(-1);
  return begun?.to && begun.to <= day ? undefined : begun;
}
