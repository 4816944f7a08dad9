import type { CostChange } from "./queries";
import { type Part, parts } from "./search";

/** Listed even at zero, since "the price did not change" is an answer too. */
const alwaysShown: Part[] = ["price", "new_tables", "dropped_tables", "growth", "history"];

export interface Step {
  name: Part | "base" | "period";
  amount: string;
  /** Where its bar begins and ends, from 0 to 1. */
  start: number;
  end: number;
}

type Totals = Record<"base" | "period", { total: string }> & Pick<CostChange, "parts">;

/**
 * The bars of the waterfall. A small change of a large total would be too thin to see, so the axis
 * then leaves out its beginning, and `cut` says so. Floats only place the bars.
 */
export function stepsOf(change: Totals): { steps: Step[]; cut: boolean } {
  let level = Number(change.base.total);
  const levels = [level];
  const moves = parts
    .filter((name) => alwaysShown.includes(name) || Number(change.parts[name]) !== 0)
    .map((name) => {
      const start = level;
      level += Number(change.parts[name]);
      levels.push(level);
      return { name, amount: change.parts[name], start, end: level };
    });
  const [lowest, highest] = [Math.min(...levels), Math.max(...levels)];
  const margin = (highest - lowest) / 3;
  const origin = margin > 0 && lowest > 2 * margin ? lowest - margin : Math.min(0, lowest);
  const place = (value: number) => (value - origin) / (highest - origin || 1);
  const total = (name: "base" | "period"): Step => ({
    name,
    amount: change[name].total,
    start: place(Math.max(0, origin)),
    end: place(Number(change[name].total)),
  });
  const placed = moves.map((move) => ({ ...move, start: place(move.start), end: place(move.end) }));
  return { steps: [total("base"), ...placed, total("period")], cut: origin > 0 };
}
