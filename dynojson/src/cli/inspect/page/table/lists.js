// The tables of entities and of the largest items.

import { createBar, createTable } from "../components.js";
import { createElement, createSpan, getElement, toCssPercent } from "../dom.js";
import { formatBytes, formatNumber } from "../format.js";

/** @import { LargeItemRow, Overview } from "../types.d.ts" */

/**
 * @param {string} label
 * @param {() => void} onClick
 */
function createRowButton(label, onClick) {
  const button = createElement("button", { type: "button", className: "link", title: label }, label || '""');
  button.addEventListener("click", onClick);
  return button;
}

/**
 * @param {Overview} overview
 * @param {(entity: string | null) => void} onSelect
 */
export function renderEntities(overview, onSelect) {
  const rows = [{ name: null, totals: overview.totals }, ...overview.entities].map(({ name, totals }) => {
    const button = createRowButton(name ?? "All items", () => onSelect(name));
    button.value = JSON.stringify(name);
    const share = createBar({ "is-value": toCssPercent(totals.bytes, overview.totals.bytes) });
    return [
      button,
      share,
      formatBytes(totals.bytes),
      formatNumber(totals.item_count),
      formatNumber(totals.p50),
      formatNumber(totals.max),
    ];
  });
  getElement("entities").replaceChildren(
    createTable(["Entity", "Share", "Size", "Items", "Median", "Max"], rows, 2),
  );
  getElement("entities-hint").textContent =
    overview.group_attribute === null
      ? "To see entities, group by an attribute that contains the entity type, or pass --by."
      : `The entity is ${overview.group_attribute} up to its first #. Select one to filter the charts and the largest items.`;
}

/** @param {string | null} entity */
export function markSelectedEntity(entity) {
  for (const button of getElement("entities").querySelectorAll("button")) {
    button.ariaPressed = String(button.value === JSON.stringify(entity));
  }
}

/**
 * @param {LargeItemRow[]} items
 * @param {(index: number) => void} onOpen
 */
export function renderLargestItems(items, onOpen) {
  const rows = items.map((item, index) => [
    createRowButton(item.label, () => onOpen(index)),
    createElement("span", { className: "location", title: item.location }, createSpan("", item.location)),
    formatNumber(item.bytes),
    formatNumber(item.write_units),
  ]);
  getElement("largest").replaceChildren(createTable(["Item", "Location", "Bytes", "Write units"], rows, 2));
}
