import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import type { Catalog } from "../src/api/types";
import { addCatalog, get, onDemo, onFreshServer, skipSetup, tableNamed } from "./support/fixtures";
import { expectAccessible, rowsOf, searchOf, visit } from "./support/page";

onDemo("a flagged table leads to its orphans, and to its earlier scans", async ({ page }) => {
  await visit(page, `/tables/${(await tableNamed(page, "order_items")).id}?tab=storage`);
  await expect(page.getByText(/^Flagged: .* is orphaned/)).toBeVisible();
  await rowsOf(page, "Scans").last().click();
  await expect(page.getByText("Storage agrees with the table")).toBeVisible();
  await page.getByRole("link", { name: "Show the latest scan" }).click();

  await rowsOf(page, "Discrepancy").getByRole("link", { name: "Orphans" }).click();
  await expect(page.getByRole("dialog")).toContainText("13 files");
  await page.getByRole("link", { name: "List all orphans" }).click();
  await expect(rowsOf(page, "Files")).toHaveCount(13);
  expect(searchOf(page)).toMatchObject({ tab: "files", class: "orphan" });
});

onFreshServer("a scan finds an orphan, and then sees it gone", async ({ page, lakehouse }) => {
  const warehouse = join(lakehouse.folder, "warehouse");
  const location = join(warehouse, "db", "empty");
  const orphan = join(location, "<b>left.parquet");
  await mkdir(join(location, "metadata"), { recursive: true });
  await writeFile(
    join(location, "metadata", "v1.metadata.json"),
    JSON.stringify({
      "format-version": 1,
      location,
      "last-updated-ms": Date.now(),
      schema: { type: "struct", fields: [{ id: 1, name: "id", required: true, type: "long" }] },
      "partition-spec": [],
    }),
  );
  await writeFile(orphan, "x".repeat(2048));
  await skipSetup(page);
  await addCatalog(page, { name: "lake", type: "hadoop", properties: { warehouse } });

  await visit(page, `/tables/${(await tableNamed(page, "empty")).id}?tab=storage`);
  await expect(page.getByText("Storage has not been scanned")).toBeVisible();
  await page.getByRole("button", { name: "Scan now" }).click();
  await expect(page.getByText(/^Flagged: 2(\.0+)? KiB/)).toBeVisible();
  await page.getByRole("link", { name: "Orphans" }).click();
  await expect(page.getByRole("dialog")).toContainText("<b>left.parquet");
  await expectAccessible(page, "a scan's orphans");
  await page.keyboard.press("Escape");

  await rm(orphan);
  await page.getByRole("button", { name: "Scan now" }).click();
  await expect(page.getByText("Storage agrees with the table")).toBeVisible();
  await expect(rowsOf(page, "Scans")).toHaveCount(2);

  await page.getByRole("link", { name: "Scan schedule" }).click();
  await page.getByRole("combobox", { name: "Scan schedule" }).fill("@weekly");
  await page.getByRole("button", { name: "Save and collect" }).click();
  await rowsOf(page, "Storage scans").getByRole("button", { name: "Scan now" }).click();
  await expect
    .poll(() => get<Catalog>(page, "/catalogs/lake"))
    .toMatchObject({ scan_schedule: "@weekly", last_scan: { state: "succeeded" } });
  await visit(page, "/jobs?kind=table_scan");
  await expect(rowsOf(page, "Jobs")).toHaveText([/Scan #.*db\.empty/, /1 flagged/]);
});
