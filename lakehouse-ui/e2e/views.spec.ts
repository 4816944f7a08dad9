import { expect } from "@playwright/test";
import { onDemo as test } from "./support/fixtures";
import { rowsOf, searchOf, visit } from "./support/page";

test("a namespace's tables lead to its views, their SQL, and what each version changed", async ({
  page,
}) => {
  await visit(page, "/tables?catalog=analytics&namespace=marts");
  await page.getByRole("link", { name: "1 view" }).click();
  await expect(rowsOf(page, "Views")).toHaveText([/weekly_revenue.*Iceberg view.*trino.*3/]);
  await page.getByRole("link", { name: "weekly_revenue" }).click();

  const sql = page.getByRole("figure", { name: "trino SQL" });
  await expect(sql).toContainText("sum(revenue * margin) AS profit");
  await expect(sql.locator("ins, del")).toHaveCount(0);
  await expect(rowsOf(page, "Columns")).toHaveCount(4);

  await page.getByRole("link", { name: "Version 2" }).click();
  expect(searchOf(page)).toEqual({ version: "2", against: "1" });
  await expect(sql.locator("ins, del")).toHaveText(["WHERE units > 0"]);

  await page.getByRole("combobox", { name: "Compare with" }).click();
  await page.getByRole("option", { name: "Changes from version 3" }).click();
  await page.reload();
  await expect(sql.locator("del").last()).toContainText("AS profit");
  await expect(rowsOf(page, "Columns").filter({ hasText: "Removed" })).toHaveText([/profit/]);
});

test("Ctrl-K finds a view", async ({ page }) => {
  await visit(page, "/jobs");
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Search" }).fill("reachable");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("reachable_contacts");
  await expect(page.getByRole("figure")).toContainText("consent = 'all'");
});
