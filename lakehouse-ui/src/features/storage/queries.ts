import { queryOptions } from "@tanstack/react-query";
import { getRouteApi } from "@tanstack/react-router";
import { api, unwrap } from "@/api/client";
import type { CostAnswer } from "@/api/costs";
import type { components } from "@/api/schema";
import { useSettings } from "@/api/settings";
import type { CostGroup } from "@/api/types";
import { useSearchUpdate } from "@/app/useSearchUpdate";
import type { Range, Step } from "@/format/days";
import { naturalStep, resolvePeriod } from "@/format/period";
import type { StorageSearch } from "./search";

export type OtherBytes = components["schemas"]["OtherBytes"];
export type Pile = components["schemas"]["Pile"];
export type WarehouseScan = components["schemas"]["WarehouseScan"];

type Period = Range & { step: Step };

const route = getRouteApi("/shell/storage");

export function useStorageSearch() {
  return [route.useSearch(), useSearchUpdate<StorageSearch>()] as const;
}

export function useStoragePeriod(): Period {
  const range = resolvePeriod(route.useSearch(), "90d", useSettings().today);
  return { ...range, step: naturalStep(range) };
}

export const otherBytesQuery = (period: Period) =>
  queryOptions({
    queryKey: ["other-bytes", period],
    queryFn: async () => ({
      ...(await unwrap(api.GET("/other-bytes", { params: { query: period } }))),
      period,
    }),
  });

export const pileQuery = (id: number, period: Period) =>
  queryOptions({
    queryKey: ["other-bytes", "pile", id, period],
    queryFn: () =>
      unwrap(api.GET("/other-bytes/piles/{id}", { params: { path: { id }, query: period } })),
  });

/** Piles in the shape that the cost charts draw. */
export function asCosts(groups: CostGroup[], total: string, period: Period): CostAnswer {
  return {
    ...period,
    currency: "",
    time_zone: "",
    cut_short: false,
    total,
    groups: groups.filter(({ total, points }) => total !== "0" || points.some((p) => p.bytes > 0)),
    request: { ...period, group_by: "catalog" },
  };
}

export const scanCatalog = (name: string) =>
  unwrap(api.POST("/catalogs/{name}/scan", { params: { path: { name } } }));
