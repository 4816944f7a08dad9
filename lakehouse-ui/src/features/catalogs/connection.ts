import {
  type CatalogType,
  type Field,
  type FieldGroup,
  groups,
  kerberosGroup,
  type Mode,
  type Store,
  storeSigns,
  stores,
} from "./groups";

type Properties = Record<string, string>;

/** The properties that have controls, and the choices that decide which controls show. */
export interface Connection {
  type: CatalogType;
  stores: Store[];
  modes: Partial<Record<FieldGroup["name"], Mode["name"]>>;
  /** By the field's key. Those of hidden fields are kept, and not sent. */
  fields: Properties;
  /** The alias under which a field's value came. */
  spellings: Properties;
}

export function catalogGroups(type: CatalogType): FieldGroup[] {
  return type === "hive" ? [groups.hive, kerberosGroup(type)] : [groups[type]];
}

export function storeGroups(store: Store, type: CatalogType): FieldGroup[] {
  return store === "hdfs" && type !== "hive" ? [groups.hdfs, kerberosGroup(type)] : [groups[store]];
}

export function modeOf({ name, choice }: FieldGroup, { modes }: Connection): Mode | undefined {
  return choice?.modes.find((mode) => mode.name === (modes[name] ?? choice.initial));
}

function fieldsIn(group: FieldGroup, connection: Connection): Field[] {
  return [...group.fields, ...(modeOf(group, connection)?.fields ?? []), ...(group.after ?? [])];
}

export const nameOf = ({ key }: Field, { spellings }: Connection) => spellings[key] ?? key;

export function propertiesIn(connection: Connection): [string, string][] {
  const { type, fields } = connection;
  const filled = [
    ...catalogGroups(type),
    ...connection.stores.flatMap((store) => storeGroups(store, type)),
    groups.limit,
  ]
    .flatMap((group) => fieldsIn(group, connection))
    .map((field): [string, string] => {
      const typed = fields[field.key] ?? (field.text ? "" : (field.on ?? ""));
      return [nameOf(field, connection), field.kind === "secret" ? typed : typed.trim()];
    });
  // Two groups can show one property, such as the role that serves Glue and S3.
  return [...new Map(filled.filter(([, value]) => value))];
}

export function storesInPaths({ warehouse = "", locations = "" }: Properties): Store[] {
  return stores.filter((store) => storeSigns[store].path.test(`${warehouse}\n${locations}`));
}

/** The name under which the properties hold a value that the field's control can show. */
function nameIn(properties: Properties, field: Field): string | undefined {
  return [field.key, ...(field.aliases ?? [])].find((name) => {
    const value = properties[name];
    if (value === undefined) return false;
    if (field.kind === "addressing") return value === "true" || value === "false";
    if (field.on) return value === (name === field.key ? field.on : "true");
    return field.kind === "lines" || !value.includes("\n");
  });
}

/** Gives each property a control where there is one, and returns the rest. */
export function connectionOf(type: CatalogType, properties: Properties) {
  const connection: Connection = { type, stores: [], modes: {}, fields: {}, spellings: {} };
  const rest = { ...properties };
  const place = (group: FieldGroup) => {
    const fits = ({ fields: [first], pattern }: Mode) => {
      const name = first && nameIn(properties, first);
      return name !== undefined && (pattern?.test(properties[name] ?? "") ?? true);
    };
    const modes = group.choice?.modes ?? [];
    connection.modes[group.name] = (modes.findLast(fits) ?? modes[0])?.name;
    for (const field of fieldsIn(group, connection)) {
      const name = nameIn(rest, field);
      if (name === undefined || field.key in connection.fields) continue;
      connection.fields[field.key] = rest[name] ?? "";
      connection.spellings[field.key] = name;
      delete rest[name];
    }
  };
  catalogGroups(type).forEach(place);
  const inPaths = storesInPaths(properties);
  // OSS goes first: its key's id has the name of S3's alias.
  const used = [...new Set<Store>(["oss", ...stores])].filter((store) => {
    const isUsed =
      inPaths.includes(store) || Object.keys(rest).some((key) => storeSigns[store].key.test(key));
    if (isUsed) storeGroups(store, type).forEach(place);
    return isUsed;
  });
  connection.stores = stores.filter((store) => used.includes(store));
  place(groups.limit);
  return { connection, rest };
}
