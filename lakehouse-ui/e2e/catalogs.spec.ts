import { expect, type Page } from "@playwright/test";
import type { Catalog } from "../src/api/types";
import { addCatalog, call, get, skipSetup } from "./support/fixtures";
import { choose, expectAccessible, rowsOf, searchOf, visit } from "./support/page";
import { withRestCatalog as test } from "./support/rest";

test.beforeEach(({ page }) => skipSetup(page));

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

async function paste(page: Page, text: string) {
  await page.getByRole("textbox", { name: "spark-defaults.conf" }).fill(text);
  await press(page, "Fill in the form");
}

test("pasted Spark settings are tested, saved, and come back for other engines without their secrets", async ({
  page,
  rest,
  refusals,
}) => {
  refusals.push(422);
  await visit(page, "/settings/catalog");
  await press(page, "Paste Spark settings");
  await paste(page, "spark.executor.memory 4g");
  await expect(page.getByRole("alert")).toContainText("no catalog is defined here");
  await paste(
    page,
    `spark.sql.catalog.spark_catalog  org.apache.spark.sql.delta.catalog.DeltaCatalog
     spark.sql.catalog.archive        org.apache.iceberg.spark.SparkCatalog
     spark.sql.catalog.prod           org.apache.iceberg.spark.SparkCatalog
     spark.sql.catalog.prod.type      rest
     spark.sql.catalog.prod.uri       ${rest.uri}
     spark.sql.catalog.prod.token     \${env:CATALOG_TOKEN}
     spark.sql.catalog.prod.cache-enabled false
     spark.hadoop.fs.s3a.endpoint     ${rest.uri}
     spark.hadoop.fs.s3a.access.key   reader
     spark.hadoop.fs.s3a.secret.key   s3cret-key`,
  );
  await expect(page.getByRole("dialog")).toContainText("Skipped spark_catalog");
  await expect(page.getByRole("radio", { name: "archive" })).toBeFocused();
  await page.keyboard.press("ArrowDown");
  await expectAccessible(page, "choosing a pasted catalog");
  await press(page, "Fill in the form");

  const token = page.getByLabel("Bearer token");
  await expect(page.getByRole("textbox", { name: "Name", exact: true })).toHaveValue("prod");
  await expect(page.getByLabel("Secret access key")).toHaveValue("s3cret-key");
  await expect(token).toHaveAccessibleDescription(/has only \$\{env:CATALOG_TOKEN\}/);
  await page.getByText("1 setting was left out").click();
  await expect(page.getByText("spark.sql.catalog.prod.cache-enabled")).toBeVisible();
  await expectAccessible(page, "a form that was filled in");

  const steps = page.getByRole("listitem");
  rest.failure = 401;
  await press(page, "Test connection");
  await expect(steps).toHaveText([
    /^PassedReach/,
    /^FailedAuthenticate.*token/,
    /^Not tested/,
    /^Not tested/,
    /^Not tested/,
  ]);
  await expectAccessible(page, "a refused connection test");
  rest.failure = undefined;
  await token.fill("s3cret-token");
  await expect(page.getByText("Still to fill in")).toBeHidden();
  await press(page, "Test connection");
  await expect(steps).toHaveText([
    /^Passed/,
    /^Passed/,
    /^Passed/,
    /^Passed/,
    /^Passed.*partners.price_feed.* ms$/,
  ]);
  expect(rest.tokens).toContain("Bearer s3cret-token");
  await press(page, "Add and collect");
  await expect(rowsOf(page, "Catalogs")).toContainText("Succeeded");

  await page.getByRole("link", { name: "Engines" }).click();
  await expect(page.getByRole("figure")).toContainText("spark.sql.catalog.prod.token=<TOKEN>");
  await choose(page, "Engine", "Trino");
  expect(searchOf(page)).toMatchObject({ tab: "engines", engine: "trino" });
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await press(page, "Copy");
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toContain(`iceberg.rest-catalog.uri=${rest.uri}\n`);
  expect(copied).toContain("s3.aws-secret-key=<S3_SECRET_ACCESS_KEY>\n");
  expect(await page.content()).not.toContain("s3cret");

  await test.step("copying works over plain HTTP, where the browser offers no clipboard", async () => {
    await choose(page, "Engine", "Flink");
    const clipboard = await page.evaluateHandle(() => {
      const real = navigator.clipboard;
      Object.defineProperty(navigator, "clipboard", { value: undefined });
      return real;
    });
    await press(page, "Copy");
    expect(await clipboard.evaluate((real) => real.readText())).toContain("CREATE CATALOG `prod`");
  });
});

