import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { addCatalog, onFreshServer, skipSetup, onDemo as test } from "./support/fixtures";
import { expectAccessible, rowsOf, searchOf, settled, visit } from "./support/page";

test("the storage page leads from a kind of pile to the dropped table that left it", async ({
  page,
}) => {
  await visit(page, "/storage");
  await expect(rowsOf(page, "Piles").filter({ hasText: "campaign_scores" })).toHaveText(/delta/);
  await expect(rowsOf(page, "Piles").filter({ hasText: "weekly_revenue" })).toHaveText(/· view/);
  await page.getByRole("link", { name: "Left by dropped tables" }).click();
  await expect(rowsOf(page, "Piles")).toHaveText([/orders_migration.*MiB/]);

  await page.getByRole("link", { name: "staging.db/orders_migration" }).click();
  await page.reload();
  await settled(page);
  await expectAccessible(page, "pile");
  await page.getByRole("dialog").getByRole("link", { name: "orders_migration" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("orders_migration");
  await page.getByRole("tab", { name: "Storage" }).click();
  await expect(rowsOf(page, "Also billed in this location")).toHaveText([/Left by dropped/]);
});

test("a namespace's what-if leads to the table that would free most, and to its statement", async ({
  page,
}) => {
  await visit(page, "/tables?catalog=analytics&namespace=marts");
  await page.getByRole("link", { name: "Retention what-if" }).click();
  await page.getByRole("textbox", { name: "Days to keep" }).fill("2");
  const scenarios = rowsOf(page, "What an expiry would free");
  await expect(scenarios).toContainText(["own", "1 day", "2 days", "3 days", "7 days", "30 d"]);
  await settled(page);

  const largest = rowsOf(page, "By table").first();
  const freed = await largest.getByTitle(/bytes$/).getAttribute("title");
  await largest.getByRole("link", { name: "customer_360" }).click();
  expect(searchOf(page)).toEqual({ tab: "retention", keep: "2" });
  await expect(page.getByRole("figure", { name: /^Spark SQL/ })).toContainText(
    "analytics.system.expire_snapshots(table => 'marts.customer_360', older_than =>",
  );
  await expect(scenarios.nth(2).getByTitle(/bytes$/)).toHaveAttribute("title", freed ?? "");
  await expect(rowsOf(page, "What each branch and tag holds")).toHaveText([/main/]);
});

onFreshServer("the first scan fills the storage page by itself", async ({ page, lakehouse }) => {
  const warehouse = join(lakehouse.folder, "warehouse");
  await mkdir(join(warehouse, "exports"), { recursive: true });
  await writeFile(join(warehouse, "exports", "dump.csv"), "x".repeat(2048));
  await skipSetup(page);
  await addCatalog(page, { name: "lake", type: "hadoop", properties: { warehouse } });
  await visit(page, "/storage");
  await expect(page.getByText("Storage has not been scanned yet")).toBeVisible();
  await page.getByRole("button", { name: "Scan all catalogs" }).click();
  await expect(rowsOf(page, "Piles")).toHaveText([/exports.*Unclaimed files.*2 KiB/]);
});
