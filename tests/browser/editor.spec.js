// The expected sizes follow from DynamoDB's rules: a name or a string takes its UTF-8 bytes, a number takes one
// byte and one for each pair of digits, and a list or a map takes 3 bytes and 1 more for each entry.

import { expect, test } from "./support/fixtures.js";

const DIGITS = "12345678901234567890123456789012345678";

test("starts with an example in both forms", async ({ inspect }) => {
  const app = await inspect();
  await expect(app.plain).toHaveValue(/"total": 149\.85,/);
  await expect(app.dynamodb).toHaveValue(/"total": \{"N": "149\.85"\},/);
  await expect(app.getRow("labels")).toHaveAccessibleName("labels, type SS, name 6 bytes, value 14 bytes");
  await expect(app.rust).toContainText("pub labels: BTreeSet<String>,");
});

test("typed plain JSON updates the other form and the sizes with every digit", async ({ inspect }) => {
  const app = await inspect();
  await app.plain.press("ControlOrMeta+a");
  await app.plain.pressSequentially(`{"n":${DIGITS},"to":{"city":"Malmö"}}`);
  // n: 1 + 20. to: 2 + 3 + (1 + 4 + 6).
  await expect(app.size).toHaveText("37");
  await expect(app.getRow("n")).toHaveAccessibleName("n, type N, name 1 byte, value 20 bytes");
  await expect(app.getRow("to")).toHaveAccessibleName("to, type M, name 2 bytes, value 14 bytes");
  await expect(app.getRow("city")).toHaveAccessibleName("city, type S, name 4 bytes, value 6 bytes");
  await expect(app.getFigure("Write")).toContainText("987 bytes left before the next unit");
  await expect(app.getFigure("Read")).toContainText("4,059 bytes left before the next unit");
  expect(await app.copyStoredItem()).toEqual({ n: { N: DIGITS }, to: { M: { city: { S: "Malmö" } } } });

  await app.replaceText(app.dynamodb, DIGITS, `0.${DIGITS}`);
  expect(await app.copy("Copy plain JSON")).toContain(`"n": 0.${DIGITS},`);
  expect(await app.copy("Copy Rust type")).toContain(
    "pub struct Record {\n    pub n: Number,\n    pub to: To,\n}",
  );
});

test("one more byte than 1 KB takes a second write unit", async ({ inspect }) => {
  const app = await inspect();
  await app.paste(app.plain, JSON.stringify({ a: `${"x".repeat(1022)}y` }));
  await expect(app.getFigure("Write")).toHaveText(
    /Write1 unit.*transaction0 bytes left before the next unit$/,
  );
  await app.replaceText(app.plain, "y", "yy");
  await expect(app.getFigure("Write")).toHaveText(
    /Write2 units.*1,023 bytes left before the next unit, 1 past the previous/,
  );
});

test("plain edits keep sets and binary, also after a deletion is undone", async ({ inspect }) => {
  const app = await inspect();
  const createItem = (members) => ({
    id: { S: "a" },
    rows: { L: [{ M: { tags: { SS: members }, blob: { B: "AQID" } } }] },
  });
  await app.paste(app.dynamodb, JSON.stringify(createItem(["x"])));
  await app.replaceText(app.plain, '["x"]', '["x", "y"]');
  expect(await app.copyStoredItem()).toEqual(createItem(["x", "y"]));

  await app.replaceText(app.plain, '"tags": ["x", "y"],', "");
  await expect(app.dynamodb).not.toHaveValue(/tags/);
  await app.plain.press("ControlOrMeta+z");
  expect(await app.copyStoredItem()).toEqual(createItem(["x", "y"]));
});

test("a pasted item takes no types from an unrelated one, and an undo restores them", async ({ inspect }) => {
  const app = await inspect();
  await app.paste(app.plain, '{\n"labels":["a"],"signature":"not base64"}');
  expect(await app.copyStoredItem()).toEqual({ labels: { L: [{ S: "a" }] }, signature: { S: "not base64" } });
  await app.plain.press("ControlOrMeta+z");
  expect((await app.copyStoredItem()).labels).toEqual({ SS: ["express", "fragile"] });
});

test("text that is pasted into the pane of the other format moves to its own", async ({ inspect }) => {
  const app = await inspect();
  await app.paste(app.plain, '\uFEFF{\r\n"Item": {"id": {"S": "x"}, "tags": {"SS": ["a"]}}\r\n}\r\n');
  await expect(app.plain).toHaveValue('{\n  "id": "x",\n  "tags": ["a"]\n}');
  await expect(app.getRow("tags")).toHaveAccessibleName(/type SS/);
  await app.paste(app.dynamodb, '{"count":1}');
  await expect(app.dynamodb).toHaveValue('{\n  "count": {"N": "1"}\n}');
});

test("an error shows its line and path, and the last valid result stays", async ({ inspect, page }) => {
  const app = await inspect();
  await app.paste(app.dynamodb, '{\n"a":{"L":[\n{"N":"15"}]}}');
  await app.replaceText(app.dynamodb, "15", "1x");
  await expect(app.dynamodb).toHaveAccessibleDescription(/^Line 3, column \d+ in a\[0\] .*number/);
  await expect(page.getByText("Last valid item")).toBeVisible();
  await expect(app.size).toHaveText("7");
  await expect(app.plain).toHaveValue('{\n  "a": [15]\n}');

  await app.dynamodb.press("ControlOrMeta+Home");
  await page.getByRole("button", { name: /^Line 3/ }).click();
  await expect(app.dynamodb).toBeFocused();
  expect(
    await app.dynamodb.evaluate((area) => area.value.slice(0, area.selectionStart).split("\n").length),
  ).toBe(3);
  await app.replaceText(app.dynamodb, "1x", "150");
  await expect(app.size).toHaveText("8");
  await expect(page.getByText("Last valid item")).toBeHidden();
});

test("a delayed response does not overwrite a later edit in the other pane", async ({ inspect, page }) => {
  const app = await inspect();
  const { promise: isReleased, resolve: release } = Promise.withResolvers();
  await page.route("**/api/item", (route) => isReleased.then(() => route.continue()));
  await Promise.all([page.waitForRequest("**/api/item"), app.plain.fill('{"old":1}')]);
  await app.dynamodb.fill('{"newer":{"S":"abc"}}');
  release();
  await expect(app.size).toHaveText("8");
  await expect(app.dynamodb).toHaveValue('{"newer":{"S":"abc"}}');
  await expect(app.plain).toHaveValue('{\n  "newer": "abc"\n}');
});

test("the page says so when the server has stopped, and keeps the text", async ({ inspect, page }) => {
  const app = await inspect();
  await app.server.stop();
  await app.plain.fill('{"a":1}');
  await expect(page.getByRole("alert")).toContainText("The server does not respond");
  expect(await app.copy("Copy plain JSON")).toBe('{"a":1}');
});

test("the example replaces an edited item only after confirmation", async ({ inspect, page }) => {
  const app = await inspect();
  await app.plain.press("ControlOrMeta+a");
  await app.plain.pressSequentially('{"id":"ab"}');
  await expect(app.size).toHaveText("4");
  const exampleButton = page.getByRole("button", { name: "Example" });

  page.once("dialog", (dialog) => dialog.dismiss());
  await exampleButton.click();
  await expect(app.dynamodb).toHaveValue(/"id": \{"S": "ab"\}/);

  page.once("dialog", (dialog) => dialog.accept());
  await exampleButton.click();
  await expect(app.plain).toHaveValue(/"total": 149\.85,/);
});