test("the form shows and sends only what applies, also from a file in UTF-16", async ({ page }) => {
  await visit(page, "/settings/catalog");
  await press(page, "Paste Spark settings");
  const lines = ["type jdbc", "uri jdbc:mysql://127.0.0.1:1/lake", "jdbc.password 密码"];
  await page.locator("input[type=file]").setInputFiles({
    name: "spark-defaults.conf",
    mimeType: "application/octet-stream",
    buffer: Buffer.from(
      `\ufeff${lines.map((line) => `spark.sql.catalog.lake.${line}\r\n`).join("")}`,
      "utf16le",
    ),
  });
  await expect(page.getByRole("radio", { name: "MySQL or MariaDB" })).toBeChecked();
  await expect(page.getByLabel("Password", { exact: true })).toHaveValue("密码");

  await page.getByRole("radio", { name: "Hive Metastore" }).click();
  await expect(page.getByLabel("Password", { exact: true })).toBeHidden();
  await page.getByRole("radio", { name: "Kerberos keytab" }).check();
  await page.getByRole("textbox", { name: "Keytab" }).fill("/etc/hidden.keytab");
  for (const store of ["S3 or MinIO", "HDFS", "Alibaba OSS", "Azure Storage"]) {
    await page.getByRole("checkbox", { name: store }).press("Space");
    await expect(page.getByRole("group", { name: store })).toBeVisible();
  }
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await expectAccessible(page, `every store, ${colorScheme}`);
  }
  await page.getByRole("checkbox", { name: "HDFS" }).press("Space");

  await page.getByRole("radio", { name: "Hadoop" }).click();
  await page.getByRole("textbox", { name: "Warehouse" }).fill("gs://lake/warehouse");
  const gcs = page.getByRole("group", { name: "Google Cloud Storage" });
  await gcs.getByLabel("Endpoint").fill("http://127.0.0.1:1");
  await gcs.getByRole("radio", { name: "Anonymous" }).check();
  await page.getByLabel("Request limit").fill("4");
  await press(page, "Add and collect");
  await expect(rowsOf(page, "Catalogs")).toContainText("lake");
  expect((await get<Catalog>(page, "/catalogs/lake")).properties).toEqual({
    warehouse: "gs://lake/warehouse",
    "gcs.service.host": "http://127.0.0.1:1",
    "gcs.no-auth": "true",
    "max-concurrent-requests": "4",
  });
  await page.getByRole("link", { name: "Engines" }).click();
  await choose(page, "Engine", "Trino");
  await expect(page.getByText("Trino cannot use this catalog")).toBeVisible();
});

test("a catalog that fails is shown as stale with the reason, keeps its table, and recovers", async ({
  page,
  rest,
}) => {
  const properties = { uri: rest.uri, "rest.client.max-retries": "0" };
  await addCatalog(page, { name: "prod", type: "rest", properties });
  rest.failure = 503;
  await visit(page, "/");
  await press(page, "Collect now");
  const notice = page
    .getByRole("alert")
    .filter({ hasText: "The catalog prod has been stale since" });
  await expect(notice).toContainText("503");
  await expect(rowsOf(page, "Catalogs")).toContainText("Stale");
  await expectAccessible(page, "a stale overview");

  await visit(page, "/tables");
  await expect(notice).toBeVisible();
  await expect(rowsOf(page, "Tables")).toHaveText([/price_feed.*Stale/]);
  await page.getByRole("link", { name: "price_feed" }).click();
  await expect(page.getByRole("alert")).toContainText(/stale.*503/);
  await page.goBack();
  await notice.getByRole("link", { name: "Check the catalog" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("prod");
  await expect(notice).toContainText("503");

  rest.failure = undefined;
  await press(page, "Save and collect");
  await expect(rowsOf(page, "Catalogs")).toContainText("Succeeded");
  await visit(page, "/tables");
  await expect(rowsOf(page, "Tables")).toHaveCount(1);
  await expect(page.getByRole("main")).not.toContainText(/stale/i);

  rest.failure = 503;
  for (const name of ["a", "b", "c"])
    await call(page, "POST", "/catalogs", { name, type: "rest", properties });
  await visit(page, "/views");
  await expect(page.getByRole("alert")).toHaveText([/^3 catalogs are stale.*c: .*503/]);
});
