import { expect, test } from "vitest";
import { expireStatement, sumSavings } from "./savings";

const saving = (bytes: number, run_rate: string) => ({
  days: 7,
  expired_snapshots: 1,
  files: 2,
  bytes,
  metadata_bytes: 0,
  shared_bytes: 0,
  run_rate,
});

test("pages add up exactly", () => {
  const sum = (...rates: string[]) => sumSavings(rates.map((rate) => [saving(5, rate)]))[0];
  expect(sum("0.1", "0.2", "9.7")).toMatchObject({ bytes: 15, files: 6, run_rate: "10" });
  expect(sum("0", "0")?.run_rate).toBe("0");
  expect(sum("100", "0.000000000000000001")?.run_rate).toBe("100.000000000000000001");
});

test("names stay names in the statement", () => {
  const table = { id: 1, catalog: "my-lake", namespace: ["a.b"], name: "it's" };
  expect(expireStatement(table, "2026-04-01T10:00:00.5Z")).toBe(
    "CALL `my-lake`.system.expire_snapshots(table => '`a.b`.`it\\'s`', older_than => TIMESTAMP '2026-04-01 10:00:00.5Z')",
  );
});
