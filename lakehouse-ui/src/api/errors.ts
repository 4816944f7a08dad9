import type { TFunction } from "i18next";
import type { Problem } from "./types";

/** A failed call. `problem` is missing when the answer did not come from the API itself. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly problem?: Problem,
  ) {
    super(problem?.detail ?? `HTTP ${status}`);
  }
}

export function hasCode(error: unknown, code: Problem["code"]): boolean {
  return error instanceof ApiError && error.problem?.code === code;
}

/** The server's messages by the body field that they are about, such as `schedule`. */
export function fieldErrors(error: unknown): Record<string, string> {
  const faults = error instanceof ApiError ? (error.problem?.errors ?? []) : [];
  return Object.fromEntries(
    faults
      .filter(({ location }) => location.startsWith("body."))
      .map(({ location, message }) => [location.slice("body.".length), message]),
  );
}

export function describeError(error: unknown, t: TFunction): { title: string; detail: string } {
  if (!(error instanceof ApiError)) {
    return { title: t("error.page"), detail: t("error.pageAdvice") };
  }
  if (!error.problem) {
    return { title: t("error.unreachable"), detail: t("error.unreachableAdvice") };
  }
  return { title: t(`error.code.${error.problem.code}`), detail: error.problem.detail };
}
