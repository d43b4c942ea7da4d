// The attributes of the item, as a tree with bars. Only the visible rows have elements.

import { createElement, findElement, getElement } from "../dom.js";
import { updateChildren } from "../patch.js";
import { createRow, describeRow } from "./tree-row-view.js";
import { listNames, listRows } from "./tree-rows.js";

/** @import { AttributeNode } from "../types.d.ts" */
/** @import { Row } from "./tree-rows.js" */

/** Equals the height of `.tree-row` in `tree.css`. */
const ROW_HEIGHT = 26;

/** The rows beyond each edge that are rendered, so that scrolling shows no gap. */
const OVERSCAN_ROW_COUNT = 4;

export class AttributeTree {
  #element = getElement("tree");
  #content = createElement("div", { className: "tree-content", role: "none" });
  #sortCheckbox = findElement("#sort-checkbox", HTMLInputElement);
  #onSelect;
  #isChanged;
  /** @type {AttributeNode[]} */
  #attributes = [];
  /** The size of the largest attribute, which has a full bar. */
  #maxBytes = 0;
  /** @type {Row[]} */
  #rows = [];
  /** @type {Map<string, boolean>} */
  #expansions = new Map();
  #selectedIndex = -1;
  #viewport = { top: 0, height: 0 };

  /**
   * @param {(row: Row | undefined) => void} onSelect
   * @param {(path: string[]) => boolean} isChanged Whether the attribute has a what-if change.
   */
  constructor(onSelect, isChanged) {
    this.#onSelect = onSelect;
    this.#isChanged = isChanged;
    this.#element.append(this.#content);
    this.#element.addEventListener("keydown", (event) => this.#handleKey(event));
    this.#element.addEventListener("focus", () => {
      // Scrolling to the selection during a click would move the row under the pointer.
      if (this.#element.matches(":focus-visible")) this.#selectRow(this.#selectedIndex);
    });
    this.#element.addEventListener("click", (event) => this.#handleClick(event));
    this.#element.addEventListener("scroll", () => this.#updateViewport());
    new ResizeObserver(() => this.#updateViewport()).observe(this.#element);
    this.#sortCheckbox.addEventListener("change", () => this.#updateRows());
  }

  /**
   * @param {AttributeNode[]} attributes
   * @param {{ isNewItem: boolean }} options
   */
  showAttributes(attributes, { isNewItem }) {
    this.#attributes = attributes;
    this.#maxBytes = attributes.reduce((max, node) => Math.max(max, node.bytes), 0);
    if (isNewItem) {
      this.#expansions.clear();
      this.#rows = [];
      this.#element.scrollTop = 0;
    }
    this.#updateRows();
  }

  focus() {
    this.#element.focus();
  }

  /** Keeps the selected attribute. If it is gone, selects the largest. */
  #updateRows() {
    const selectedId = this.#rows[this.#selectedIndex]?.id;
    const rows = listRows(this.#attributes, this.#expansions, { isSorted: this.#sortCheckbox.checked });
    this.#rows = rows;
    this.#content.style.height = `${rows.length * ROW_HEIGHT}px`;
    let index = rows.findIndex((row) => row.id === selectedId);
    if (index < 0) index = rows.findIndex((row) => row.node.bytes === this.#maxBytes);
    this.#selectedIndex = index;
    this.#onSelect(rows[index]);
    this.#render();
  }

  #updateViewport() {
    this.#viewport = { top: this.#element.scrollTop, height: this.#element.clientHeight };
    this.#render();
  }

  /** @param {number} index It is clamped to the rows. */
  #selectRow(index) {
    this.#selectedIndex = Math.max(0, Math.min(index, this.#rows.length - 1));
    const rowTop = this.#selectedIndex * ROW_HEIGHT;
    const minScrollTop = rowTop + ROW_HEIGHT - this.#element.clientHeight;
    this.#element.scrollTop = Math.min(rowTop, Math.max(this.#element.scrollTop, minScrollTop));
    this.#onSelect(this.#rows[this.#selectedIndex]);
    this.#updateViewport();
  }

  /** @param {Row} row */
  #toggleRow(row) {
    this.#expansions.set(row.id, !row.isExpanded);
    this.#updateRows();
  }

  /** @param {KeyboardEvent} event */
  #handleKey(event) {
    const index = this.#selectedIndex;
    const row = this.#rows[index];
    if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
    const pageRowCount = Math.floor(this.#viewport.height / ROW_HEIGHT);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowDown: () => this.#selectRow(index + 1),
      ArrowUp: () => this.#selectRow(index - 1),
      PageDown: () => this.#selectRow(index + pageRowCount),
      PageUp: () => this.#selectRow(index - pageRowCount),
      Home: () => this.#selectRow(0),
      End: () => this.#selectRow(Infinity),
      ArrowRight: () => (row.isExpanded ? this.#selectRow(index + 1) : this.#toggleRow(row)),
      ArrowLeft: () =>
        row.isExpanded ? this.#toggleRow(row) : this.#selectRow(this.#rows.indexOf(row.parent ?? row)),
      Enter: () => this.#toggleRow(row),
      " ": () => this.#toggleRow(row),
    };
    const action = actions[event.key];
    if (action) {
      event.preventDefault();
      action();
    }
  }

  #render() {
    const { top, height } = this.#viewport;
    const firstIndex = Math.max(0, Math.floor(top / ROW_HEIGHT) - OVERSCAN_ROW_COUNT);
    const endIndex = Math.ceil((top + height) / ROW_HEIGHT) + OVERSCAN_ROW_COUNT;
    const models = this.#rows.slice(firstIndex, endIndex).map((row, offset) =>
      describeRow(row, {
        index: firstIndex + offset,
        isSelected: firstIndex + offset === this.#selectedIndex,
        isChanged: typeof row.node.key === "string" && this.#isChanged(listNames(row)),
        maxBytes: this.#maxBytes,
      }),
    );
    this.#content.style.paddingTop = `${firstIndex * ROW_HEIGHT}px`;
    updateChildren(this.#content, models, createRow);
    this.#element.ariaActiveDescendantElement =
      this.#content.children[this.#selectedIndex - firstIndex] ?? null;
  }

  /** @param {MouseEvent} event */
  #handleClick({ target }) {
    if (!(target instanceof Element)) return;
    const element = target.closest(".tree-row");
    if (!(element instanceof HTMLElement)) return;
    const index = Number(element.dataset.index);
    const row = this.#rows[index];
    const shouldToggle = index === this.#selectedIndex || target.matches(".tree-toggle.is-enabled");
    this.#selectRow(index);
    if (row && shouldToggle) this.#toggleRow(row);
  }
}
