import { day, oneOf } from "@/app/searchParams";
import { addDays, daysBetween, earlier, monthStart, type Range, type Step } from "./days";

export const presets = ["7d", "30d", "90d", "month", "lastMonth", "12m"] as const;
export type Preset = (typeof presets)[number];

/** A period as the URL holds it: a preset, which moves with today, or two dates. */
export interface PeriodSearch {
  period?: Preset;
  from?: string;
  to?: string;
}

export function readPeriod(raw: Record<string, unknown>): PeriodSearch {
  const from = day(raw.from);
  const to = day(raw.to);
  return from && to && from < to
    ? { period: undefined, from, to }
    : { period: oneOf(raw.period, presets), from: undefined, to: undefined };
}

export function presetRange(preset: Preset, today: string): Range {
  const to = addDays(today, 1);
  switch (preset) {
    case "7d":
      return { from: addDays(to, -7), to };
    case "30d":
      return { from: addDays(to, -30), to };
    case "90d":
      return { from: addDays(to, -90), to };
    case "month":
      return { from: monthStart(today), to };
    case "lastMonth":
      return { from: monthStart(today, -1), to: monthStart(today) };
    case "12m":
      return { from: monthStart(today, -11), to };
  }
}

export function resolvePeriod(search: PeriodSearch, fallback: Preset, today: string): Range {
  return search.from && search.to
    ? { from: search.from, to: search.to }
    : presetRange(search.period ?? fallback, today);
}

/** The default period: 90 days, or less while the history is too short to fill them. */
export function fittingPreset(firstDay: string | null, today: string): Preset {
  const age = firstDay ? daysBetween(firstDay, today) : 0;
  return age < 7 ? "7d" : age < 30 ? "30d" : "90d";
}

export function naturalStep({ from, to }: Range): Step {
  return daysBetween(from, to) > 186 ? "month" : "day";
}

/**
 * The period to compare with. Whole months are compared with the months before them, and a month
 * so far with the same days of the month before; anything else with as many days just before it.
 */
export function periodBefore({ from, to }: Range, byCalendar: boolean): Range {
  const wholeMonths = from === monthStart(from) && to === monthStart(to);
  if (!wholeMonths && !byCalendar) return { from: addDays(from, -daysBetween(from, to)), to: from };

  const lastMonth = monthStart(addDays(to, -1));
  let months = 1;
  while (monthStart(from, months) <= lastMonth) months++;
  const sameDay = addDays(monthStart(lastMonth, -months), daysBetween(lastMonth, to));
  return { from: monthStart(from, -months), to: wholeMonths ? from : earlier(sameDay, from) };
}

/** What a chosen period is compared with. A month that is still running meets as much of the month before. */
export function comparedPeriod({ period }: PeriodSearch, range: Range, today: string): Range {
  const running = range.from <= today && range.to > today;
  const elapsed = running ? { from: range.from, to: addDays(today, 1) } : range;
  const byCalendar =
    period === "month" ||
    period === "12m" ||
    (range.from.endsWith("-01") && range.to.endsWith("-01"));
  return periodBefore(elapsed, byCalendar);
}
