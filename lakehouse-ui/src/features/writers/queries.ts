import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";

export const writerQuery = (id: number) =>
  queryOptions({
    queryKey: ["writer", id],
    queryFn: () => unwrap(api.GET("/writers/{id}", { params: { path: { id } } })),
  });
