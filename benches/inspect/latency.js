// Measures the time from a key press in the editor to the frame that displays the item's new size.
//
// The start is the timestamp of the `keydown` event. The end is the `renderTime` that Chromium's Element Timing
// API reports for the new size. The page updates the other pane and the tree in the same frame.

import { availableParallelism, loadavg } from "node:os";
import { setTimeout } from "node:timers/promises";

import { chromium } from "@playwright/test";

import { buildBinary, getLaunchOptions, startServer } from "../../tests/browser/support/command.js";

const WARM_UP_COUNT = 5;

/** The time for which each key is down, and then up. That is a typing speed of five keys a second. */
const PAUSE_MILLISECONDS = 100;

function generateOrder(lineCount) {
  const createLine = (_, index) => ({
    M: {
      sku: { S: `SKU-${10_000 + index}` },
      title: { S: "A glass teapot with a steel filter" },
      quantity: { N: "2" },
      unit_price: { N: "29.95" },
      labels: { SS: ["fragile", "kitchen"] },
    },
  });
  return { note: { S: "" }, lines: { L: Array.from({ length: lineCount }, createLine) } };
}

function generateFlatItem(attributeCount) {
  const entries = Array.from({ length: attributeCount }, (_, index) => [
    `a${10_000 + index}`,
    { N: "12345" },
  ]);
  return { note: { S: "" }, ...Object.fromEntries(entries) };
}

const CASES = [
  { name: "order, 100 lines", item: generateOrder(100), editCount: 50 },
  { name: "1,024 attributes", item: generateFlatItem(1024), editCount: 50 },
  { name: "order, 3,900 lines", item: generateOrder(3900), editCount: 10 },
  { name: "40,000 attributes", item: generateFlatItem(40_000), editCount: 10 },
];

/** Runs in the page. It makes `globalThis.nextLatency` resolve after each edit. */
function observeEdits() {
  let start;
  let resolveLatency;
  const onKeyDown = (event) => {
    start = event.timeStamp;
    ({ promise: globalThis.nextLatency, resolve: resolveLatency } = Promise.withResolvers());
  };
  addEventListener("keydown", onKeyDown, { capture: true });
  const summary = document.querySelector("#item-summary");
  const observer = new MutationObserver(() => {
    // Chromium reports only the first paint of an element.
    const size = summary.querySelector(".figure-value");
    const copy = size.cloneNode(true);
    copy.setAttribute("elementtiming", "size");
    size.replaceWith(copy);
    observer.takeRecords();
  });
  observer.observe(summary, { childList: true, characterData: true, subtree: true });
  new PerformanceObserver((list) => resolveLatency(list.getEntries().at(-1).renderTime - start)).observe({
    type: "element",
  });
}

async function measureCase(page, { name, item, editCount }, paneName) {
  const readSize = async () =>
    Number((await page.locator(".figure strong").first().textContent()).replaceAll(",", ""));
  await page.locator("#item-view[aria-busy=false]").waitFor();
  await page.evaluate((text) => navigator.clipboard.writeText(text), JSON.stringify(item));
  await page.getByRole("textbox", { name: "DynamoDB JSON" }).press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+v");
  await page.locator("#item-view[aria-busy=false]").waitFor();
  await page.getByRole("textbox", { name: paneName }).evaluate((textArea) => {
    const offset = textArea.value.indexOf('""') + 1;
    textArea.setSelectionRange(offset, offset);
    textArea.focus();
  });
  const bytes = await readSize();
  await page.evaluate(observeEdits);

  const latencies = [];
  for (let index = 0; index < WARM_UP_COUNT + editCount; index++) {
    await setTimeout(PAUSE_MILLISECONDS);
    await page.keyboard.down("x");
    // Any command to the browser would compete with the edit for the page's thread.
    await setTimeout(PAUSE_MILLISECONDS);
    latencies.push(await page.evaluate(() => globalThis.nextLatency));
    await page.keyboard.up("x");
  }
  if ((await readSize()) !== bytes + latencies.length)
    throw new Error(`${name}: an edit did not add one byte`);
  const sorted = latencies.slice(WARM_UP_COUNT).sort((left, right) => left - right);
  const getPercentile = (share) => Math.round(sorted[Math.ceil(share * sorted.length) - 1]);
  return {
    item: name,
    bytes,
    pane: paneName,
    "median ms": getPercentile(0.5),
    "p95 ms": getPercentile(0.95),
    "max ms": getPercentile(1),
  };
}

const filter = process.argv[2] ?? "";
const server = await startServer(process.env.DYNOJSON ?? buildBinary("--release"), []);
await using cleanup = new AsyncDisposableStack();
cleanup.defer(server.stop);
const browser = cleanup.use(await chromium.launch(getLaunchOptions()));
const results = [];
for (const benchmarkCase of CASES.filter(({ name }) => name.includes(filter))) {
  for (const paneName of ["Plain JSON", "DynamoDB JSON"]) {
    await using page = await browser.newPage({
      viewport: { width: 1440, height: 900 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    await page.goto(server.url);
    results.push(await measureCase(page, benchmarkCase, paneName));
  }
}
console.log(
  `Chromium ${browser.version()}, ${availableParallelism()} cores, load average ${loadavg()[0].toFixed(1)}`,
);
console.table(results);
