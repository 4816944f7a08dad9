import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { components } from "@/api/schema";

export type PriceBook = components["schemas"]["PriceBook"];
export type PriceBooks = components["schemas"]["PriceBooks"];
export type PriceBookInput = components["schemas"]["PriceBookInput"];
export type PricePeriod = components["schemas"]["PricePeriod"];

export const priceBooksQuery = queryOptions({
  queryKey: ["price-books"],
  queryFn: () => unwrap(api.GET("/price-books")),
});

export const presetsQuery = queryOptions({
  queryKey: ["price-presets"],
  queryFn: async () => (await unwrap(api.GET("/price-presets"))).items,
});
