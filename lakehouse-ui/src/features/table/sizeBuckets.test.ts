import { expect, test } from "vitest";
import { contiguousBuckets } from "./sizeBuckets";

test("every doubling from the smallest file to the largest gets a bar", () => {
  const held = [
    { min_bytes: 0, files: 1, bytes: 0 },
    { min_bytes: 2 ** 31, files: 2, bytes: 2 ** 32 },
  ];
  const bars = contiguousBuckets(held);
  expect(bars.map((bar) => bar.min_bytes)).toEqual([
    0,
    ...Array.from({ length: 32 }, (_, power) => 2 ** power),
  ]);
  expect(bars.filter((bar) => bar.files > 0)).toEqual(held);
});
