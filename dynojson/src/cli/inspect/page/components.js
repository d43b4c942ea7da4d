// The elements that both views use.

import { createElement, createSpan, getElement } from "./dom.js";

/** @import { Content } from "./dom.js" */

const COPY_FEEDBACK_MILLISECONDS = 1500;

/**
 * Creates a headline number with its label and details.
 * @param {{ label: string, value: string, unit?: string, barWidths?: Record<string, string>, detail: string, isAlarming?: boolean }} figure
 */
export function createFigure({ label, value, unit = "", barWidths, detail, isAlarming = false }) {
  return createElement(
    "div",
    { className: isAlarming ? "card figure is-alarming" : "card figure", role: "group", ariaLabel: label },
    createSpan("figure-label", label),
    createSpan("figure-value", createElement("strong", {}, value), ` ${unit}`),
    ...(barWidths ? [createBar(barWidths)] : []),
    createSpan("figure-detail", detail),
  );
}

/**
 * Creates a bar that consists of segments with the given classes and CSS widths.
 * @param {Record<string, string>} widthsByClass
 */
export function createBar(widthsByClass) {
  const segments = Object.entries(widthsByClass).map(([className, width]) => {
    const segment = createSpan(className);
    segment.style.width = width;
    return segment;
  });
  return createSpan("bar", ...segments);
}

/**
 * Creates a table whose first `textColumnCount` columns are text, and whose others are numbers.
 * @param {string[]} headings
 * @param {Content[][]} rows
 */
export function createTable(headings, rows, textColumnCount = 1) {
  /** @type {(tag: "th" | "td", cells: Content[]) => HTMLElement} */
  const createRow = (tag, cells) =>
    createElement(
      "tr",
      {},
      ...cells.map((cell, index) =>
        createElement(tag, { className: index < textColumnCount ? "" : "is-number" }, cell),
      ),
    );
  return createElement(
    "table",
    {},
    createElement("thead", {}, createRow("th", headings)),
    createElement("tbody", {}, ...rows.map((cells) => createRow("td", cells))),
  );
}

/**
 * Makes `button` copy the result of `getText` to the clipboard.
 * @param {HTMLElement} button
 * @param {() => string | Promise<string>} getText
 */
export function enableCopying(button, getText) {
  const label = button.textContent;
  let timer = 0;
  button.addEventListener("click", async () => {
    let outcome = "Copied";
    try {
      await navigator.clipboard.writeText(await getText());
    } catch {
      outcome = "Clipboard blocked";
    }
    const announcement = getElement("announcement");
    button.textContent = announcement.textContent = outcome;
    clearTimeout(timer);
    timer = setTimeout(() => {
      button.textContent = label;
      announcement.textContent = "";
    }, COPY_FEEDBACK_MILLISECONDS);
  });
}
