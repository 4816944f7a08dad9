import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import type { BillingMonth, Month, Statement } from "../src/features/statements/queries";
import {
  addCatalog,
  call,
  demoLake,
  get,
  onDemo,
  onFreshServer,
  skipSetup,
} from "./support/fixtures";
import { expectAccessible, rowsOf, stat, visit } from "./support/page";

const cents = (amounts: (string | null | undefined)[]) =>
  amounts.reduce((sum, amount) => sum + Math.round(Number(amount) * 100), 0);

async function download(page: Page, button: string) {
  const saved = page.waitForEvent("download");
  await page.getByRole("button", { name: button }).click();
  const file = await saved;
  return { name: file.suggestedFilename(), text: await readFile(await file.path(), "utf8") };
}

onDemo("a statement's lines add up on the page, in its export and on paper", async ({ page }) => {
  await visit(page, "/statements");
  await rowsOf(page, "Statements by team").getByRole("link", { name: "Commerce" }).click();
  await expect(rowsOf(page, "Adjustments and shares")).toHaveText([
    /Share of the invoice's remainder.*INV-/,
    /Manual adjustment.*migration/,
  ]);
  const amountsOf = (table: string) =>
    rowsOf(page, table)
      .locator("data")
      .evaluateAll((cells) => cells.map((cell) => cell.getAttribute("value")));
  const total = cents((await amountsOf("Summary")).slice(-1));
  expect(
    cents([...(await amountsOf("Storage")), ...(await amountsOf("Adjustments and shares"))]),
  ).toBe(total);

  const focus = await download(page, "Export FOCUS");
  expect(focus.name).toMatch(/^statement-\d{4}-\d\d-T\d+-draft-focus\.csv$/);
  const [header, ...billed] = focus.text
    .trim()
    .split("\n")
    .map((row) => row.split(",")[0]);
  expect([header, cents(billed)]).toEqual(["BilledCost", total]);

  await page.emulateMedia({ media: "print", colorScheme: "dark" });
  await expect(page.locator("html")).toHaveAttribute("data-mantine-color-scheme", "dark");
  await expect(page.getByRole("button")).toHaveCount(0);
  await expect(page.getByRole("navigation")).toHaveCount(0);
  await expect(page.getByRole("heading", { name: "Commerce" })).toHaveCSS("color", "rgb(0, 0, 0)");
  await expect(page.getByRole("link", { name: /^Unscanned/ })).toBeVisible();
});

onFreshServer(
  "a closed month stays as it was, and later changes go on the next",
  async ({ page, refusals }) => {
    refusals.push(409, 422);
    await skipSetup(page);
    const setPrice = (per_gib_month: string) =>
      call(page, "PUT", "/settings/billing", { currency: "USD", per_gib_month, time_zone: "UTC" });
    await setPrice("20000");
    await addCatalog(page, {
      name: "ingest",
      type: "hadoop",
      properties: { warehouse: join(demoLake(), "ingest") },
    });
    const [current, last] = (await get<{ items: BillingMonth[] }>(page, "/statements")).items;
    await visit(page, "/statements");
    await page.getByRole("link", { name: /^Reconstructed 100%/ }).click();
    await expect(rowsOf(page, "Reconstructed").first()).toContainText("ingest.");
    await page.keyboard.press("Escape");

    const dialog = page.getByRole("dialog");
    const submit = () => dialog.locator("[type=submit]").click();
    await page.getByRole("button", { name: "Close the month" }).click();
    await expect(dialog).toContainText("Reconstructed 100%");
    await setPrice("30000");
    await submit();
    await expect(dialog.getByRole("alert")).toContainText("review the month again");
    await expectAccessible(page, "closing");
    await dialog.getByRole("button", { name: "Cancel" }).click();
    await page.getByRole("button", { name: "Close the month" }).click();
    await submit();
    await expect(page.getByText(/^Closed by admin/)).toBeVisible();
    const closed = await get<Month>(page, `/statements/${last?.month}`);

    await page.getByRole("tab", { name: "Invoices" }).click();
    await page.getByRole("button", { name: "Enter invoice" }).click();
    await dialog.getByLabel("Amount").fill("1,5");
    await submit();
    await expect(dialog).toContainText("is not an amount");
    await dialog.getByLabel("Amount").fill((Number(closed.total) + 12).toFixed(2));
    await dialog.getByLabel("Share the remainder").check();
    await submit();
    await page.getByRole("link", { name: /^\$12\.00 shared in/ }).click();
    await expect(rowsOf(page, "Adjustments and shares")).toHaveText([
      /No owner.*remainder.*\$12\.00/,
    ]);

    const team = await call<{ id: number }>(page, "POST", "/teams", { name: "Web" });
    const { lines } = await get<Statement>(page, `/statements/${last?.month}/teams/0`);
    await call(page, "POST", "/owners", {
      tables: [lines.items[0]?.table_id],
      team_id: team.id,
      from: `${last?.month}-01`,
    });
    await visit(page, `/statements?month=${current?.month}&tab=adjustments`);
    const moved = rowsOf(page, "Adjustments and shares").filter({ hasText: "Change of owner" });
    await expect(moved).toHaveCount(2);
    await moved.first().getByRole("button", { name: "Waive" }).click();
    await dialog.getByLabel("Reason").fill("Agreed to start this month");
    await submit();
    await expect(moved).toHaveCount(0);
    await page.getByRole("button", { name: "Bill after all" }).click();
    await expect(moved).toHaveCount(2);

    await page.getByRole("button", { name: "Add an adjustment" }).click();
    await dialog.getByRole("combobox", { name: "Team" }).click();
    await page.getByRole("option", { name: "Web" }).click();
    await dialog.getByLabel("Amount").fill("-5");
    await dialog.getByLabel("Reason").fill("Goodwill");
    await submit();
    await expect(stat(page, "Adjustments")).toHaveText("-$5.00");
    await page.getByRole("button", { name: "Delete" }).click();
    await expect(dialog).toContainText("Goodwill");
    await submit();
    await expect(stat(page, "Adjustments")).toHaveText("$0.00");
    expect(await get<Month>(page, `/statements/${last?.month}`)).toEqual(closed);
  },
);
