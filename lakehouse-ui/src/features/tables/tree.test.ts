import { expect, test } from "vitest";
import { buildTree } from "./tree";

test("a level with no tables of its own sums those beneath it, and a dot in a name is not a level", () => {
  const root = buildTree([
    { catalog: "prod", namespace: ["a", "b"], tables: 2, charged_bytes: 20 },
    { catalog: "prod", namespace: ["a", "c"], tables: 3, charged_bytes: 30 },
    { catalog: "prod", namespace: ["a.b"], tables: 1, charged_bytes: 1 },
  ]);
  const prod = root.children.get("prod");
  expect(root).toMatchObject({ tables: 6, bytes: 51 });
  expect([...(prod?.children.keys() ?? [])]).toEqual(["a", "a.b"]);
  expect(prod?.children.get("a")).toMatchObject({ path: ["prod", "a"], tables: 5, bytes: 50 });
});
