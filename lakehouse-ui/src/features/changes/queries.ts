import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { usePagedList } from "@/api/paging";
import type { components } from "@/api/schema";
import type { QueryOf } from "@/api/types";

export type CostChange = components["schemas"]["CostChange"];
export type CostCause = components["schemas"]["CostCause"];
export type CauseCommit = components["schemas"]["CauseCommit"];
export type ChangeRequest = QueryOf<"/costs/changes">;

const limit = 15;

const changeQuery = (query: ChangeRequest) => ({
  queryKey: ["costs", "changes", query],
  queryFn: () => unwrap(api.GET("/costs/changes", { params: { query } })),
});

/** It comes with the first page of causes, which the list then finds in the cache. */
export function useChange(request: ChangeRequest) {
  return useQuery({ ...changeQuery({ ...request, limit }), placeholderData: keepPreviousData });
}

export function useCauses(request: ChangeRequest) {
  const queryClient = useQueryClient();
  return usePagedList(
    ["costs", "causes", request],
    async (page) => (await queryClient.fetchQuery(changeQuery({ ...request, ...page }))).causes,
    { limit },
  );
}
