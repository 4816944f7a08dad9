import type { TableRef } from "@/api/types";

export function namespacePath({ catalog, namespace }: Pick<TableRef, "catalog" | "namespace">) {
  return [catalog, ...namespace].join(".");
}

export function tablePath(table: Omit<TableRef, "id">): string {
  return `${namespacePath(table)}.${table.name}`;
}
