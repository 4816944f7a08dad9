import type { TFunction } from "i18next";
import { oneOf } from "@/app/searchParams";
import { operations } from "./search";

/** Old tables record no operation, and a newer format may add one that is shown as it is spelled. */
export function operationLabel(operation: string, t: TFunction): string {
  const known = oneOf(operation, operations);
  if (known) return t(`commit.operations.${known}`);
  return operation === "unknown" ? t("commit.operations.none") : operation;
}
