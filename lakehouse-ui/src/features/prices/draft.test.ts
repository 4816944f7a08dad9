import { expect, test } from "vitest";
import { bookOf, draftOf, periodOn } from "./draft";

const book = {
  name: "lake",
  prefixes: ["s3://a", "s3://b c"],
  periods: [
    {
      to: "2026-02-01",
      per_gib_month: "0.023",
      min_object_bytes: 1000,
      tiers: [{ above_gib: 100, per_gib_month: "0.02" }],
      classes: [{ storage_class: "IA", per_gib_month: "0.01", min_object_bytes: 131072 }],
    },
    { from: "2026-03-01", fixed_per_month: "0", replication: "1.5" },
  ],
};

test("a book that is opened and saved stays the same, whatever its units", () => {
  expect(bookOf(draftOf(book))).toEqual(book);
});

test("a day between two periods has none", () => {
  const days = ["2026-01-31", "2026-02-01", "2026-03-01"];
  expect(days.map((day) => periodOn(book, day))).toEqual([
    book.periods[0],
    undefined,
    book.periods[1],
  ]);
});
