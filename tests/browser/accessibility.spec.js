import { AxeBuilder } from "@axe-core/playwright";

import { expect, test } from "./support/fixtures.js";
import { generateShop } from "./support/shop.js";

const CONFIGURATIONS = [
  { colorScheme: "light", width: 1440 },
  { colorScheme: "dark", width: 360 },
];

async function expectAccessibleLayout(page) {
  const { violations } = await new AxeBuilder({ page }).withTags(["wcag2a", "wcag2aa", "wcag21aa"]).analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html)}`)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize().width);
}

for (const { colorScheme, width } of CONFIGURATIONS) {
  test(`both views pass axe and fit ${width} pixels in the ${colorScheme} theme`, async ({
    inspect,
    page,
  }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const app = await inspect(["--plain", "shop.json"], { "shop.json": generateShop(20) });
    await expect(page.getByRole("region", { name: "Savings" })).toBeVisible();
    await expectAccessibleLayout(page);

    await page.getByRole("link", { name: "Item", exact: true }).click();
    await app.whatIf.getByLabel("Compress").check();
    await expect(app.getFigure("Write units")).toBeVisible();
    await app.replaceText(app.plain, "149.85", "x");
    await expectAccessibleLayout(page);
  });
}

test("the theme follows the system until it is toggled", async ({ inspect, page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await inspect();
  const readRed = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
  expect(await readRed()).toBeLessThan(50);
  await page.getByRole("button", { name: "Dark theme", pressed: true }).press("Space");
  expect(await readRed()).toBeGreaterThan(200);
});

test("the keyboard reaches each control, and moves through the tree", async ({ inspect, page }) => {
  const app = await inspect();
  const pressKeys = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const names = [
    "Item",
    "Table",
    "Dark theme",
    "Example",
    "Copy plain JSON",
    "Plain JSON",
    "Copy DynamoDB JSON",
    "DynamoDB JSON",
    "Largest first",
    "Attributes",
  ];
  for (const name of names) {
    await pressKeys("Tab");
    await expect(page.locator(":focus")).toHaveAccessibleName(name);
  }
  const selectedRow = app.tree.getByRole("treeitem", { selected: true });
  await pressKeys("End", "ArrowUp", "ArrowRight", "ArrowRight", "Enter", "ArrowDown", "ArrowDown");
  await expect(selectedRow).toHaveAccessibleName(/^quantity,/);
  expect(await app.tree.evaluate((tree) => tree.ariaActiveDescendantElement.ariaLabel)).toMatch(/^quantity,/);
  await pressKeys("Tab", "q", "Tab", "Space");
  await expect(app.whatIf).toContainText('#[dyno(compress, rename = "q")]');

  await pressKeys(
    "Shift+Tab",
    "Shift+Tab",
    "Shift+Tab",
    "Shift+Tab",
    "ArrowLeft",
    "ArrowLeft",
    "ArrowLeft",
    "ArrowLeft",
  );
  await expect(selectedRow).toHaveAccessibleName(/^lines,/);
  await expect(selectedRow).toHaveAttribute("aria-expanded", "false");
  await pressKeys("Shift+Tab", "Space", "Tab", "Home");
  await expect(selectedRow).toHaveAccessibleName(/^tracking_history,/);
});
