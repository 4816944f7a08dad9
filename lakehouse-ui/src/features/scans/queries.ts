import { queryOptions, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { api, unwrap } from "@/api/client";
import { isActive } from "@/features/jobs/queries";

export const scanTable = (id: number) =>
  unwrap(api.POST("/tables/{id}/scan", { params: { path: { id } } }));

export const scanCatalog = (name: string) =>
  unwrap(api.POST("/catalogs/{name}/scan", { params: { path: { name } } }));

/** One of a table's scans: the latest unless another is named, and null before the first. */
export const scanQuery = (id: number, scan?: number) =>
  queryOptions({
    queryKey: ["table", id, "scan", scan],
    queryFn: async () => {
      if (scan !== undefined)
        return unwrap(api.GET("/tables/{id}/scans/{scan}", { params: { path: { id, scan } } }));
      const { items } = await unwrap(
        api.GET("/tables/{id}/scans", { params: { path: { id }, query: { limit: 1 } } }),
      );
      return items[0] ?? null;
    },
  });

/** The table's latest scan job. Every figure is loaded again when one ends. */
export function useScanJob(table: number) {
  const queryClient = useQueryClient();
  const { data: job } = useQuery({
    queryKey: ["jobs", { table }, "latest"],
    queryFn: async () =>
      (await unwrap(api.GET("/jobs", { params: { query: { table, limit: 1 } } }))).items[0] ?? null,
    staleTime: 0,
    refetchInterval: ({ state }) => (state.data && isActive(state.data) ? 500 : false),
  });
  const finished = job === undefined ? undefined : (job?.finished_at ?? null);
  const seen = useRef(finished);
  useEffect(() => {
    if (finished && seen.current !== undefined && seen.current !== finished) {
      void queryClient.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "jobs" });
    }
    seen.current = finished;
  }, [finished, queryClient]);
  return job;
}
