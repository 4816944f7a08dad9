import { diffArrays } from "diff";
import type { Column } from "@/api/types";
import { type ColumnDiff, diffSchemas } from "@/features/table/schemaDiff";

export interface SqlLine {
  text: string;
  /** Its number in the older and in the newer text, where it is in them. */
  before?: number;
  after?: number;
}

// Beyond this many changed lines the search for the shortest diff would freeze the page.
const maxEditLength = 2000;

const linesOf = (sql: string) => (sql ? sql.trimEnd().split(/\r?\n/) : []);

export function diffSql(older: string, newer: string): SqlLine[] {
  const [from, to] = [linesOf(older), linesOf(newer)];
  const runs = diffArrays(from, to, { maxEditLength }) ?? [
    { value: from, added: false, removed: true },
    { value: to, added: true, removed: false },
  ];
  let [before, after] = [0, 0];
  return runs.flatMap(({ value, added, removed }) =>
    value.map((text) => ({
      text,
      before: added ? undefined : ++before,
      after: removed ? undefined : ++after,
    })),
  );
}

/** Engines number a view's columns afresh in each version, so only the names say which is which. */
export function diffColumns(older: Column[], newer: Column[]): ColumnDiff[] {
  const names = [...new Set([...newer, ...older].map(({ name }) => name))];
  const ids = new Map(names.map((name, id) => [name, id]));
  const byName = (columns: Column[]) =>
    columns.map((column) => ({ ...column, id: ids.get(column.name) ?? column.id }));
  return diffSchemas(byName(older), byName(newer));
}
