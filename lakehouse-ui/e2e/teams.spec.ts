import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import {
  addCatalog,
  demoLake,
  onDemo,
  onFreshServer,
  skipSetup,
  tableNamed,
} from "./support/fixtures";
import { expectAccessible, moveToStep, rowsOf, searchOf, settled, visit } from "./support/page";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

async function pickTeam(page: Page, name: string) {
  await page.getByRole("dialog").getByRole("combobox", { name: "Team" }).click();
  await page.getByRole("option", { name }).click();
}

onDemo("an overrun on the Overview leads through its team to a day's commits", async ({ page }) => {
  await visit(page, "/");
  const overrun = rowsOf(page, "Teams").first();
  await expect(overrun).toContainText(/Data Platform.* over/);
  await expect(rowsOf(page, "Teams").last()).toContainText("No owner");
  await overrun.getByRole("link", { name: "Data Platform" }).click();
  await expect(page.getByText("to keep today's bytes")).toBeVisible();
  await expect(rowsOf(page, "Tables").filter({ hasText: "sensor_readings" })).toContainText(
    "By rule: Writer sensor-*",
  );

  await visit(page, "/cost?by=team");
  await page.getByRole("table").getByRole("link", { name: "Data Platform" }).click();
  await page.getByRole("link", { name: "ingest.logs.api_requests" }).click();
  await expect(page.getByRole("button", { name: /Remove the filter Owner: Data/ })).toBeVisible();
  await settled(page);
  await moveToStep(page.getByRole("slider"), 2);
  await page.getByRole("slider").press("Enter");
  await expect(rowsOf(page, "Commits").filter({ hasText: "api-log-shipper" })).not.toHaveCount(0);
  expect(searchOf(page).day).toBeDefined();

  await visit(page, `/tables/${(await tableNamed(page, "customer_360")).id}`);
  await button(page, "Owner: Marketing").click();
  await expect(page.getByRole("dialog")).toContainText(
    /Marketing.*From .*customer_360.*Commerce.*Until .*marts/,
  );
});

onFreshServer("tables get owners by rule, by hand and from a file", async ({ page, refusals }) => {
  await skipSetup(page);
  await addCatalog(page, {
    name: "lake",
    type: "hadoop",
    include: ["shop", "partners"],
    properties: { warehouse: join(demoLake(), "ingest") },
  });
  await visit(page, "/teams?tab=rules");
  for (const name of ["Shop", "数据"]) {
    await button(page, "New team").click();
    await page.getByLabel("Name", { exact: true }).fill(name);
    await page.keyboard.press("Enter");
    await expect(page.getByRole("dialog")).toBeHidden();
    await expect(button(page, "New team")).toBeFocused();
  }

  await button(page, "Add a table rule").click();
  await page.getByLabel("Namespace").fill("SH*");
  await pickTeam(page, "Shop");
  await expect(rowsOf(page, "Preview")).toHaveText([/shop\..*No owner.*Shop/, /shop\./]);
  await expectAccessible(page, "rule");
  await button(page, "Save rule").click();
  await expect(rowsOf(page, "Rules for tables")).toHaveCount(1);

  await page.getByRole("tab", { name: "No owner" }).click();
  await expect(rowsOf(page, "Tables")).toHaveText([/price_feed/]);
  await page.getByLabel("Select all on this page").check();
  await button(page, "Assign 1").click();
  await pickTeam(page, "Shop");
  await page.getByRole("dialog").getByRole("button", { name: "Assign" }).click();
  await expect(page.getByText("Every table has an owner in this month")).toBeVisible();

  await button(page, "Import owners").click();
  const upload = (text: string) =>
    page.locator("input[type=file]").setInputFiles({
      name: "owners.csv",
      mimeType: "text/csv",
      buffer: Buffer.from(`\ufeffOwners\r\n\r\nTable\tTeam\r\n${text}`, "utf16le"),
    });
  await upload("shop.customers_cdc\t数据\r\nprice_feed\tNobody\r\n");
  await expect(rowsOf(page, "Problem")).toHaveText([/^5team.*no team "Nobody"/]);
  await expect(button(page, "Import")).toBeDisabled();
  await upload("shop.customers_cdc\t数据\r\n");
  await expect(rowsOf(page, "Ready to import")).toHaveText([/customers_cdcShop数据/]);
  await expectAccessible(page, "import");
  await button(page, "Import 1 row").click();
  await expect(page.getByText("1 row was imported")).toBeVisible();
  await page.keyboard.press("Escape");
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Export owners").click(),
  ]);
  expect(await readFile(await file.path(), "utf8")).toContain("customers_cdc,数据,,,manual");

  await page.getByRole("tab", { name: "Rules" }).click();
  await button(page, "Delete rule 1").click();
  await expect(rowsOf(page, "Preview")).toHaveText([/inventory_levelsShopNo owner/]);
  await button(page, "Cancel").click();
  await page.getByRole("link", { name: "Shop" }).click();
  refusals.push(422);
  await button(page, "Set a budget").click();
  await page.getByRole("textbox", { name: "Amount a month" }).fill("-5");
  await page.keyboard.press("Enter");
  await expect(page.getByText('"-5" is not an amount')).toBeVisible();
  await page.getByRole("textbox", { name: "Amount a month" }).fill("100");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Within budget")).toBeVisible();
  await button(page, "Delete").click();
  await expect(page.getByRole("dialog")).toContainText("rules, tables, and budgets");
});
