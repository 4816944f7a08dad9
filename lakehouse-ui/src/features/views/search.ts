import { integer, oneOf, text, texts } from "@/app/searchParams";

export const viewStates = ["dropped", "untracked", "all"] as const;

export interface ViewsSearch {
  catalog?: string;
  namespace?: string[];
  q?: string;
  state?: (typeof viewStates)[number];
}

export function readViewsSearch(raw: Record<string, unknown>): ViewsSearch {
  return {
    catalog: text(raw.catalog),
    namespace: texts(raw.namespace),
    q: text(raw.q),
    state: oneOf(raw.state, viewStates),
  };
}

export interface ViewSearch {
  version?: number;
  /** The version to show the changes from. */
  against?: number;
  dialect?: string;
}

export function readViewSearch(raw: Record<string, unknown>): ViewSearch {
  return {
    version: integer(raw.version),
    against: integer(raw.against),
    dialect: text(raw.dialect),
  };
}
