import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import {
  addCatalog,
  demoLake,
  skipSetup,
  tableNamed,
  onFreshServer as test,
} from "./support/fixtures";
import {
  choose,
  expectAccessible,
  moveToStep,
  rowsOf,
  searchOf,
  settled,
  stat,
  visit,
} from "./support/page";

/** The current metadata of one of the sample's tables, as text: parsing would round its snapshot ids. */
async function sampleMetadata(table: string): Promise<string> {
  const folder = join(demoLake(), "ingest", table, "metadata");
  const version = (await readFile(join(folder, "version-hint.text"), "utf8")).trim();
  return readFile(join(folder, `v${version}.metadata.json`), "utf8");
}

async function writeVersion(table: string, version: number, metadata: string) {
  await mkdir(join(table, "metadata"), { recursive: true });
  await writeFile(join(table, "metadata", `v${version}.metadata.json`), metadata);
}

test.beforeEach(({ page }) => skipSetup(page));

test("names that look like markup, templates or numbers stay text", async ({ page, lakehouse }) => {
  const markup = (what: string) => `<img src=x onerror=alert(1)>${what} {{count}} $t(app.name) {b}`;
  const warehouse = join(lakehouse.folder, "warehouse");
  const metadata = (await sampleMetadata("iot/sensor_readings"))
    .replaceAll('"sensor-stream"', JSON.stringify(markup("writer")))
    .replaceAll('"measured_at_day"', JSON.stringify(markup("partition")))
    .replaceAll('"measured_at"', JSON.stringify(markup("column")))
    .replace('"comment"', JSON.stringify(markup("property")));
  await writeVersion(join(warehouse, "1e3", "007", markup("table")), 1, metadata);
  await addCatalog(page, { name: "true", type: "hadoop", properties: { warehouse } });
  const expectText = async (what: string) => {
    await expect(page.getByRole("main")).toContainText(markup(what));
    await settled(page);
    await expect(page.locator("img[src=x]")).toHaveCount(0);
  };
  const expectTooltip = async (what: string) => {
    await expect(page.getByRole("tooltip")).toContainText(markup(what));
    await expect(page.locator("img[src=x]")).toHaveCount(0);
  };

  await visit(page, "/cost?by=table");
  await expectText("table");
  await moveToStep(page.getByRole("slider"), 1);
  await expectTooltip("table");
  // A few megabytes at a real price: far under a cent, and still not zero.
  await expect(stat(page, "Accrued").locator("data")).toHaveText(/^\$0\.000+[1-9]\d?$/);
  await rowsOf(page, "Breakdown").getByRole("link").click();
  await expect(page.getByRole("button", { name: "Remove the filter" })).toHaveText(
    `Table: ${markup("table")}`,
  );

  await page.getByRole("link", { name: "Open table" }).click();
  await expect(page).toHaveTitle(`${markup("table")} · Lakehouse Console`);
  await expectText("writer");
  await choose(page, "Group by", "Writer");
  await expect(page.getByRole("button", { name: markup("writer") })).toBeVisible();
  await moveToStep(page.getByRole("slider"), 1);
  await expectTooltip("writer");

  await page.getByRole("tab", { name: "Partitions" }).click();
  await expectText("partition");
  const treemap = page.getByRole("img", { name: "treemap" });
  const { width = 0, height = 0 } = (await treemap.boundingBox()) ?? {};
  await treemap.hover({ position: { x: width - 8, y: height - 8 } });
  await expectTooltip("partition");
  await page.getByRole("tab", { name: "Schema" }).click();
  await expectText("column");
  await page.getByRole("tab", { name: "Properties" }).click();
  await expectText("property");

  await page
    .getByRole("navigation", { name: "Breadcrumbs" })
    .getByRole("link", { name: "007" })
    .click();
  await page.reload();
  await expect(rowsOf(page, "Tables")).toHaveCount(1);
  expect(new URL(page.url()).search).toBe("?catalog=true&namespace=1e3&namespace=007");
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox", { name: "Search" }).fill("<img");
  await expect(page.getByRole("option")).toContainText([
    markup("table"),
    markup("writer"),
    markup("column"),
  ]);
});

test("stale and incomplete tables are marked, and the job names the one that failed", async ({
  page,
  lakehouse,
}) => {
  const warehouse = join(lakehouse.folder, "warehouse");
  const sensors = await sampleMetadata("iot/sensor_readings");
  await writeVersion(
    join(warehouse, "db", "holed"),
    1,
    sensors.replace(/("manifest-list":\s*"[^"]+)\.avro/, "$1-lost.avro"),
  );
  await writeVersion(
    join(warehouse, "db", "damaged"),
    1,
    await sampleMetadata("partners/price_feed"),
  );
  await addCatalog(page, { name: "lake", type: "hadoop", properties: { warehouse } });
  await writeVersion(join(warehouse, "db", "damaged"), 2, '{"format-version": 2, "table-u');

  await visit(page, "/");
  await expect(page.getByText("1 table is incomplete or could not be read")).toBeVisible();
  await page.getByRole("button", { name: "Collect now" }).click();
  await expect(page.getByText("2 tables are incomplete or could not be read")).toBeVisible();
  await page.getByRole("link", { name: "Some tables failed" }).click();
  await expect(page.getByRole("dialog")).toContainText("db.damaged");
  await expect(page.getByRole("dialog")).toContainText("v2.metadata.json");
  await expectAccessible(page, "failed tables");

  await visit(page, "/");
  await page.getByRole("link", { name: "Show which" }).click();
  await expect(page.getByRole("row", { name: "holed" })).toContainText("Incomplete");
  await expect(page.getByRole("row", { name: "damaged" })).toContainText("Stale");
  expect(searchOf(page)).toEqual({ state: "troubled" });

  await visit(page, `/tables/${(await tableNamed(page, "damaged")).id}`);
  await expect(page.getByRole("alert")).toContainText("These figures are stale");
  await expect(rowsOf(page, "Commits").first()).toBeVisible();
  await expectAccessible(page, "stale table");
  await visit(page, `/tables/${(await tableNamed(page, "holed")).id}`);
  await expect(
    page.getByRole("status").filter({ hasText: "These figures are incomplete" }),
  ).toContainText("-lost.avro");
  await expect(stat(page, "Stored")).toContainText("≥");
  await expect(rowsOf(page, "Commits").filter({ hasText: "Unreadable" })).toHaveCount(1);
  await expectAccessible(page, "incomplete table");
});
