import { linkOptions } from "@tanstack/react-router";
import type { CostGroup } from "@/api/types";
import { oneOf } from "@/app/searchParams";
import { byteClasses } from "@/components/byteClasses";
import type { CostSearch, Dimension } from "./search";

/** Where a row leads: one level down, and from the last level to the table's own page. */
export function drillDown(group: CostGroup, by: Dimension, search: CostSearch) {
  const { table, period, from, to } = search;
  const { id, catalog, namespace } = group;
  const narrow = (changes: CostSearch) =>
    linkOptions({ to: "/cost", search: { ...search, ...changes } });
  const shown = {
    period: from ? undefined : (period ?? "30d"),
    from,
    to,
    measure: "cost",
  } as const;
  if (group.special === "other") return undefined;

  switch (by) {
    case "team":
      return narrow({ team: id, by: table === undefined ? "table" : "class" });
    case "writer_team":
      // Bytes with no known writer have no writers to list.
      return narrow({
        writer_team: id,
        by: group.special === "unknown" && table === undefined ? "table" : "writer",
      });
    case "catalog":
      return narrow({ catalog: catalog ?? group.name, by: "namespace" });
    case "namespace":
      return narrow({ catalog, namespace, by: "table" });
    case "table":
      return narrow({ table: id, by: "class" });
    case "class":
      return narrow({
        class: oneOf(group.name, byteClasses),
        by: table === undefined ? "table" : "writer",
      });
    case "writer":
      if (id === undefined) return undefined;
      if (table === undefined) return narrow({ writer: id, by: "table" });
      return linkOptions({
        to: "/tables/$tableId",
        params: { tableId: table },
        search: { ...shown, by: "writer", writer: id },
      });
    case "partition":
      if (id === undefined || table === undefined) return undefined;
      return linkOptions({
        to: "/tables/$tableId",
        params: { tableId: table },
        search: { ...shown, by: "partition", tab: "partitions", partition: id },
      });
  }
}
