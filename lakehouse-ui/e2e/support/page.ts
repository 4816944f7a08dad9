import AxeBuilder from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";

/** Waits until the page has a heading and nothing on it is loading. */
export async function settled(page: Page) {
  await expect(page.locator("h1")).toBeVisible();
  await expect(page.locator('[aria-busy="true"]')).toHaveCount(0);
}

export async function visit(page: Page, path: string) {
  await page.goto(path);
  await settled(page);
}

export async function signIn(page: Page, password: string) {
  await page.getByLabel("Username").fill("admin");
  await page.getByLabel("Password", { exact: true }).fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
}

export async function expectAccessible(page: Page, screen: string) {
  // A colour in mid-transition has neither theme's contrast. Transitions in a closed section never end.
  const transitions = () =>
    document
      .getAnimations()
      .filter(({ effect }) => (effect as KeyframeEffect).target?.checkVisibility()).length;
  await expect.poll(() => page.evaluate(transitions), `${screen} is still moving`).toBe(0);
  // Legacy mode saves opening a page for each run, and there are no frames that would need it.
  const { violations } = await new AxeBuilder({ page })
    .options({ resultTypes: ["violations"] })
    .setLegacyMode()
    .analyze();
  const serious = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes
        .slice(0, 3)
        .map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`),
    );
  expect.soft(serious, screen).toEqual([]);
}

/** The headline figure under a label. */
export function stat(page: Page, label: string): Locator {
  return page.locator("dt", { hasText: new RegExp(`^${label}$`) }).locator("+ dd");
}

export function rowsOf(page: Page, table: string): Locator {
  return page.getByRole("table", { name: table, exact: true }).locator("tbody tr");
}

/** Picks one of a segmented control's options, whose radio buttons are hidden under their labels. */
export async function choose(page: Page, group: string, option: string) {
  await page.getByRole("radiogroup", { name: group }).getByText(option, { exact: true }).click();
}

/** Moves a chart's cursor to the step that lies `back` before its last one. */
export async function moveToStep(chart: Locator, back: number) {
  await chart.press("End");
  for (let step = 0; step < back; step++) await chart.press("ArrowLeft");
}

export const searchOf = (page: Page) => Object.fromEntries(new URL(page.url()).searchParams);
