import { expect, test } from "vitest";
import type { Column } from "@/api/types";
import { diffSchemas } from "./schemaDiff";

const column = (id: number, name: string, rest: Partial<Column> = {}): Column => ({
  id,
  name,
  depth: 0,
  type: "int",
  required: false,
  doc: "",
  ...rest,
});

const describeDiff = (before: Column[], after: Column[]) =>
  diffSchemas(before, after).map(
    ({ column, status, alterations }) => `${column.name} ${alterations.join("+") || status}`,
  );

test("a rename keeps its id, and may come with other changes", () => {
  expect(
    describeDiff(
      [column(1, "a", { required: true })],
      [column(1, "b", { type: "long", doc: "new" })],
    ),
  ).toEqual(["b renamed+retyped+optional+documented"]);
});

test("a column dropped and added under one name is two columns", () => {
  const [a, c] = [column(1, "a"), column(3, "c")];
  expect(describeDiff([a, column(2, "b"), c], [a, c, column(4, "b")])).toEqual([
    "a same",
    "b removed",
    "c same",
    "b added",
  ]);
});

test("renaming a struct does not rename its fields", () => {
  const before = [column(1, "v1.addr"), column(2, "v1.addr.city", { depth: 1 })];
  const after = [column(1, "address"), column(2, "address.city", { depth: 1 })];
  expect(describeDiff(before, after)).toEqual(["address renamed", "address.city same"]);
});

test("only the column that moved is marked, whichever way it went", () => {
  const [a, b, c, d] = [column(1, "a"), column(2, "b"), column(3, "c"), column(4, "d")];
  expect(describeDiff([a, b, c, d], [d, a, b, c])).toEqual([
    "d moved",
    "a same",
    "b same",
    "c same",
  ]);
  expect(describeDiff([a, b, c, d], [b, c, d, a])).toEqual([
    "b same",
    "c same",
    "d same",
    "a moved",
  ]);
});
