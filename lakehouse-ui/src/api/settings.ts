import { queryOptions, useSuspenseQuery } from "@tanstack/react-query";
import { api, unwrap } from "./client";

export const settingsQuery = queryOptions({
  queryKey: ["settings"],
  queryFn: () => unwrap(api.GET("/settings/billing")),
});

/** Loaded before any signed-in page is shown. */
export function useSettings() {
  return useSuspenseQuery(settingsQuery).data;
}
