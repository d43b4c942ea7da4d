// Starts a server for each test, and locates the parts of the page by their roles and labels.

import { mkdir, writeFile } from "node:fs/promises";

import { test as base, expect } from "@playwright/test";

import { startServer } from "./command.js";

export { expect };

class InspectPage {
  constructor(page) {
    this.page = page;
    this.plain = page.getByRole("textbox", { name: "Plain JSON" });
    this.dynamodb = page.getByRole("textbox", { name: "DynamoDB JSON" });
    this.tree = page.getByRole("tree");
    this.rust = page.getByRole("group", { name: "Rust type" });
    this.whatIf = page.getByRole("region", { name: "What if" });
    this.size = this.getFigure("Item size").locator("strong");
  }

  getFigure(name) {
    return this.page.getByRole("group", { name, exact: true }).filter({ visible: true });
  }

  getRow(name) {
    return this.tree.getByRole("treeitem", { name: new RegExp(`^${RegExp.escape(name)}, type`) });
  }

  async waitUntilIdle() {
    await expect(this.page.locator("#item-view")).toHaveAttribute("aria-busy", "false");
  }

  /** Replaces the text of `pane` through the clipboard. */
  async paste(pane, text) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await pane.press("ControlOrMeta+a");
    await pane.press("ControlOrMeta+v");
    await this.waitUntilIdle();
  }

  /** Selects the first occurrence of `oldText` in `pane`, and replaces it with `newText`. */
  async replaceText(pane, oldText, newText) {
    await pane.focus();
    await pane.evaluate((textArea, oldText) => {
      const offset = textArea.value.indexOf(oldText);
      if (offset < 0) throw new Error(`the pane does not contain ${oldText}`);
      textArea.setSelectionRange(offset, offset + oldText.length);
    }, oldText);
    await (newText ? this.page.keyboard.insertText(newText) : this.page.keyboard.press("Delete"));
    await this.waitUntilIdle();
  }

  /** Presses the copy button `name`, and returns the clipboard. */
  async copy(name) {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.page.getByRole("button", { name }).click();
    const readClipboard = () => this.page.evaluate(() => navigator.clipboard.readText());
    await expect.poll(readClipboard).not.toBe("");
    return readClipboard();
  }

  async copyStoredItem() {
    return JSON.parse(await this.copy("Copy DynamoDB JSON"));
  }
}

export const test = base.extend({
  /** Runs `dynojson inspect` beside `files`, and opens its page. Any script error or foreign request fails the test. */
  inspect: async ({ page }, use, testInfo) => {
    const problems = [];
    let server;
    page.on("pageerror", (error) => problems.push(error.message));
    page.on(
      "console",
      (message) => /Content Security Policy|Trusted/.test(message.text()) && problems.push(message.text()),
    );
    page.on("request", (request) => request.url().startsWith(server.url) || problems.push(request.url()));
    await use(async (commandArguments = [], files = {}) => {
      await mkdir(testInfo.outputDir, { recursive: true });
      for (const [name, contents] of Object.entries(files))
        await writeFile(testInfo.outputPath(name), contents);
      server = await startServer(process.env.DYNOJSON, commandArguments, testInfo.outputDir);
      await page.goto(server.url);
      const app = Object.assign(new InspectPage(page), { server });
      await app.waitUntilIdle();
      return app;
    });
    await server?.stop();
    expect(problems).toEqual([]);
  },
});
