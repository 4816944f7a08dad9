// @vitest-environment happy-dom
import i18next from "i18next";
import { beforeAll, expect, test } from "vitest";
import type { CostAnswer } from "@/api/costs";
import { startTranslations } from "@/i18n";
import { classColors } from "../byteClasses";
import { niceScale } from "./scale";
import { timelineOf } from "./series";
import { tooltipElement } from "./tooltip";

beforeAll(startTranslations);

test("classes keep their order and colour, gaps stay gaps, and the future is left off", () => {
  const range = { from: "2026-03-01", to: "2026-04-01" };
  const point = { date: "2026-03-02", bytes: 5, cost: "1" };
  const costs: CostAnswer = {
    ...range,
    cut_short: false,
    currency: "USD",
    time_zone: "UTC",
    total: "1",
    groups: [
      { name: "history", total: "1", points: [point] },
      { name: "live", total: "0", points: [] },
    ],
    request: { ...range, group_by: "class", step: "day" },
  };
  const { steps, series, running } = timelineOf(costs, "2026-03-03", i18next.t);
  expect(steps).toEqual(["2026-03-01", "2026-03-02", "2026-03-03"]);
  expect(running).toBe(true);
  expect(series).toMatchObject([
    { label: "Live", color: classColors.live },
    { label: "History", color: classColors.history, points: [undefined, point, undefined] },
  ]);
});

test("a tooltip shows markup as text", () => {
  const name = "<b>bold</b>";
  const tooltip = tooltipElement(name, [[{ label: name, value: name }]], [name]);
  expect(tooltip.querySelector("b")).toBeNull();
  expect(tooltip.textContent).toBe(name.repeat(4));
});

test("byte axes step in round binary units", () => {
  expect(niceScale(37 * 2 ** 20, "bytes")).toEqual({ interval: 10 * 2 ** 20, max: 40 * 2 ** 20 });
  expect(niceScale(3, "bytes")).toEqual({ interval: 1, max: 3 });
  expect(niceScale(1.9 * 2 ** 30, "bytes")).toEqual({ interval: 2 ** 29, max: 2 ** 31 });
});
