import { expect, test } from "vitest";
import { createFormat } from "./format";

test("times are in the billing zone, and days are never shifted by it", () => {
  const format = createFormat("en", "USD", "America/Los_Angeles");
  expect(format.dayOf("2026-03-01T03:00:00Z")).toBe("2026-02-28");
  expect(format.instant("2026-03-01T03:00:00Z")).toBe("Feb 28, 2026, 19:00:00 PST");
  expect(format.day("2026-03-01")).toBe("Mar 1, 2026");
});

test("a range names its last day, not the exclusive end", () => {
  const text = createFormat("en", "USD", "UTC").range({ from: "2026-02-01", to: "2026-03-01" });
  expect(text).toMatch(/^Feb 1\s–\s28, 2026$/);
});

test("a zone that the browser does not know falls back to UTC, and says so", () => {
  expect(createFormat("en", "USD", "Mars/Olympus").instant("2026-03-01T03:00:00Z")).toContain(
    "03:00:00 UTC",
  );
});

test("relative times and durations pick a fitting unit", () => {
  const format = createFormat("en", "USD", "UTC");
  const now = Date.parse("2026-03-01T00:00:00Z");
  const ago = (seconds: number) =>
    format.relative(new Date(now - seconds * 1000).toISOString(), now);
  expect([3, 90, 45 * 86_400, -600].map(ago)).toEqual([
    "now",
    "1 min. ago",
    "45 days ago",
    "in 10 min.",
  ]);
  expect([250, 1500, 119_700].map(format.duration)).toEqual(["250 ms", "1.5 sec", "2 min 0 sec"]);
});
