import type { Column } from "@/api/types";

export type Alteration = "renamed" | "retyped" | "required" | "optional" | "documented" | "moved";

export interface ColumnDiff {
  column: Column;
  status: "same" | "added" | "removed" | "altered";
  /** The column as it was, when it was altered. */
  before?: Column;
  alterations: Alteration[];
}

/** A column's name within its parent. Names may hold dots, so the parent's path is cut off by length. */
export function ownNames(columns: Column[]): Map<number, string> {
  const parents: Column[] = [];
  return new Map(
    columns.map((column) => {
      parents[column.depth] = column;
      const parent = parents[column.depth - 1];
      return [column.id, parent ? column.name.slice(parent.name.length + 1) : column.name];
    }),
  );
}

/** The ids outside a longest run that kept its order: the fewest columns whose moves explain the new order. */
function movedIds(before: Column[], after: Column[]): Set<number> {
  const places = new Map(before.map(({ id }, place) => [id, place]));
  const kept = after.flatMap(({ id }) => {
    const place = places.get(id);
    return place === undefined ? [] : [{ id, place }];
  });
  type Run = { id: number; place: number; previous?: Run };
  const tails: Run[] = [];
  for (const column of kept) {
    const length = tails.findLastIndex(({ place }) => place < column.place) + 1;
    tails[length] = { ...column, previous: tails[length - 1] };
  }
  const moved = new Set(kept.map(({ id }) => id));
  for (let run = tails.at(-1); run; run = run.previous) moved.delete(run.id);
  return moved;
}

/**
 * Matches columns by field id, as Iceberg does: a rename keeps its id, and a column that is dropped
 * and added again under one name is two columns. A dropped column is listed where it stood.
 */
export function diffSchemas(before: Column[], after: Column[]): ColumnDiff[] {
  const old = new Map(before.map((column) => [column.id, column]));
  const [oldNames, newNames] = [ownNames(before), ownNames(after)];
  const moved = movedIds(before, after);

  const diffs = after.map((column): ColumnDiff => {
    const was = old.get(column.id);
    if (!was) return { column, status: "added", alterations: [] };
    const tests: [Alteration, boolean][] = [
      ["renamed", oldNames.get(was.id) !== newNames.get(column.id)],
      ["retyped", was.type !== column.type],
      ["required", column.required && !was.required],
      ["optional", was.required && !column.required],
      ["documented", was.doc !== column.doc],
      ["moved", moved.has(column.id)],
    ];
    const alterations = tests.filter(([, holds]) => holds).map(([alteration]) => alteration);
    return alterations.length > 0
      ? { column, status: "altered", before: was, alterations }
      : { column, status: "same", alterations };
  });

  before.forEach((column, place) => {
    if (newNames.has(column.id)) return;
    const above = diffs.findIndex((diff) => diff.column.id === before[place - 1]?.id);
    diffs.splice(above + 1, 0, { column, status: "removed", alterations: [] });
  });
  return diffs;
}
