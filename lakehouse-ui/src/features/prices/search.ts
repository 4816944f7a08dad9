import { integer, text } from "@/app/searchParams";

export interface PriceBookSearch {
  id?: number;
  /** What a new book begins with. */
  prefix?: string;
}

export function readPriceBookSearch(raw: Record<string, unknown>): PriceBookSearch {
  return { id: integer(raw.id), prefix: text(raw.prefix) };
}
