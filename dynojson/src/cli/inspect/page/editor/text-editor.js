// A text area that stays fast for a text of any number of lines.

import { createElement, updateText } from "../dom.js";
import { formatNumber } from "../format.js";
import { CodeView } from "./code-view.js";
import { PAGE_LINE_COUNT, PagedText } from "./paged-text.js";

/** @import { Format } from "../types.d.ts" */

/** @typedef {{ isReplacement: boolean, isPaste: boolean }} Edit */

/** A longer page is drawn at once, but is assigned to the text area only when typing pauses. */
const MAX_IMMEDIATE_LINE_COUNT = 100;
const ASSIGNMENT_DELAY_MILLISECONDS = 1000;

export class TextEditor {
  // A browser's spelling check can send the text to its vendor.
  textArea = createElement("textarea", {
    wrap: "off",
    spellcheck: false,
    autocomplete: "off",
    autocapitalize: "off",
    placeholder: "Type or paste an item",
  });
  view;
  pager = createElement("div", { className: "pager", hidden: true });
  #pageRange = createElement("span", { role: "status" });
  #onEdit;
  #text = new PagedText();
  /** @type {PagedText | null} The text on the other side of a replacement of several pages, for undo and redo. */
  #replacedText = null;
  #isReplacing = false;
  /** It is 0 if the text area contains the current page. */
  #assignmentTimer = 0;

  /**
   * @param {Format} format
   * @param {(edit: Edit) => void} onEdit
   */
  constructor(format, onEdit) {
    const { textArea } = this;
    this.#onEdit = onEdit;
    this.view = new CodeView(
      format,
      textArea,
      () => this.#text,
      () => this.view.isColored || this.#assignPendingPage(),
    );
    this.pager.append(
      this.#pageRange,
      this.#createPagerButton("Previous", () => this.#text.firstLineIndex - 1),
      this.#createPagerButton("Next", () => this.#text.firstLineIndex + PAGE_LINE_COUNT),
    );
    for (const type of ["focus", "pointerenter", "wheel"]) {
      textArea.addEventListener(type, () => this.#assignPendingPage(), { passive: true });
    }
    textArea.addEventListener("beforeinput", () => (this.#isReplacing = this.#isAllSelected()));
    textArea.addEventListener("input", (event) => this.#handleInput(event));
    textArea.addEventListener("paste", (event) => this.#handlePaste(event));
    textArea.addEventListener("copy", (event) => this.#handleCopy(event));
    textArea.addEventListener("cut", (event) => this.#handleCopy(event));
  }

  get text() {
    return this.#text.text;
  }

  /** @param {string} text */
  replaceText(text) {
    const oldLineCount = this.#text.lines.length;
    this.#text.text = text;
    this.#replacedText = null;
    this.#render();
    const { length: lineCount } = this.#text.lines;
    // The text area determines how far the view can scroll, so it needs the right number of lines.
    const canWait = lineCount > MAX_IMMEDIATE_LINE_COUNT && lineCount === oldLineCount && this.view.isColored;
    if (canWait && !this.textArea.matches(":focus")) {
      clearTimeout(this.#assignmentTimer);
      this.#assignmentTimer = setTimeout(() => this.#assignPage(), ASSIGNMENT_DELAY_MILLISECONDS);
    } else {
      this.#assignPage();
    }
  }

  /**
   * Moves the caret, and scrolls to it.
   * @param {number} line It starts at 1.
   * @param {number} column It starts at 1 and counts code points, where a text area counts UTF-16 code units.
   */
  moveCaret(line, column) {
    const { firstLineIndex, lines: oldLines } = this.#text;
    if (line <= firstLineIndex || line > firstLineIndex + oldLines.length) this.#text.turnTo(line - 1);
    this.#assignPage();
    const { lines } = this.#text;
    const lineIndex = line - 1 - this.#text.firstLineIndex;
    const lineOffset = lines.slice(0, lineIndex).reduce((sum, text) => sum + text.length + 1, 0);
    const offset =
      lineOffset +
      Array.from(lines[lineIndex] ?? "")
        .slice(0, column - 1)
        .join("").length;
    this.textArea.setSelectionRange(offset, offset);
    this.textArea.scrollLeft = 0;
    this.view.scrollToLine(lineIndex);
    this.#render();
  }

  /**
   * @param {string} label
   * @param {() => number} getLineIndex Returns a line of the page to move to.
   */
  #createPagerButton(label, getLineIndex) {
    const button = createElement(
      "button",
      { type: "button", className: "link", ariaLabel: `${label} page` },
      label,
    );
    button.addEventListener("click", () => {
      this.#text.turnTo(getLineIndex());
      this.moveCaret(this.#text.firstLineIndex + 1, 1);
    });
    return button;
  }

  /** Selecting a whole page stands for selecting the whole text. */
  #isAllSelected() {
    return this.textArea.selectionStart === 0 && this.textArea.selectionEnd === this.textArea.textLength;
  }

  /** @param {Event} event */
  #handleInput(event) {
    const inputType = event instanceof InputEvent ? event.inputType : "";
    const { value } = this.textArea;
    const isReplacement = this.#isReplacing && !inputType.startsWith("history");
    if (isReplacement && this.#text.hasSeveralPages) {
      this.#replacedText = this.#text;
      this.#text = new PagedText();
    } else if (inputType.startsWith("history") && value === this.#replacedText?.pageText) {
      [this.#text, this.#replacedText] = [this.#replacedText, this.#text];
    }
    this.#text.pageText = value;
    this.#onEdit({ isReplacement, isPaste: inputType === "insertFromPaste" });
    this.#render();
  }

  /**
   * Keeps a text of several pages out of the text area.
   * @param {ClipboardEvent} event
   */
  #handlePaste(event) {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!this.#isAllSelected() || text.split("\n", PAGE_LINE_COUNT + 1).length <= PAGE_LINE_COUNT) return;
    event.preventDefault();
    this.replaceText(text);
    this.moveCaret(1, 1);
    this.#onEdit({ isReplacement: true, isPaste: true });
  }

  /** @param {ClipboardEvent} event */
  #handleCopy(event) {
    if (!this.#text.hasSeveralPages || !this.#isAllSelected()) return;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", this.text);
    if (event.type === "cut") {
      this.replaceText("");
      this.#onEdit({ isReplacement: true, isPaste: false });
    }
  }

  #assignPendingPage() {
    if (this.#assignmentTimer !== 0) this.#assignPage();
  }

  #assignPage() {
    clearTimeout(this.#assignmentTimer);
    this.#assignmentTimer = 0;
    const { pageText } = this.#text;
    // An assignment discards the undo history.
    if (this.textArea.value !== pageText) this.textArea.value = pageText;
  }

  #render() {
    const { firstLineIndex, lines, lineCount, hasSeveralPages } = this.#text;
    this.pager.hidden = !hasSeveralPages;
    const range = `Lines ${formatNumber(firstLineIndex + 1)} to ${formatNumber(firstLineIndex + lines.length)}`;
    updateText(this.#pageRange, hasSeveralPages ? `${range} of ${formatNumber(lineCount)}` : "");
    this.view.render();
  }
}
