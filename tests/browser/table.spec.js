import { gzipSync } from "node:zlib";

import { expect, test } from "./support/fixtures.js";

/** Returns a line of an export whose item takes `bytes`. All but the text of `description` take 31. */
function createLine(entity, index, bytes) {
  const item = {
    pk: { S: `P#${1000 + index}` },
    sk: { S: `${entity}#${1000 + index}` },
    description: { S: "x".repeat(bytes - 31) },
  };
  return `${JSON.stringify({ Item: item })}\n`;
}

/** 30 orders of 1,025 bytes, 9 notes of 100 bytes, and a note of 5,000 bytes on line 40. */
const EXPORT = Array.from({ length: 40 }, (_, index) =>
  index < 30 ? createLine("ORDER", index, 1025) : createLine("NOTES", index, index < 39 ? 100 : 5000),
).join("");

const getCells = (region, name) => region.getByRole("row", { name }).first().getByRole("cell");

test("an export shows its totals, histogram, treemap and entities", async ({ inspect, page }) => {
  const app = await inspect(["export.json.gz"], { "export.json.gz": gzipSync(EXPORT) });
  await expect(app.getFigure("Total size")).toContainText("36,650 bytes");
  await expect(app.getFigure("Write units")).toContainText("74");

  const histogram = page.getByRole("region", { name: "Item sizes" });
  await expect(histogram.getByRole("img")).toHaveCount(3);
  await expect(histogram.getByRole("img").nth(1)).toHaveAccessibleName(
    /^1,025 to .*: 30 items \(75\.0%\), each up to 2 write units/,
  );
  await expect(histogram.getByText("1 write unit", { exact: true })).toBeVisible();
  await histogram.getByRole("group").press("ArrowRight");
  await expect(histogram.getByRole("status")).toContainText(
    "1 item (2.5%), each up to 5 write units and 1 read unit",
  );

  // The keys take 8 and 12 bytes in each item.
  const treemap = page.getByRole("group", { name: "Bytes by attribute" });
  const tile = treemap.getByRole("button", { name: "description: 35 KB (97.8%) in 40 values" });
  const getArea = async (locator) => locator.boundingBox().then(({ width, height }) => width * height);
  expect((await getArea(tile)) / (await getArea(treemap))).toBeCloseTo(35_850 / 36_650, 2);

  const entities = page.getByRole("region", { name: "Entities" });
  await expect(getCells(entities, "ORDER")).toHaveText(["ORDER", "", "30 KB", "30", "1,025", "1,025"]);
  await entities.getByRole("button", { name: "NOTES" }).click();
  await expect(app.getFigure("Total size")).toContainText("5,900 bytes");
  await expect(histogram.getByRole("img")).toHaveCount(2);

  await entities.getByLabel("Group by").selectOption("pk");
  await entities.getByRole("button", { name: "Regroup" }).click();
  await expect(getCells(entities, /^P /)).toHaveText(["P", "", "35.8 KB", "40", "1,025", "5,000"]);
});

test("one of the largest items opens in the editor", async ({ inspect, page }) => {
  const app = await inspect(["export.json"], { "export.json": EXPORT });
  const largest = page.getByRole("region", { name: "Largest items" });
  await expect(getCells(largest, "NOTES")).toHaveText([
    "P#1039 · NOTES#1039",
    "export.json:40:9",
    "5,000",
    "5",
  ]);
  await largest.getByRole("button").first().press("Enter");
  await expect(app.size).toHaveText("5,000");
  await expect(app.tree).toBeFocused();

  await page.goBack();
  await page.getByRole("button", { name: "ORDER", exact: true }).click();
  await largest.getByRole("button", { name: "ORDER#1009" }).click();
  await expect(app.plain).toHaveValue(/"sk": "ORDER#1009"/);
});

test("the savings follow the traffic", async ({ inspect, page }) => {
  await inspect(["export.json"], { "export.json": EXPORT });
  const savings = page.getByRole("region", { name: "Savings" });
  await savings.getByLabel("Reads per month").fill("0");
  await savings.getByLabel("Writes per month").fill("400m");
  // 400 million writes of 74 / 40 units at $0.625 for a million. Compressed, each item takes one unit.
  await expect(getCells(savings, /^Now/).nth(1)).toHaveText("$462.50");
  await expect(getCells(savings, /^Recommended/).nth(1)).toHaveText("$250.00");
  const firstOption = page.getByRole("group", { name: "Ranked options" }).getByRole("row").nth(1);
  await expect(firstOption).toHaveText(/^ORDER description.*\$187\.50/);
  await expect(page.getByRole("group", { name: "Recommended attributes" })).toContainText("#[dyno(compress");

  await savings.getByLabel("Writes per month").fill("2.500");
  await expect(savings.getByRole("alert")).toContainText("Enter a whole number");
  await savings.getByLabel("Writes per month").fill("40,000,000");
  await expect(getCells(savings, /^Now/).nth(1)).toHaveText("$46.25");
});

test("a single item opens in the editor, and its treemap is enlarged by keyboard", async ({
  inspect,
  page,
}) => {
  const app = await inspect(["--plain", "items.json"], {
    "items.json": '{"id":"a","to":{"city":"Oslo","zip":"0150"}}',
  });
  await expect(app.size).toHaveText("25");
  await page.getByRole("link", { name: "Table" }).click();
  const treemap = page.getByRole("group", { name: "Bytes by attribute" });
  await treemap.getByRole("button", { name: "to: 22 B" }).press("Enter");
  await expect(treemap.getByRole("button", { name: "city: 8 B" })).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(treemap.getByRole("button", { name: "to: 22 B" })).toBeFocused();
});

test("progress shows while the input loads, and the editor works meanwhile", async ({ inspect, page }) => {
  const app = await inspect(["-"]);
  const text = createLine("ORDER", 0, 100_000).repeat(100);
  await new Promise((resolve) => app.server.stdin.write(text, resolve));
  await expect(page.getByRole("progressbar", { name: "Reading the input" })).toBeVisible();
  await expect(page.getByText(/^9\.\d MB read · \d+ items$/)).toBeVisible();
  await page.getByRole("link", { name: "edit an item" }).click();
  await app.plain.fill('{"a":"b"}');
  await expect(app.size).toHaveText("2");

  app.server.stdin.end();
  await page.getByRole("link", { name: "Table" }).click();
  await expect(app.getFigure("Total size")).toContainText("10,000,000 bytes");
  await expect(page.getByLabel("Group by")).toBeHidden();
});

test("invalid items and partial input are reported", async ({ inspect, page }) => {
  const app = await inspect(["page.json"], {
    "page.json": '{"Items":[{"a":{"S":"b"}},\n{"a":{"SS":[]}}],"NextToken":"n"}',
  });
  await expect(app.getFigure("Items").locator("strong")).toHaveText("1");
  await expect(page.getByText("The figures exclude 1 invalid item")).toBeVisible();
  await expect(page.getByText(/^page\.json:2:\d+: a: DynamoDB does not allow an empty set/)).toBeVisible();
  await expect(page.getByText(/^Warning: .*the input is partial/)).toBeVisible();
});

test("input in the other format names the option to pass", async ({ inspect, page }) => {
  await inspect(["items.json"], { "items.json": '{"id":"a"}' });
  await expect(page.getByRole("alert")).toHaveText(/^items\.json:1:7: id: .*`--plain`/);
});
