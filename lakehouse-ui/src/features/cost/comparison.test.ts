import { expect, test } from "vitest";
import type { CostGroup } from "@/api/types";
import { bytesAtEnd, compareGroups } from "./comparison";

const table = (id: number, total: string, name = `t${id}`): CostGroup => ({
  id,
  name,
  total,
  points: [],
});
const rest = (total: string): CostGroup => ({
  name: "(other)",
  special: "other",
  total,
  points: [],
});
const compare = (now: CostGroup[], before: CostGroup[]) =>
  compareGroups(now, before).map((row) => [row.group.name, row.now, row.before]);

test("a new group had cost nothing, and one that is gone is still listed", () => {
  expect(compare([table(1, "5"), table(2, "3")], [table(3, "9"), table(1, "4")])).toEqual([
    ["t1", "5", "4"],
    ["t2", "3", "0"],
    ["t3", "0", "9"],
  ]);
});

test("a table dropped and created again is not compared with its namesake", () => {
  expect(compare([table(2, "1", "orders")], [table(1, "7", "orders")])).toEqual([
    ["orders", "1", "0"],
    ["orders", "0", "7"],
  ]);
});

test("a figure that may be inside an 'other' row is unknown, not zero", () => {
  expect(compare([table(1, "5"), rest("2")], [table(2, "9"), rest("1")])).toEqual([
    ["t1", "5", undefined],
    ["(other)", "2", undefined],
  ]);
});

test("a group with no point in the last month held nothing at the end", () => {
  const group = { ...table(1, "1"), points: [{ date: "2026-01-10", bytes: 7, cost: "1" }] };
  expect(bytesAtEnd(group, { from: "2026-01-10", to: "2026-02-01" }, "2026-06-01")).toBe(7);
  expect(bytesAtEnd(group, { from: "2026-01-10", to: "2026-02-02" }, "2026-06-01")).toBe(0);
  expect(bytesAtEnd(group, { from: "2026-01-10", to: "2026-03-01" }, "2026-01-20")).toBe(7);
});
