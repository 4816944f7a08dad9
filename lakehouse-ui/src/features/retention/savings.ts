import type { components } from "@/api/schema";
import type { TableRef } from "@/api/types";

type Schemas = components["schemas"];
export type Saving = Schemas["Saving"];
export type Retention = Schemas["Retention"];
export type RefHolding = Schemas["RefHolding"];

export const isChosen = (keep: number | undefined) => (saving: Saving) =>
  saving.days === (keep ?? null);

const places = 18;

/** Adds amounts that are not negative, without passing through floating point. */
function addMoney(a: string, b: string): string {
  const units = (amount: string) => {
    const [whole = "", fraction = ""] = amount.split(".");
    return BigInt(whole + fraction.padEnd(places, "0"));
  };
  const digits = String(units(a) + units(b)).padStart(places + 1, "0");
  return `${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0*$/, "");
}

/** Adds up the pages of a namespace's what-if, scenario by scenario. */
export function sumSavings(pages: Saving[][]): Saving[] {
  return pages.reduce((sums, page) =>
    sums.map((sum, place) => {
      const more = page[place];
      return more
        ? {
            days: sum.days,
            expired_snapshots: sum.expired_snapshots + more.expired_snapshots,
            files: sum.files + more.files,
            bytes: sum.bytes + more.bytes,
            metadata_bytes: sum.metadata_bytes + more.metadata_bytes,
            shared_bytes: sum.shared_bytes + more.shared_bytes,
            run_rate: addMoney(sum.run_rate, more.run_rate),
          }
        : sum;
    }),
  );
}

/** The Spark statement that runs a scenario. The zone is spelled out, as a session has its own. */
export function expireStatement(table: TableRef, olderThan: string | undefined): string {
  const quote = (name: string) => (/^\w+$/.test(name) ? name : `\`${name.replaceAll("`", "``")}\``);
  const name = [...table.namespace, table.name].map(quote).join(".").replace(/['\\]/g, "\\$&");
  const age = olderThan ? `, older_than => TIMESTAMP '${olderThan.replace("T", " ")}'` : "";
  return `CALL ${quote(table.catalog)}.system.expire_snapshots(table => '${name}'${age})`;
}
