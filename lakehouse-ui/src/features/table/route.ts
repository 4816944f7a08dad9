import { getRouteApi } from "@tanstack/react-router";
import { useSettings } from "@/api/settings";
import type { TableDetail } from "@/api/types";
import { useSearchUpdate } from "@/app/useSearchUpdate";
import { fittingPreset, naturalStep, resolvePeriod } from "@/format/period";
import type { TableSearch } from "./search";

export const tableRoute = getRouteApi("/shell/tables/$tableId");

export function useTableSearch() {
  return [tableRoute.useSearch(), useSearchUpdate<TableSearch>()] as const;
}

/** The period that the table's timelines share. */
export function useTablePeriod(table: TableDetail) {
  const { today } = useSettings();
  const fallback = fittingPreset(table.first_day, today);
  const range = resolvePeriod(tableRoute.useSearch(), fallback, today);
  return { fallback, range, step: naturalStep(range) };
}
