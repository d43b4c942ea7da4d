// The form for the table's monthly traffic and its number of items.

import { findElement, getElement } from "../dom.js";
import { formatNumber } from "../format.js";

/** @import { Traffic } from "../types.d.ts" */

/** The exponent of each suffix. */
const SUFFIXES = new Map([
  ["", 0],
  ["k", 3],
  ["m", 6],
  ["b", 9],
]);

/**
 * Parses a count such as `2,500,000` or `2.5m`. Returns `NaN` for anything else, including the ambiguous `2.500`.
 * @param {string} text
 */
function parseCount(text) {
  const match = /^(?<whole>\d+|\d{1,3}(?:[,_ ]\d{3})+)(?:(?<fraction>\.\d+)? ?(?<suffix>[kmb]))?$/.exec(
    text.trim().toLowerCase(),
  );
  const { whole = "NaN", fraction = "", suffix = "" } = match?.groups ?? {};
  const count = Number(`${whole.replaceAll(/[,_ ]/g, "")}${fraction}e${SUFFIXES.get(suffix)}`);
  return Number.isSafeInteger(count) ? count : NaN;
}

export class TrafficForm {
  #writesInput = findElement("#writes-input", HTMLInputElement);
  #readsInput = findElement("#reads-input", HTMLInputElement);
  #tableItemsInput = findElement("#table-items-input", HTMLInputElement);
  /** The last valid values. */
  traffic;

  /**
   * @param {Traffic} traffic
   * @param {() => void} onChange
   */
  constructor(traffic, onChange) {
    this.traffic = traffic;
    this.#writesInput.value = formatNumber(traffic.writes);
    this.#readsInput.value = formatNumber(traffic.reads);
    this.#tableItemsInput.value = traffic.table_items === null ? "" : formatNumber(traffic.table_items);
    getElement("traffic").addEventListener("input", () => {
      if (this.#readForm()) onChange();
    });
  }

  /** @param {number} itemCount The number of items in the input, which an empty field stands for. */
  setDefaultItemCount(itemCount) {
    this.#tableItemsInput.placeholder = formatNumber(itemCount);
  }

  /** Returns whether every field is valid. */
  #readForm() {
    const writes = readCount(this.#writesInput, 0);
    const reads = readCount(this.#readsInput, 0);
    this.#tableItemsInput.ariaInvalid = "false";
    const tableItems = this.#tableItemsInput.value.trim() ? readCount(this.#tableItemsInput, 1) : null;
    const isValid = ![writes, reads, tableItems].includes(NaN);
    getElement("traffic-error").textContent = isValid
      ? ""
      : "Enter a whole number, such as 2,500,000 or 2.5m. A table has at least one item.";
    if (isValid) this.traffic = { writes, reads, table_items: tableItems };
    return isValid;
  }
}

/**
 * Returns the count in `input`. If it is invalid or below `min`, marks `input` and returns `NaN`.
 * @param {HTMLInputElement} input
 * @param {number} min
 */
function readCount(input, min) {
  const count = parseCount(input.value);
  input.ariaInvalid = String(!(count >= min));
  return count >= min ? count : NaN;
}
