import type { components } from "@/api/schema";

type Schemas = components["schemas"];

export type DeclaredWriter = Schemas["DeclaredWriter"];
export type MappedRun = Schemas["MappedRun"];
export type NamingRule = Required<Schemas["NamingRule"]>;
export type NamingRules = Schemas["NamingRules"];
export type Renaming = Schemas["Renaming"];
export type WriterMerge = Schemas["WriterMerge"];
