import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "./client";
import { fetchAll } from "./paging";

export const namespacesQuery = queryOptions({
  queryKey: ["namespaces"],
  queryFn: () => fetchAll((query) => unwrap(api.GET("/namespaces", { params: { query } }))),
});
