// Edits the what-if changes of the selected attribute, and displays their effect.

import { enableCopying } from "../components.js";
import { createElement, createSpan, findElement, getElement, updateText } from "../dom.js";
import { updateChildren } from "../patch.js";
import { formatCount, formatNumber, formatShare } from "../format.js";
import { highlightText } from "../highlight.js";
import { listNames } from "./tree-rows.js";

/** @import { Change, Effect, ItemSize, WhatIf } from "../types.d.ts" */
/** @import { Row } from "./tree-rows.js" */

export class WhatIfPanel {
  #form = findElement("#change-form", HTMLFieldSetElement);
  #renameInput = findElement("#rename-input", HTMLInputElement);
  #setCheckbox = findElement("#set-checkbox", HTMLInputElement);
  #compressCheckbox = findElement("#compress-checkbox", HTMLInputElement);
  #onChange;
  /** @type {Map<string, Change>} By the JSON of their paths, with the last edited one at the end. */
  #changes = new Map();
  /** @type {Row | undefined} */
  #row;
  #isEnabled = true;
  #changedItem = "";

  /**
   * @param {() => void} onChange
   * @param {() => Promise<void>} waitUntilIdle Resolves when the displayed effect is up to date.
   */
  constructor(onChange, waitUntilIdle) {
    this.#onChange = onChange;
    this.#form.addEventListener("input", () => this.#readForm());
    getElement("reset-button").addEventListener("click", () =>
      this.#removeChanges([...this.#changes.keys()]),
    );
    enableCopying(getElement("copy-changed-button"), () => waitUntilIdle().then(() => this.#changedItem));
  }

  listChanges() {
    return [...this.#changes.values()];
  }

  /** @param {string[]} path */
  hasChange(path) {
    return this.#changes.has(JSON.stringify(path));
  }

  clear() {
    this.#changes.clear();
  }

  /** @param {boolean} isEnabled It is `false` while the text is invalid. */
  setEnabled(isEnabled) {
    this.#isEnabled = isEnabled;
    this.#updateForm();
  }

  /** @param {Row | undefined} row */
  selectRow(row) {
    this.#row = typeof row?.node.key === "string" ? row : undefined;
    this.#updateForm();
  }

  /**
   * @param {ItemSize} size The size without the changes.
   * @param {WhatIf | null} whatIf
   */
  showEffects(size, whatIf) {
    this.#changedItem = whatIf?.dynamodb ?? "";
    getElement("reset-button").hidden = getElement("copy-changed-button").hidden = whatIf === null;
    const hint =
      "Select an attribute and change how it is stored. The JSON stays as it is, and the Rust type follows.";
    updateChildren(getElement("what-if-result"), [whatIf && [size, whatIf.size]], () =>
      whatIf ? createComparison(size, whatIf) : createElement("p", { className: "hint" }, hint),
    );
    const keys = [...this.#changes.keys()];
    const entries = whatIf?.effects.map((effect, index) =>
      createEffect(effect, () => this.#removeChanges(keys.slice(index, index + 1))),
    );
    getElement("effects").replaceChildren(...(entries?.reverse() ?? []));
  }

  #updateForm() {
    const path = this.#row ? listNames(this.#row) : [];
    const change = this.#changes.get(JSON.stringify(path));
    this.#form.disabled = !this.#isEnabled || !this.#row;
    updateText(getElement("change-path"), this.#row ? path.join(".") : "Select a named attribute");
    // Assigning an equal value would interrupt an input method.
    if (this.#renameInput.value !== (change?.rename ?? "")) this.#renameInput.value = change?.rename ?? "";
    this.#renameInput.placeholder = path.at(-1) ?? "";
    this.#setCheckbox.checked = change?.set ?? false;
    this.#setCheckbox.disabled = this.#row?.node.tag !== "L" && !this.#setCheckbox.checked;
    this.#compressCheckbox.checked = change?.compress ?? false;
  }

  #readForm() {
    if (!this.#row) return;
    const path = listNames(this.#row);
    const change = {
      path,
      rename: this.#renameInput.value.toWellFormed() || null,
      set: this.#setCheckbox.checked,
      compress: this.#compressCheckbox.checked,
    };
    this.#changes.delete(JSON.stringify(path));
    if (change.rename || change.set || change.compress) this.#changes.set(JSON.stringify(path), change);
    this.#onChange();
  }

  /** @param {string[]} keys */
  #removeChanges(keys) {
    for (const key of keys) this.#changes.delete(key);
    this.#updateForm();
    // The focused button is about to be removed.
    getElement("tree").focus();
    this.#onChange();
  }
}

/**
 * @param {ItemSize} before
 * @param {WhatIf} whatIf
 */
function createComparison(before, { size: after, saved_bytes: savedBytes }) {
  const difference = Math.abs(savedBytes);
  const outcome = `${savedBytes < 0 ? "Adds" : "Saves"} ${formatCount(difference, "byte")} (${formatShare(difference, before.bytes)}).`;
  const distance =
    after.excess_bytes > 0
      ? `Still ${formatCount(after.excess_bytes, "byte")} over the limit.`
      : `${formatCount(after.write.headroom_bytes, "byte")} left before the next write unit.`;
  /** @type {[string, number, number][]} */
  const figures = [
    ["Bytes", before.bytes, after.bytes],
    ["Write units", before.write.units, after.write.units],
    ["Read units", before.read.units, after.read.units],
  ];
  return createElement(
    "div",
    { className: "comparison" },
    ...figures.map(([label, oldValue, newValue]) =>
      createElement(
        "div",
        { role: "group", ariaLabel: label },
        createSpan("figure-label", label),
        createTransition(oldValue, newValue),
      ),
    ),
    createElement("p", { className: "hint" }, `${outcome} ${distance}`),
  );
}

/**
 * @param {number} before
 * @param {number} after
 */
function createTransition(before, after) {
  const className = ["is-better", "", "is-worse"][Math.sign(after - before) + 1] ?? "";
  return createSpan(
    "transition",
    `${formatNumber(before)} → `,
    createElement("strong", { className }, formatNumber(after)),
  );
}

/**
 * @param {Effect} effect
 * @param {() => void} onRemove
 */
function createEffect(effect, onRemove) {
  const removeButton = createElement(
    "button",
    { type: "button", className: "link", ariaLabel: `Remove the change to ${effect.path}` },
    "Remove",
  );
  removeButton.addEventListener("click", onRemove);
  return createElement(
    "li",
    {},
    createElement(
      "div",
      { className: "effect-heading" },
      createElement("code", { title: effect.path }, effect.path),
      createSpan("effect-bytes", createTransition(effect.bytes_before, effect.bytes_after), " bytes"),
      removeButton,
    ),
    ...(effect.code
      ? [createElement("pre", { className: "source" }, ...highlightText(effect.code, "rust"))]
      : []),
    ...effect.errors.map((error) => createElement("p", { className: "field-error" }, error)),
    ...effect.notes.map((note) => createElement("p", { className: "hint" }, note)),
  );
}
