import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "./client";
import { fetchAll } from "./paging";

export const catalogsQuery = queryOptions({
  queryKey: ["catalogs"],
  queryFn: () => fetchAll((query) => unwrap(api.GET("/catalogs", { params: { query } }))),
});
