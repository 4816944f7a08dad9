import { expect, test } from "vitest";
import { diffColumns, diffSql } from "./changes";

test("lines are numbered in both versions, and line ends are no change", () => {
  expect(diffSql("a\r\nb\r\nc", "a\nB\nc\n")).toEqual([
    { text: "a", before: 1, after: 1 },
    { text: "b", before: 2 },
    { text: "B", after: 2 },
    { text: "c", before: 3, after: 3 },
  ]);
});

test("a long text that was wholly rewritten still shows every line", () => {
  const text = (word: string) => Array.from({ length: 1500 }, (_, n) => word + n).join("\n");
  expect(diffSql(text("a"), text("b"))).toHaveLength(3000);
});

test("a column put first renames none of the others", () => {
  const columns = (...names: string[]) =>
    names.map((name, id) => ({ id, name, depth: 0, type: "long", required: false, doc: "" }));
  const diffs = diffColumns(columns("a", "b"), columns("new", "a", "b"));
  expect(diffs.map(({ status, alterations }) => [status === "added", alterations])).toEqual([
    [true, []],
    [false, []],
    [false, []],
  ]);
});
