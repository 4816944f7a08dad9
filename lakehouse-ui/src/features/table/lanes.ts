import type { TFunction } from "i18next";
import type { Activity, Change } from "@/api/types";
import type { Lane } from "@/components/chart/series";
import { type Step, stepStart } from "@/format/days";
import type { Format } from "@/format/format";
import { operationLabel } from "./operations";

const symbols = {
  commits: "circle",
  maintenance: "diamond",
  schema: "triangle",
  tags: "roundRect",
} as const;
type LaneName = keyof typeof symbols;

const laneOfChange: Partial<Record<Change["kind"], LaneName>> = {
  schema: "schema",
  spec: "schema",
  tag: "tags",
  rollback: "maintenance",
  expiry: "maintenance",
};

/** The kinds of change that a timeline marks. */
export const markedKinds = Object.keys(laneOfChange) as Change["kind"][];

interface Tally {
  lane: LaneName;
  date: string;
  label: string;
  count: number;
  added: number;
  removed: number;
}

/** The rows of marks under a table's timeline. A row with nothing on it is left out. */
export function lanesOf(
  { activity, changes }: { activity: Activity[]; changes: Change[] },
  step: Step,
  format: Format,
  t: TFunction,
): Lane[] {
  const tallies = new Map<string, Tally>();
  const add = (
    lane: LaneName,
    day: string,
    label: string,
    count: number,
    added = 0,
    removed = 0,
  ) => {
    const date = stepStart(day, step);
    const key = `${date} ${label}`;
    const tally = tallies.get(key) ?? { lane, date, label, count: 0, added: 0, removed: 0 };
    tally.count += count;
    tally.added += added;
    tally.removed += removed;
    tallies.set(key, tally);
  };
  for (const { date, operation, commits, added_bytes, removed_bytes } of activity) {
    const lane = operation === "replace" ? "maintenance" : "commits";
    add(lane, date, operationLabel(operation, t), commits, added_bytes, removed_bytes);
  }
  for (const { kind, date } of changes) {
    const lane = laneOfChange[kind];
    if (lane) add(lane, date, t(`change.kind.${kind}`), 1);
  }

  return (Object.keys(symbols) as LaneName[]).flatMap((name) => {
    const marks: Lane["marks"] = new Map();
    for (const { lane, date, label, count, added, removed } of tallies.values()) {
      if (lane !== name) continue;
      const mark = marks.get(date) ?? { weight: 0, rows: [] };
      const sizes = [
        added > 0 && `+${format.bytes(added)}`,
        removed > 0 && `−${format.bytes(removed)}`,
      ];
      mark.weight += count;
      mark.rows.push({
        label: `${label} × ${format.count(count)}`,
        value: sizes.filter(Boolean).join(" "),
      });
      marks.set(date, mark);
    }
    return marks.size > 0
      ? [{ label: t(`table.lanes.${name}`), symbol: symbols[name], marks }]
      : [];
  });
}
