import type { Catalog, Definition } from "@/api/types";

export const catalogTypes = ["rest", "sql", "hadoop", "tables"] as const;
export type CatalogType = (typeof catalogTypes)[number];

/** What the server sends in place of a secret. Sent back unchanged, it keeps the saved one. */
export const mask = "********";

interface PropertyField {
  key: string;
  /** Its label and help in the translations, under catalog.fields. */
  text: string;
  example?: string;
  kind?: "secret" | "lines";
  required?: boolean;
}

// biome-ignore format: one field a line
export const typeFields = {
  rest: [
    { key: "uri", text: "restUri", example: "https://catalog.example.com/api/catalog", required: true },
    { key: "warehouse", text: "restWarehouse" },
    { key: "token", text: "token", kind: "secret" },
    { key: "credential", text: "credential", kind: "secret" },
    { key: "oauth2-server-uri", text: "oauthServer" },
    { key: "scope", text: "scope" },
  ],
  sql: [
    { key: "uri", text: "sqlUri", example: "sqlite:////srv/catalog.db", required: true },
    { key: "catalog-name", text: "catalogName" },
  ],
  hadoop: [
    { key: "warehouse", text: "warehouse", example: "s3://lake/warehouse", required: true },
  ],
  tables: [
    { key: "locations", text: "locations", example: "sales.orders=s3://lake/orders", kind: "lines" },
    { key: "warehouse", text: "tablesWarehouse" },
  ],
} as const satisfies Record<CatalogType, PropertyField[]>;

// biome-ignore format: one field a line
export const storageFields = [
  { key: "s3.endpoint", text: "endpoint", example: "https://s3.example.com" },
  { key: "s3.region", text: "region", example: "us-east-1" },
  { key: "s3.access-key-id", text: "accessKey" },
  { key: "s3.secret-access-key", text: "secretKey", kind: "secret" },
] as const satisfies PropertyField[];

type KnownField = (typeof typeFields)[CatalogType][number] | (typeof storageFields)[number];
export type Field = PropertyField & Pick<KnownField, "text">;

export interface Pair {
  /** Keeps a row's inputs in place while its name is edited or a row above is removed. */
  id: number;
  key: string;
  value: string;
}

/** A catalog as its form holds it. */
export interface Draft {
  name: string;
  type: CatalogType;
  schedule: string;
  timeZone: string;
  include: string;
  exclude: string;
  /** Values of the properties that have a field of their own, for any type. */
  fields: Record<string, string>;
  extra: Pair[];
  pathMap: Pair[];
}

export function fieldsOf(type: CatalogType): readonly Field[] {
  return [...typeFields[type], ...storageFields];
}

export function newDraft(timeZone: string): Draft {
  return {
    name: "",
    type: "rest",
    schedule: "*/15 * * * *",
    timeZone,
    include: "",
    exclude: "",
    fields: {},
    extra: [],
    pathMap: [],
  };
}

const pairsOf = (entries: [string, string][]) =>
  entries.map(([key, value], id) => ({ id, key, value }));

export function typeOf({ type }: Catalog): CatalogType {
  // jdbc is another name for sql.
  return catalogTypes.find((known) => known === type) ?? "sql";
}

export function draftOf(catalog: Catalog): Draft {
  const type = typeOf(catalog);
  const hasField = ([key]: [string, string]) => fieldsOf(type).some((field) => field.key === key);
  const properties = Object.entries(catalog.properties);
  return {
    name: catalog.name,
    type,
    schedule: catalog.schedule,
    timeZone: catalog.time_zone,
    include: catalog.include.join("\n"),
    exclude: catalog.exclude.join("\n"),
    fields: Object.fromEntries(properties.filter(hasField)),
    extra: pairsOf(properties.filter((property) => !hasField(property))),
    pathMap: pairsOf(Object.entries(catalog.path_map)),
  };
}

const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

const entriesOf = (pairs: Pair[]) =>
  pairs
    .filter(({ key, value }) => key || value)
    .map(({ key, value }) => [key.trim(), value] as const);

function propertiesOf(draft: Draft) {
  const filled = fieldsOf(draft.type).flatMap(({ key, kind }) => {
    const typed = draft.fields[key] ?? "";
    const value = kind === "secret" ? typed : typed.trim();
    return value ? [[key, value] as const] : [];
  });
  return [...filled, ...entriesOf(draft.extra)];
}

/** Names given twice. In a JSON object one would silently replace the other. */
export function repeatedKeys(draft: Draft): { properties?: string; path_map?: string } {
  const repeated = (entries: (readonly [string, string])[]) =>
    entries.map(([key]) => key).find((key, place, keys) => keys.indexOf(key) < place);
  return {
    properties: repeated(propertiesOf(draft)),
    path_map: repeated(entriesOf(draft.pathMap)),
  };
}

export function definitionOf(draft: Draft, saved?: Catalog): Definition {
  return {
    name: draft.name.trim(),
    type: saved && typeOf(saved) === draft.type ? saved.type : draft.type,
    schedule: draft.schedule.trim(),
    time_zone: draft.timeZone.trim(),
    // The form has no control for this, so an edit must not reset it.
    allow_writes: saved?.allow_writes,
    include: linesOf(draft.include),
    exclude: linesOf(draft.exclude),
    path_map: Object.fromEntries(entriesOf(draft.pathMap)),
    properties: Object.fromEntries(propertiesOf(draft)),
  };
}
