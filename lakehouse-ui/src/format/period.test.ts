import { expect, test } from "vitest";
import { stepsIn } from "./days";
import { fittingPreset, periodBefore, presetRange, readPeriod } from "./period";

test("presets end tomorrow, because the end is exclusive", () => {
  expect(presetRange("7d", "2028-03-01")).toEqual({ from: "2028-02-24", to: "2028-03-02" });
  expect(presetRange("month", "2026-12-31")).toEqual({ from: "2026-12-01", to: "2027-01-01" });
  expect(presetRange("lastMonth", "2026-01-15")).toEqual({ from: "2025-12-01", to: "2026-01-01" });
  expect(presetRange("12m", "2026-03-31")).toEqual({ from: "2025-04-01", to: "2026-04-01" });
});

test.each([
  ["a week", "2026-03-10", "2026-03-17", false, "2026-03-03", "2026-03-10"],
  ["a whole month", "2026-03-01", "2026-04-01", false, "2026-02-01", "2026-03-01"],
  ["a quarter", "2026-01-01", "2026-04-01", false, "2025-10-01", "2026-01-01"],
  ["a month so far", "2026-03-01", "2026-03-11", true, "2026-02-01", "2026-02-11"],
  ["more days than last month had", "2026-03-01", "2026-03-31", true, "2026-02-01", "2026-03-01"],
  ["twelve months so far", "2025-04-01", "2026-03-11", true, "2024-04-01", "2025-03-11"],
  [
    "days that merely start on the 1st",
    "2026-03-01",
    "2026-03-08",
    false,
    "2026-02-22",
    "2026-03-01",
  ],
])("the period before %s", (_, from, to, byCalendar, beforeFrom, beforeTo) => {
  expect(periodBefore({ from, to }, byCalendar)).toEqual({ from: beforeFrom, to: beforeTo });
});

test("steps cover every month that a range touches", () => {
  expect(stepsIn({ from: "2025-12-31", to: "2026-02-02" }, "month")).toEqual([
    "2025-12-01",
    "2026-01-01",
    "2026-02-01",
  ]);
});

test("a short history gets a short default period", () => {
  const firstDays = [null, "2026-03-25", "2026-03-24", "2020-01-01"];
  expect(firstDays.map((day) => fittingPreset(day, "2026-03-31"))).toEqual([
    "7d",
    "7d",
    "30d",
    "90d",
  ]);
});

test("dates that are backwards or do not exist give way to the preset", () => {
  expect(readPeriod({ from: "2026-03-02", to: "2026-03-01", period: "7d" })).toEqual({
    period: "7d",
  });
  expect(readPeriod({ from: "2026-02-30", to: "2026-04-01" })).toEqual({});
});
