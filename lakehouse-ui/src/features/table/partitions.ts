import { useQuery } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { useSettings } from "@/api/settings";
import type { Partition } from "@/api/types";
import { groupLabel } from "@/components/chart/series";
import { partitionNameQuery } from "./queries";

export function classBytesOf({ live_bytes, pinned_bytes, history_bytes }: Partition) {
  return { live: live_bytes, pinned: pinned_bytes, history: history_bytes };
}

export function storedBytesOf({ live_bytes, pinned_bytes, history_bytes }: Partition): number {
  return live_bytes + pinned_bytes + history_bytes;
}

/** A name without its field names, which are the same throughout a table: 2026-01-31/eu. */
export function partitionValues(name: string): string {
  return name.replace(/(^|\/)[^/=]*=/g, "$1");
}

export function usePartitionName(table: number, partition: number): string {
  const { t } = useTranslation();
  const { data: group } = useQuery(partitionNameQuery(table, partition, useSettings().today));
  return group ? groupLabel(group, "partition", t) : `#${partition}`;
}
