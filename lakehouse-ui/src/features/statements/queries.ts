import { queryOptions, useMutation, useQueryClient } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { fetchAll } from "@/api/paging";
import type { components } from "@/api/schema";

type Schemas = components["schemas"];
export type BillingMonth = Schemas["BillingMonth"];
export type Month = Schemas["MonthStatements"];
export type Statement = Schemas["Statement"];
export type Line = Schemas["StatementLine"];
export type Quality = Schemas["StatementQuality"];
export type Reconciliation = Schemas["StoreReconciliation"];

export const monthsQuery = queryOptions({
  queryKey: ["statements"],
  queryFn: () => fetchAll((query) => unwrap(api.GET("/statements", { params: { query } }))),
});

/** Prices and owners are changed on other pages, and a large draft is too slow to read at every glance. */
export const afresh = { staleTime: 0, refetchOnWindowFocus: false };

export const monthQuery = (month: string) =>
  queryOptions({
    queryKey: ["statements", month],
    queryFn: () => unwrap(api.GET("/statements/{month}", { params: { path: { month } } })),
    ...afresh,
  });

export const isDraft = ({ state }: { state: BillingMonth["state"] }) =>
  state === "accruing" || state === "ended";

/** The month that waits to be closed, or else the one that is accruing. */
export function dueMonth(newestFirst: BillingMonth[]): string | undefined {
  const ended = newestFirst.filter(({ state }) => state === "ended");
  const anyClosed = newestFirst.some(({ state }) => state === "closed");
  return (ended.at(anyClosed ? -1 : 0) ?? newestFirst[0])?.month;
}

/** A change to one month can move figures in others, so all are read again. */
export function useStatementChange<Input = void>(
  change: (input: Input) => Promise<unknown>,
  onDone?: () => void,
) {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: change,
    onSuccess: async () => {
      await queryClient.invalidateQueries({ queryKey: ["statements"] });
      onDone?.();
    },
  });
}
