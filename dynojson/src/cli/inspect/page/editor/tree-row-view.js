// The element of one row in the attribute tree.

import { createBar } from "../components.js";
import { createElement, createSpan, toCssPercent } from "../dom.js";
import { formatCount, formatNumber } from "../format.js";

/** @import { Row } from "./tree-rows.js" */

const INDENT_PIXELS = 14;
const MAX_INDENTED_LEVEL = 8;

/**
 * Returns everything that the element of `row` displays.
 * @param {Row} row
 * @param {{ index: number, isSelected: boolean, isChanged: boolean, maxBytes: number }} state
 */
export function describeRow({ node, level, siblingIndex, siblingCount, isExpanded }, { maxBytes, ...state }) {
  const { children = [], ...sizes } = node;
  const barWidths = {
    "is-name": toCssPercent(node.name_bytes, maxBytes),
    "is-value": toCssPercent(node.value_bytes, maxBytes),
  };
  return {
    ...sizes,
    ...state,
    childCount: children.length,
    level,
    siblingIndex,
    siblingCount,
    isExpanded,
    barWidths,
  };
}

/** @param {ReturnType<typeof describeRow>} model */
export function createRow(model) {
  const { key, tag, name_bytes: nameBytes, value_bytes: valueBytes, childCount } = model;
  const isNamed = typeof key === "string";
  const label = isNamed ? key : `[${key}]`;
  const toggle = createSpan(childCount > 0 ? "tree-toggle is-enabled" : "tree-toggle");
  toggle.style.marginLeft = `${Math.min(model.level - 1, MAX_INDENTED_LEVEL) * INDENT_PIXELS}px`;
  const name = createSpan(
    "tree-name",
    toggle,
    createElement("span", { className: "tree-label", title: label }, label),
  );
  if (childCount > 0) name.append(createSpan("tree-count", formatNumber(childCount)));
  if (model.isChanged)
    name.append(createElement("span", { className: "tree-change", title: "Has a what-if change" }));
  const element = createElement(
    "div",
    {
      className: "tree-columns tree-row",
      role: "treeitem",
      ariaLabel: `${label}, type ${tag}, name ${formatCount(nameBytes, "byte")}, value ${formatCount(valueBytes, "byte")}`,
      ariaLevel: String(model.level),
      ariaPosInSet: String(model.siblingIndex + 1),
      ariaSetSize: String(model.siblingCount),
      ariaSelected: String(model.isSelected),
      ariaExpanded: childCount > 0 ? String(model.isExpanded) : null,
    },
    name,
    createSpan(`tree-tag is-${tag.toLowerCase()}`, tag),
    createSpan("is-number", isNamed ? formatNumber(nameBytes) : ""),
    createSpan("is-number", formatNumber(valueBytes)),
    createBar(model.barWidths),
  );
  element.dataset.index = String(model.index);
  return element;
}
