import { expect, test } from "vitest";
import { type Part, parts } from "./search";
import { stepsOf } from "./steps";

function bars(base: string, period: string, given: Partial<Record<Part, string>>) {
  const zeros = Object.fromEntries(parts.map((name) => [name, "0"])) as Record<Part, string>;
  const { steps, cut } = stepsOf({
    base: { total: base },
    period: { total: period },
    parts: { ...zeros, ...given },
  });
  const drawn = steps.filter(({ start, end }) => start !== end);
  return { cut, drawn: drawn.map(({ name, start, end }) => [name, start, end]) };
}

test("each bar begins where the one before it ended", () => {
  expect(bars("2", "3", { price: "2", orphan: "-1" })).toEqual({
    cut: true,
    drawn: [
      ["base", 0, expect.closeTo(0.25)],
      ["price", expect.closeTo(0.25), 1],
      ["orphan", 1, expect.closeTo(0.625)],
      ["period", 0, expect.closeTo(0.625)],
    ],
  });
});

test("the axis begins at zero when the change is most of the total, or nothing", () => {
  expect(bars("1", "4", { growth: "3" }).drawn[0]).toEqual(["base", 0, 0.25]);
  expect(bars("5", "5", {})).toMatchObject({ cut: false, drawn: { length: 2 } });
  expect(bars("0", "0", {})).toEqual({ cut: false, drawn: [] });
});
