export const discrepancies = ["orphans", "missing", "mismatched", "outside"] as const;
export const setAside = ["other_tables", "changing", "undecided", "checksums"] as const;
export const findings = [...discrepancies, ...setAside] as const;

export type FindingName = (typeof findings)[number];
