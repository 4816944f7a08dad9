// Billing days are YYYY-MM-DD strings that the server has already placed in the billing time zone.
// Arithmetic on them is done in UTC, where every day has the same length.

const dayMs = 86_400_000;
const dayOf = (time: number) => new Date(time).toISOString().slice(0, 10);

export type Step = "day" | "month";

/** A span of billing days; `to` is exclusive, as in the API. */
export interface Range {
  from: string;
  to: string;
}

export function addDays(day: string, days: number): string {
  return dayOf(Date.parse(day) + days * dayMs);
}

export function daysBetween(from: string, to: string): number {
  return (Date.parse(to) - Date.parse(from)) / dayMs;
}

/** The first day of the month that lies `months` after the day's own. */
export function monthStart(day: string, months = 0): string {
  const date = new Date(day);
  return dayOf(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + months, 1));
}

export const earlier = (a: string, b: string) => (a < b ? a : b);
export const later = (a: string, b: string) => (a > b ? a : b);

export function stepStart(day: string, step: Step): string {
  return step === "month" ? monthStart(day) : day;
}

export function stepRange(day: string, step: Step): Range {
  return {
    from: stepStart(day, step),
    to: step === "month" ? monthStart(day, 1) : addDays(day, 1),
  };
}

/** The first day of each step that the range touches. */
export function stepsIn({ from, to }: Range, step: Step): string[] {
  const steps = [];
  for (let day = stepStart(from, step); day < to; day = stepRange(day, step).to) steps.push(day);
  return steps;
}
