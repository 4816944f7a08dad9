import { join } from "node:path";
import { expect } from "@playwright/test";
import type { Commit } from "../src/api/types";
import {
  addCatalog,
  demoLake,
  get,
  skipSetup,
  tableNamed,
  onFreshServer as test,
} from "./support/fixtures";
import { expectAccessible, rowsOf, visit } from "./support/page";

test("writers are named by rule, by import, by table and by hand", async ({ page, refusals }) => {
  refusals.push(422);
  await skipSetup(page);
  const warehouse = join(demoLake(), "ingest");
  await addCatalog(page, { name: "ingest", type: "hadoop", properties: { warehouse } });
  const dialog = page.getByRole("dialog");
  const press = (name: string | RegExp) => dialog.getByRole("button", { name }).click();

  await visit(page, "/writers/naming");
  await page.getByRole("button", { name: "Add a rule" }).click();
  await dialog.getByLabel("Pattern").fill("(sensor)-.*");
  await dialog.getByLabel("Writer's name").fill("$2");
  await press("Preview");
  await expect(dialog).toContainText("the pattern has no group $2");
  await dialog.getByLabel("Writer's name").fill("$1 jobs");
  await press("Preview");
  await expect(rowsOf(page, "Preview")).toHaveText([/^sensor jobsNewsensor-stream/]);
  await expectAccessible(page, "a rule's preview");
  await press("Save");
  await page.getByRole("button", { name: "Remove rule 1" }).click();
  await expect(rowsOf(page, "Preview")).toHaveText([/^sensor-streamsensor jobs/]);
  await press(/^Remove$/);
  await expect(page.getByText("No rules yet")).toBeVisible();

  const clicks = await tableNamed(page, "clickstream");
  const [commit] = (await get<{ items: Commit[] }>(page, `/tables/${clicks.id}/commits`)).items;
  await page.getByRole("tab", { name: "Run mappings" }).click();
  await page.getByRole("button", { name: "Import mappings" }).click();
  await dialog.locator("input[type=file]").setInputFiles({
    name: "tasks.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(`id,name,app_link\n1,click-sink,"${commit?.run_id},later"\n2,notify,\n`),
  });
  await press(/^Import 2/);
  await dialog.getByText("Close").click();
  await expect(rowsOf(page, "Run mappings").filter({ hasText: "later" })).toContainText(
    "No commit yet",
  );
  await visit(page, `/tables/${clicks.id}?commit=${commit?.snapshot_id}`);
  await expect(dialog).toContainText(/click-sink Run mapping.*Flink job on web.clickstream/);

  await dialog.getByRole("link", { name: "click-sink" }).click();
  await page.getByRole("button", { name: "Rename or merge" }).click();
  await dialog.getByLabel("Writer's name").fill("web events");
  await press("Save");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("web events");
  await page.getByRole("button", { name: "Undo the renaming of click-sink" }).click();
  await press(/^Undo$/);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("click-sink");

  await visit(page, "/writers/naming?tab=declarations");
  await page.getByRole("button", { name: "Declare a writer" }).click();
  await dialog.getByLabel("Table").fill("price");
  await page.getByRole("option", { name: "ingest.partners.price_feed" }).click();
  await dialog.getByLabel("Writer's name").fill("scraper");
  await press("Save");
  await rowsOf(page, "Declared writers").getByRole("link", { name: "price_feed" }).click();
  await expect(rowsOf(page, "Commits").first()).toContainText("scraperDeclared");
});
