import { expect, test } from "vitest";
import type { Catalog } from "@/api/types";
import { definitionOf, draftOf, mask, newDraft, repeatedKeys } from "./draft";

const definition = {
  name: "prod",
  type: "jdbc",
  schedule: "@hourly",
  time_zone: "Asia/Shanghai",
  allow_writes: true,
  include: ["sales.*", "logs"],
  exclude: [],
  path_map: { "s3://old/": "s3://new/" },
  properties: {
    uri: "jdbc:sqlite:/c.db",
    warehouse: "s3://lake",
    "s3.secret-access-key": mask,
    "jdbc.password": mask,
  },
};

test("saving an untouched form changes nothing, even what the form has no field for", () => {
  const saved = definition as unknown as Catalog;
  expect(definitionOf(draftOf(saved), saved)).toEqual(definition);
});

test("fields of another type and blank rows are not sent; a secret is sent as typed", () => {
  const { properties } = definitionOf({
    ...newDraft("UTC"),
    type: "hadoop",
    fields: {
      token: "for rest",
      warehouse: " /lake ",
      "s3.region": "",
      "s3.secret-access-key": " k ",
    },
    extra: [{ id: 1, key: "", value: "" }],
  });
  expect(properties).toEqual({ warehouse: "/lake", "s3.secret-access-key": " k " });
});

test("a free property that repeats a field is caught", () => {
  const draft = {
    ...newDraft("UTC"),
    fields: { uri: "a" },
    extra: [{ id: 1, key: " uri", value: "b" }],
  };
  expect(repeatedKeys(draft)).toEqual({ properties: "uri" });
});
