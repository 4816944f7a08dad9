import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "./client";

export const userQuery = queryOptions({
  queryKey: ["user"],
  queryFn: () => unwrap(api.GET("/auth/me")),
});
