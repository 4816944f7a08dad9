import { join } from "node:path";
import { expect } from "@playwright/test";
import type { Overview } from "../src/api/types";
import { addCatalog, demoLake, get, skipSetup, onFreshServer as test } from "./support/fixtures";
import { expectAccessible, rowsOf, visit } from "./support/page";

test("a store gets a price book from a preset, then a fixed cost, and loses it again", async ({
  page,
  refusals,
}) => {
  refusals.push(422);
  await skipSetup(page);
  await addCatalog(page, {
    name: "lake",
    type: "hadoop",
    include: ["partners.*"],
    properties: { warehouse: join(demoLake(), "ingest") },
  });
  const runRate = async () => (await get<Overview>(page, "/overview")).run_rate;
  const atDefault = await runRate();

  await visit(page, "/prices");
  await page.getByRole("link", { name: "Give it a price" }).click();
  await page.getByRole("combobox", { name: "Start from a preset" }).click();
  await page.getByRole("option", { name: /Amazon S3/ }).click();
  await expect(page.getByLabel("Above, TiB").last()).toHaveValue("500");
  await page.getByRole("button", { name: "Add a price change" }).click();
  const change = page.getByRole("region", { name: "Period 2" });
  await change.getByText("Fixed cost").click();
  await change.getByLabel("Cost a month").fill("-1200");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(change).toContainText("not negative");
  await expectAccessible(page, "price book with an error");
  await change.getByLabel("Cost a month").fill("1200");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(rowsOf(page, "Price books")).toContainText("$1,200.00 a month, fixed");
  expect(await runRate()).toBe("1200");

  await page.getByRole("link", { name: /Amazon S3/ }).click();
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("dialog")).toContainText("$1,200.00 a month");
  await page.getByRole("button", { name: "Delete the price book" }).click();
  await expect(page.getByText("Everything has the default price")).toBeVisible();
  expect(await runRate()).toBe(atDefault);
});
