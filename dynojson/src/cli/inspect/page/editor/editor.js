// Sends each edit to the server, and distributes the result to the panes, the tree and the what-if panel.

import { callServer, Refresher } from "../api.js";
import { enableCopying } from "../components.js";
import { getElement } from "../dom.js";
import { formatCount } from "../format.js";

import { Pane } from "./pane.js";
import { RustView } from "./rust-view.js";
import { renderSummary } from "./summary.js";
import { AttributeTree } from "./tree.js";
import { VersionHistory } from "./versions.js";
import { WhatIfPanel } from "./what-if.js";

/** @import { EditError, EditResponse, Evaluation, Format } from "../types.d.ts" */
/** @import { Edit } from "./text-editor.js" */

export class Editor {
  #view = getElement("item-view");
  #panes = {
    plain: new Pane("plain", (edit) => this.#handleEdit("plain", edit)),
    dynamodb: new Pane("dynamodb", (edit) => this.#handleEdit("dynamodb", edit)),
  };
  #refresher = new Refresher(
    () => this.#sendEdit(),
    (response) => this.#applyResponse(response),
  );
  #whatIf = new WhatIfPanel(
    () => this.#refresh(),
    () => this.#refresher.waitUntilIdle(),
  );
  #tree = new AttributeTree(
    (row) => this.#whatIf.selectRow(row),
    (path) => this.#whatIf.hasChange(path),
  );
  #history = new VersionHistory();
  /** @type {Format} The pane that was edited last. The other one follows it. */
  #sourceFormat = "dynamodb";
  /** Whether the whole text was replaced since the last valid item. */
  #isReplacement = false;
  /** Whether the next response also replaces the edited text, with its indented form. */
  #shouldIndent = false;
  /** Whether the user has changed the text since an item was opened. */
  #hasEdits = false;
  #rustView = new RustView();

  /** @param {string} example */
  constructor(example) {
    const waitUntilIdle = () => this.#refresher.waitUntilIdle();
    for (const pane of Object.values(this.#panes)) {
      enableCopying(pane.copyButton, () => waitUntilIdle().then(() => pane.text));
    }
    enableCopying(getElement("copy-rust-button"), () => waitUntilIdle().then(() => this.#rustView.source));
    getElement("example-button").addEventListener("click", () => this.openItem(example));
  }

  /** @param {string} text An item in DynamoDB JSON. */
  async openItem(text) {
    // The browser's undo history does not cover a text that a script has replaced.
    if (this.#hasEdits && !confirm("Replace the item in the editor? Your edits will be lost.")) return;
    this.#hasEdits = false;
    this.#history.clear();
    this.#panes.dynamodb.text = text;
    this.#sourceFormat = "dynamodb";
    this.#isReplacement = this.#shouldIndent = true;
    await this.#refresh();
  }

  focusTree() {
    this.#tree.focus();
  }

  /**
   * @param {Format} format
   * @param {Edit} edit
   */
  #handleEdit(format, { isReplacement, isPaste }) {
    this.#isReplacement = isReplacement || (this.#isReplacement && format === this.#sourceFormat);
    this.#shouldIndent = isReplacement && isPaste && !this.#panes[format].text.trim().includes("\n");
    this.#sourceFormat = format;
    this.#hasEdits = true;
    this.#refresh();
  }

  #refresh() {
    this.#view.ariaBusy = "true";
    return this.#refresher.refresh();
  }

  #sendEdit() {
    const text = this.#panes[this.#sourceFormat].text.toWellFormed();
    return callServer("item", {
      format: this.#sourceFormat,
      text,
      is_replacement: this.#isReplacement,
      versions:
        this.#sourceFormat === "plain" || this.#isReplacement
          ? this.#history.listVersions(text, { isReplacement: this.#isReplacement })
          : [],
      changes: this.#whatIf.listChanges(),
    });
  }

  /** @param {EditResponse | undefined} response */
  #applyResponse(response) {
    this.#view.ariaBusy = "false";
    const isValid = response !== undefined && "item" in response;
    this.#view.classList.toggle("is-stale", !isValid);
    getElement("stale-badge").hidden = isValid;
    this.#whatIf.setEnabled(isValid);
    if (!response) return;

    if (response.format !== this.#sourceFormat) {
      // The text was pasted into the pane of the other format.
      const wrongPane = this.#panes[this.#sourceFormat];
      this.#panes[response.format].text = wrongPane.text;
      this.#sourceFormat = response.format;
      wrongPane.text = "";
    }
    this.#showError("error" in response ? response.error : null);
    if ("item" in response) this.#showItem(response.item);
  }

  /** @param {EditError | null} error */
  #showError(error) {
    for (const [format, pane] of Object.entries(this.#panes)) {
      pane.showError(format === this.#sourceFormat ? error : null);
    }
  }

  /** @param {Evaluation} item */
  #showItem(item) {
    /** @type {Format[]} */
    const formats = ["plain", "dynamodb"];
    for (const format of formats) {
      // Indenting a text of several items would discard all but the first.
      if (format !== this.#sourceFormat || (this.#shouldIndent && item.item_count === 1)) {
        this.#panes[format].text = item[format];
        if (item.is_new_item) this.#panes[format].scrollToStart();
      }
      this.#panes[format].showNote(selectNote(item, format, this.#sourceFormat));
    }
    this.#isReplacement = this.#shouldIndent = false;
    this.#history.addVersion(item, this.#sourceFormat, this.#panes.plain.text);

    if (item.is_new_item) this.#whatIf.clear();
    renderSummary(item.size);
    this.#tree.showAttributes(item.attributes, { isNewItem: item.is_new_item });
    this.#whatIf.showEffects(item.size, item.what_if);
    this.#rustView.show(item.rust);
  }
}

/**
 * Returns the note below the pane of `format`.
 * @param {Evaluation} item
 * @param {Format} format
 * @param {Format} sourceFormat
 */
function selectNote(item, format, sourceFormat) {
  if (format === sourceFormat && item.item_count > 1) {
    return {
      text: `The text has ${formatCount(item.item_count, "item")}, and only the first is measured.`,
      isWarning: true,
    };
  }
  if (format === "dynamodb") return { text: "Also accepts a response or a stream record.", isWarning: false };
  if (item.resembles_dynamodb) {
    return {
      text: "These type tags are measured as maps. If this is DynamoDB JSON, use the other pane.",
      isWarning: true,
    };
  }
  const text =
    item.stored_type_count > 0
      ? "Edits keep the item's sets and binary values."
      : "Arrays are stored as lists.";
  return { text, isWarning: false };
}
