import { zstdDecompressSync } from "node:zlib";

import { expect, test } from "./support/fixtures.js";

test("a rename, a set and compression change the bytes, the units and the dyno line", async ({ inspect }) => {
  const app = await inspect();
  const members = ["a".repeat(500), "b".repeat(510)];
  // The name takes 12 bytes, and the list 3 + 501 + 511.
  await app.paste(app.plain, JSON.stringify({ descriptions: members }));
  await expect(app.size).toHaveText("1,027");

  await app.whatIf.getByLabel("Make it a set").check();
  await expect(app.getFigure("Bytes")).toContainText("1,027 → 1,022");
  await expect(app.getFigure("Write units")).toContainText("2 → 1");
  await app.whatIf.getByLabel("Rename to").fill("d");
  await expect(app.getFigure("Bytes")).toContainText("1,027 → 1,011");
  await expect(app.whatIf).toContainText('#[dyno(set, rename = "d")]');

  await app.whatIf.getByLabel("Compress").check();
  await expect(app.rust).toContainText(
    '#[dyno(set, compress, rename = "d")] pub descriptions: BTreeSet<String>,',
  );
  const stored = Buffer.from(JSON.parse(await app.copy("Copy changed item")).d.B, "base64");
  expect(JSON.parse(zstdDecompressSync(stored.subarray(9)))).toEqual({ SS: members });
  await expect(app.getFigure("Bytes")).toHaveText(`Bytes1,027 → ${1 + stored.length}`);
  await expect(app.size).toHaveText("1,027");

  await app.whatIf.getByRole("button", { name: "Reset" }).click();
  await expect(app.rust).toContainText("Record { pub descriptions: Vec<String>, }");
  await expect(app.whatIf.getByLabel("Compress")).not.toBeChecked();
});

test("a nested change applies to each element, and follows later edits", async ({ inspect }) => {
  const app = await inspect();
  // lines: 5 + 3, and for each element 1 + 3 + (1 + 8 + 2).
  await app.paste(app.plain, '{"lines":[{"quantity":1},{"quantity":2}]}');
  await app.getRow("lines").click();
  await app.getRow("[0]").dblclick();
  await app.getRow("quantity").click();
  await app.whatIf.getByLabel("Rename to").fill("q");
  await expect(app.getFigure("Bytes")).toContainText("38 → 24");
  await app.replaceText(app.plain, '"quantity": 2', '"quantity": 2}, {"quantity": 3');
  await expect(app.getFigure("Bytes")).toContainText("53 → 32");

  await app.replaceText(app.plain, '"quantity": 3', '"q": 3');
  await expect(app.whatIf).toContainText('cannot rename: another attribute is named "q"');
  await app.whatIf.getByRole("button", { name: "Remove the change to lines.quantity" }).click();
  await expect(app.whatIf.getByRole("listitem")).toHaveCount(0);
});
