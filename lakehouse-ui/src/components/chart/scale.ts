/** A round interval that cuts 0..top into about four parts; in bytes, round in binary units. */
export function niceScale(top: number, unit: "bytes" | "plain") {
  if (top <= 0) return { interval: 1, max: 1 };
  const base = unit === "bytes" ? 1024 ** Math.floor(Math.log2(top) / 10) : 1;
  const rough = top / base / 4.5;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const factor = [1, 2, 2.5, 5].find((candidate) => candidate * magnitude >= rough) ?? 10;
  const round = factor * magnitude * base;
  const interval = unit === "bytes" ? Math.ceil(round) : round;
  return { interval, max: Math.ceil(top / interval) * interval };
}
