import { expect, test } from "./support/fixtures.js";

/** Each attribute takes 6 bytes for its name and 4 for its value, so these are exactly 400 KB. */
const ATTRIBUTES = Array.from({ length: 40_960 }, (_, index) => [`a${10_000 + index}`, "wxyz"]);
const TEXT = JSON.stringify(Object.fromEntries(ATTRIBUTES), null, 2);

test("a 400 KB item with 40,960 attributes can be edited on any page", async ({ inspect, page }) => {
  const app = await inspect();
  const pane = page.getByRole("region", { name: "Plain JSON" });
  await app.paste(app.plain, TEXT);
  await expect(app.size).toHaveText("409,600");
  await expect(app.getFigure("Write")).toContainText("400 units");
  expect(await app.tree.getByRole("treeitem").count()).toBeLessThan(100);
  await app.tree.press("End");
  await expect(app.getRow("a50959")).toBeInViewport();

  await pane.getByRole("button", { name: "Next page" }).click();
  await expect(pane).toContainText("Lines 1,501 to 3,000 of 40,962");
  await app.replaceText(app.plain, '"a12000": "wxyz"', '"a12000": "vwxyz"');
  await expect(app.getFigure("Item size")).toContainText("1 byte over the limit of 400 KB");
  const stored = ATTRIBUTES.map(([name, value]) => [name, { S: name === "a12000" ? "vwxyz" : value }]);
  expect(JSON.stringify(await app.copyStoredItem())).toBe(JSON.stringify(Object.fromEntries(stored)));

  await app.replaceText(app.plain, '"vwxyz"', "vwxyz");
  await pane.getByRole("button", { name: "Previous page" }).click();
  await pane.getByRole("button", { name: /^Line 2002,/ }).click();
  await expect(app.plain).toHaveValue(/"a12000": vwxyz/);
});

test("selecting all of a paged text copies, replaces and restores every page", async ({ inspect, page }) => {
  const app = await inspect();
  const text = JSON.stringify(Object.fromEntries(ATTRIBUTES.slice(0, 2000)), null, 2);
  await app.paste(app.plain, text);
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await app.plain.press("ControlOrMeta+a");
  await app.plain.press("ControlOrMeta+c");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(text);
  await page.keyboard.insertText('{"a":1}');
  await expect(app.size).toHaveText("3");
  await app.plain.press("ControlOrMeta+z");
  await expect(app.size).toHaveText("20,000");
  await app.plain.press("ControlOrMeta+Shift+z");
  await expect(app.size).toHaveText("3");
});

test("an edit starts from the latest text of a long pane that was following", async ({ inspect }) => {
  const app = await inspect();
  await app.paste(app.plain, JSON.stringify(Object.fromEntries(ATTRIBUTES.slice(0, 200))));
  await app.replaceText(app.plain, "wxyz", "first");
  await app.replaceText(app.dynamodb, "wxyz", "second");
  expect(JSON.parse(await app.copy("Copy plain JSON"))).toMatchObject({ a10000: "first", a10001: "second" });
});

test("one string that exceeds 400 KB fits after compression", async ({ inspect }) => {
  const app = await inspect();
  await app.paste(app.dynamodb, JSON.stringify({ body: { S: "tea ".repeat(102_400) } }));
  await expect(app.getFigure("Item size")).toContainText("4 bytes over the limit");
  await app.whatIf.getByLabel("Compress").check();
  await expect(app.getFigure("Write units")).toContainText("401 → 1");
});
