import { expect, test } from "./support/fixtures.js";

const MARKUP = `</textarea></pre><img src=x onerror="document.title='injected'"><b id=injected>`;

async function expectNoInjectedElement(page) {
  await expect(page.locator("#injected, main img")).toHaveCount(0);
  await expect(page).toHaveTitle("dynojson inspect");
}

test("markup in names and values stays text in the editor", async ({ inspect, page }) => {
  const app = await inspect();
  await app.paste(app.plain, `{${JSON.stringify(MARKUP)}:${JSON.stringify(MARKUP)},"__proto__":1}`);
  await expect(app.getRow(MARKUP)).toContainText(MARKUP);
  await expect(app.getRow("__proto__")).toBeVisible();
  await app.whatIf.getByLabel("Rename to").fill(`"]${MARKUP}`);
  await expect(app.whatIf).toContainText(`#[dyno(rename = ${JSON.stringify(`"]${MARKUP}`)})]`);
  await expect(app.rust).toContainText(`#[serde(rename = ${JSON.stringify(MARKUP)})]`);
  await expectNoInjectedElement(page);

  await app.paste(app.dynamodb, '{"<b id=injected>":{"N":"<img src=x>"}}');
  await expect(app.dynamodb).toHaveAccessibleDescription(/<b id=injected>.*<img src=x>/);
  await expectNoInjectedElement(page);
});

test("markup in names, values and file names stays text in the table view", async ({ inspect, page }) => {
  const items = [MARKUP, "other"].map((type) =>
    JSON.stringify({ pk: MARKUP, type, [MARKUP]: { [MARKUP]: MARKUP.repeat(9) } }),
  );
  const fileName = "<b id=injected>.json";
  await inspect(["--plain", fileName], { [fileName]: `${items.join("\n")}\n{"<img src=x>":1e999}` });
  for (const name of [
    "Entities",
    "Largest items",
    "Bytes by attribute",
    "Savings",
    "Recommended attributes",
  ]) {
    await expect(page.getByRole("region", { name })).toContainText(MARKUP);
  }
  await expect(page.getByText(/^<b id=injected>\.json:3:.*<img src=x>/)).toBeVisible();
  await expectNoInjectedElement(page);
});
