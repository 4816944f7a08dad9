import type { CostGroup } from "@/api/types";
import { groupKey } from "@/components/chart/series";
import { addDays, earlier, monthStart, type Range } from "@/format/days";

export interface ComparedGroup {
  group: CostGroup;
  now: string;
  /** Undefined when the figure lies inside the earlier period's "other" row, and so is not known. */
  before?: string;
}

const isRest = (group: CostGroup) => group.special === "other";

/** This period's groups beside the last one's, followed by those that cost something only then. */
export function compareGroups(now: CostGroup[], before: CostGroup[] | undefined): ComparedGroup[] {
  if (!before) return now.map((group) => ({ group, now: group.total }));
  const earlier = new Map(before.map((group) => [groupKey(group), group.total]));
  const absent = before.some(isRest) ? undefined : "0";
  const rows = now.map((group) => ({
    group,
    now: group.total,
    // The two "other" rows stand for different groups.
    before: isRest(group) ? undefined : (earlier.get(groupKey(group)) ?? absent),
  }));
  if (now.some(isRest)) return rows;

  const present = new Set(now.map(groupKey));
  const gone = before.filter((group) => !isRest(group) && !present.has(groupKey(group)));
  return [
    ...rows,
    ...gone.map((group) => ({ group: { ...group, points: [] }, now: "0", before: group.total })),
  ];
}

/** What a group, fetched by month, held when the period ended. With no point in the last month it held nothing. */
export function bytesAtEnd({ points }: CostGroup, { to }: Range, today: string): number {
  const lastMonth = monthStart(earlier(addDays(to, -1), today));
  return points.find(({ date }) => date >= lastMonth)?.bytes ?? 0;
}
