import { keepPreviousData, queryOptions, useMutation, useQueryClient } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { fetchAll } from "@/api/paging";
import type { components } from "@/api/schema";

type Schemas = components["schemas"];

export type Budget = Schemas["Budget"];
export type Conditions = Schemas["OwnerConditions"];
export type Forecast = Schemas["Forecast"];
export type Owned = Schemas["Owned"];
export type OwnedRef = Pick<Owned, "id" | "catalog" | "namespace" | "name" | "state">;
export type OwnerRef = Schemas["OwnerRef"];
export type OwnerSpan = Schemas["OwnerSpan"];
export type Rule = Schemas["OwnerRule"];
export type RuleDraft = Schemas["OwnerRuleDraft"];
export type Team = Schemas["Team"];
export type TeamDetail = Schemas["TeamDetail"];
export type TeamForecast = Schemas["TeamForecast"];
export type Subject = Rule["subject"];

/** The ids that stand for no team. */
export const noOwner = 0;
export const unknownWriter = -1;

export const teamsQuery = queryOptions({
  queryKey: ["teams"],
  queryFn: () => fetchAll<Team>((query) => unwrap(api.GET("/teams", { params: { query } }))),
});

export const rulesQuery = queryOptions({
  queryKey: ["owner-rules"],
  queryFn: () => fetchAll<Rule>((query) => unwrap(api.GET("/owner-rules", { params: { query } }))),
});

export const forecastQuery = (month?: string) =>
  queryOptions({
    queryKey: ["forecast", month],
    queryFn: () => unwrap(api.GET("/forecast", { params: { query: { month } } })),
    placeholderData: keepPreviousData,
  });

export const ownershipQuery = (subject: Subject, id: number) =>
  queryOptions({
    queryKey: ["ownership", subject, id],
    queryFn: () => unwrap(api.GET(`/${subject}s/{id}/owners`, { params: { path: { id } } })),
  });

/** A change of teams or owners, from which figures on every page follow. */
export function useChange<Input = void>(
  send: (input: Input) => Promise<unknown>,
  onDone?: () => void,
) {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: send,
    onSuccess: async () => {
      // A preview is of a change that has now been made, and may name a rule that is gone.
      await queryClient.invalidateQueries({
        predicate: ({ queryKey }) => queryKey[0] !== "rule-preview",
      });
      onDone?.();
    },
  });
}
