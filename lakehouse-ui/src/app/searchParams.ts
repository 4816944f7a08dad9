/**
 * The router's default parser reads values as JSON, which would round a snapshot id and turn a
 * namespace named 2024 into a number. Here every value is a string, and a repeated key is a list.
 */
export function parseSearch(query: string): Record<string, string | string[]> {
  const params = new URLSearchParams(query);
  return Object.fromEntries(
    [...new Set(params.keys())].map((key) => {
      const values = params.getAll(key);
      return [key, values.length === 1 ? (values[0] ?? "") : values];
    }),
  );
}

export function stringifySearch(search: Record<string, unknown>): string {
  const params = new URLSearchParams();
  for (const [key, value] of Object.entries(search)) {
    for (const item of [value].flat()) {
      if (item !== undefined && item !== null) params.append(key, String(item));
    }
  }
  const query = params.toString();
  return query ? `?${query}` : "";
}

// Each reader gives undefined for a value that it cannot use, so a mangled link opens the default view.

export function text(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function texts(value: unknown): string[] | undefined {
  const values = [value].flat().filter((item) => typeof item === "string");
  return values.length > 0 ? values : undefined;
}

export function integer(value: unknown): number | undefined {
  return /^\d{1,15}$/.test(String(value)) ? Number(value) : undefined;
}

export function snapshotId(value: unknown): string | undefined {
  return typeof value === "string" && /^-?\d{1,19}$/.test(value) ? value : undefined;
}

export function day(value: unknown): string | undefined {
  if (typeof value !== "string" || !/^[12]\d{3}-\d{2}-\d{2}$/.test(value)) return undefined;
  const date = new Date(value);
  return !Number.isNaN(date.getTime()) && date.toISOString().startsWith(value) ? value : undefined;
}

export function oneOf<const T extends string>(
  value: unknown,
  options: readonly T[],
): T | undefined {
  return options.find((option) => option === value);
}

/** A path on this site. Anything else would let a crafted sign-in link lead elsewhere. */
export function localPath(value: unknown): string | undefined {
  return typeof value === "string" && /^\/(?![/\\])\S*$/.test(value) ? value : undefined;
}
