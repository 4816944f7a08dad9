import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "./client";
import type { Costs, QueryOf } from "./types";

export type CostQuery = QueryOf<"/costs">;
export type GroupBy = NonNullable<CostQuery["group_by"]>;
export type CostRequest = CostQuery &
  Required<Pick<CostQuery, "from" | "to" | "group_by" | "step">>;

/** Costs with the request they answer, so that data kept on screen while loading is read as it was asked for. */
export interface CostAnswer extends Costs {
  request: CostRequest;
}

export async function fetchCosts(request: CostRequest): Promise<CostAnswer> {
  const costs = await unwrap(api.GET("/costs", { params: { query: request } }));
  // The route is typed as text too, which it gives only for format=csv.
  return { ...(costs as Costs), request };
}

export function useCosts(request: CostRequest) {
  return useQuery({
    queryKey: ["costs", request],
    queryFn: () => fetchCosts(request),
    placeholderData: keepPreviousData,
  });
}
