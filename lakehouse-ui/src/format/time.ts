const spans: [Intl.RelativeTimeFormatUnit, number][] = [
  ["year", 365 * 86_400],
  ["month", 30 * 86_400],
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
];

export function formatRelative(time: string, now: number, locale: string): string {
  const seconds = (Date.parse(time) - now) / 1000;
  for (const [unit, length] of spans) {
    // "45 days ago" says more than "1 month ago".
    const least = unit === "month" || unit === "year" ? 2 : 1;
    if (Math.abs(seconds) >= length * least) {
      return new Intl.RelativeTimeFormat(locale, { style: "short" }).format(
        Math.trunc(seconds / length),
        unit,
      );
    }
  }
  const format = new Intl.RelativeTimeFormat(locale, { style: "short", numeric: "auto" });
  return format.format(Math.abs(seconds) < 10 ? 0 : Math.trunc(seconds), "second");
}

export function formatDuration(milliseconds: number, locale: string): string {
  const part = (value: number, unit: string, maximumFractionDigits = 0) =>
    value.toLocaleString(locale, { style: "unit", unit, maximumFractionDigits });
  if (milliseconds < 1000) return part(Math.max(0, milliseconds), "millisecond");
  if (milliseconds < 60_000) return part(milliseconds / 1000, "second", 1);
  const seconds = Math.round(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${part(minutes, "minute")} ${part(seconds % 60, "second")}`
    : `${part(Math.floor(minutes / 60), "hour")} ${part(minutes % 60, "minute")}`;
}

/** The server may know a zone that this browser's database does not. */
export function usableZone(timeZone: string): string {
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return "UTC";
  }
}
