import { integer, oneOf, text } from "@/app/searchParams";

export const jobStates = ["queued", "running", "succeeded", "failed", "cancelled"] as const;

export interface JobsSearch {
  catalog?: string;
  state?: (typeof jobStates)[number];
  job?: number;
}

export function readJobsSearch(raw: Record<string, unknown>): JobsSearch {
  return { catalog: text(raw.catalog), state: oneOf(raw.state, jobStates), job: integer(raw.job) };
}
