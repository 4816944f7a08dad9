import { join } from "node:path";
import { expect } from "@playwright/test";
import type { Costs, Settings } from "../src/api/types";
import { demoLake, get, tableNamed, onFreshServer as test } from "./support/fixtures";
import { password } from "./support/lakehouse";
import {
  choose,
  expectAccessible,
  moveToStep,
  searchOf,
  settled,
  signIn,
  stat,
} from "./support/page";

const euros = (amount: string | number) =>
  Number(amount).toLocaleString("en", { style: "currency", currency: "EUR" });

test("leads from the first sign-in, through adding a catalog, to a table's cost chart", async ({
  page,
  lakehouse,
  refusals,
}) => {
  refusals.push(401, 422);

  await test.step("sign in", async () => {
    await page.goto("/");
    await signIn(page, "not the password");
    await expect(page.getByRole("alert")).toHaveText("The username or the password is wrong");
    await signIn(page, password);
  });

  await test.step("choose the price and the time zone", async () => {
    await expect(page.getByRole("combobox", { name: "Billing time zone" })).toHaveValue(
      "Europe/Berlin",
    );
    await expect(page.getByText("Sample data and prices.")).toBeHidden();
    await page.getByRole("combobox", { name: "Currency" }).fill("eur");
    const price = page.getByLabel("Price of a GiB for a month");
    await price.fill("cheap");
    await page.getByRole("button", { name: "Save and continue" }).click();
    await expect(price).toHaveAccessibleDescription(/"cheap"/);
    await expectAccessible(page, "billing step");
    await price.fill("90000.5");
    await page.getByRole("button", { name: "Save and continue" }).click();
  });

  const warehouse = page.getByRole("textbox", { name: "Warehouse" });
  const schedule = page.getByRole("combobox", { name: "Schedule", exact: true });
  const testConnection = () => page.getByRole("button", { name: "Test connection" }).click();

  await test.step("a wrong address is named", async () => {
    const missing = join(lakehouse.folder, "no-such-warehouse");
    await page.getByRole("textbox", { name: "Name" }).fill("lake");
    await page.getByRole("radio", { name: "Hadoop" }).click();
    await warehouse.fill(missing);
    await testConnection();
    await expect(page.getByRole("alert")).toContainText("The connection test failed");
    await expect(page.getByRole("alert")).toContainText(missing);
    await expectAccessible(page, "failed connection test");
  });

  await test.step("a bad cron expression is refused at its field, and nothing typed is lost", async () => {
    await warehouse.fill(join(demoLake(), "ingest"));
    await schedule.fill("every tuesday");
    await page.getByRole("button", { name: "Add and collect" }).click();
    await expect(schedule).toHaveAccessibleDescription(
      /"every tuesday" is not a valid cron expression/,
    );
    await expect(schedule).toBeFocused();
    await expect(warehouse).toHaveValue(join(demoLake(), "ingest"));
  });

  await test.step("test the catalog, add it and watch the sweep", async () => {
    await schedule.fill("30 3 * * *");
    await page.getByText("Which tables").click();
    await page.getByRole("textbox", { name: "Include" }).fill("logs.*\niot.*");
    await testConnection();
    await expect(page.getByText("Connected, and found 2 tables")).toBeVisible();
    await expect(page.getByText(/Next sweeps: .* 03:30:00 GMT\+[12]/)).toBeVisible();
    await page.getByRole("button", { name: "Add and collect" }).click();
    await expect(page.getByText("2 of 2 tables")).toBeVisible();
    await expect(page.getByRole("link", { name: "See your first chart" })).toBeVisible();
    await expectAccessible(page, "first sweep");
    await page.getByRole("link", { name: "See your first chart" }).click();
    await expect(page.getByRole("slider", { name: "Cost over time" })).toBeVisible();
    await expect(stat(page, "Tables")).toHaveText("2");
    // These tables have expired snapshots, so their past is too low to compare with.
    await expect(page.getByText("The trend needs 30 days of history")).toBeVisible();
    await expect(page.getByRole("button", { name: "Reconstructed" }).last()).toBeVisible();
  });

  await test.step("the table's cost chart shows the API's figures", async () => {
    await page
      .getByRole("navigation", { name: "Menu" })
      .getByRole("link", { name: "Tables" })
      .click();
    await page
      .getByRole("table", { name: "Tables", exact: true })
      .getByRole("link", { name: "api_requests" })
      .click();
    const table = await tableNamed(page, "api_requests");
    await expect(stat(page, "Run rate")).toHaveText(euros(table.run_rate));
    expect(Number(table.run_rate)).toBeCloseTo((table.charged_bytes / 2 ** 30) * 90000.5, 6);

    // Days that have ended, since today's cost grows while the test runs.
    const { today } = await get<Settings>(page, "/settings/billing");
    const daysAgo = (days: number) =>
      new Date(Date.parse(today) - days * 86_400_000).toISOString().slice(0, 10);
    await choose(page, "Measure", "Cost");
    await page.getByRole("button", { name: /^Period/ }).click();
    await page.getByLabel("First day").fill(daysAgo(3));
    await page.getByLabel("Last day").fill(daysAgo(1));
    await page.getByRole("button", { name: "Apply dates" }).click();
    await expect
      .poll(() => searchOf(page))
      .toEqual({ measure: "cost", from: daysAgo(3), to: today });
    await settled(page);

    const costs = await get<Costs>(
      page,
      `/costs?table=${table.id}&from=${daysAgo(3)}&to=${today}&group_by=class`,
    );
    const live = costs.groups.find(({ name }) => name === "live");
    expect(Number(live?.total)).toBeGreaterThan(1);
    await expect(page.getByText(`${euros(costs.total)} accrued`)).toBeVisible();
    await expect(
      page.getByRole("button", { name: `Live ${euros(live?.total ?? "")}` }),
    ).toBeVisible();

    const chart = page.getByRole("slider", { name: "Cost over time" });
    for (const back of [1, 0]) {
      const date = daysAgo(back + 1);
      const costOf = (group?: Costs["groups"][number]) =>
        Number(group?.points.find((point) => point.date === date)?.cost ?? 0);
      const total = costs.groups.reduce((sum, group) => sum + costOf(group), 0);
      await moveToStep(chart, back);
      await expect(page.getByRole("tooltip")).toContainText(`Live${euros(costOf(live))}`);
      await expect(page.getByRole("tooltip")).toContainText(`Total${euros(total)}`);
      await expect(page.getByRole("tooltip")).toContainText(
        "Reconstructed: files that had already expired are missing.",
      );
    }
  });
});
