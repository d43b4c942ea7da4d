// One form of the item: its text, with a note or an error below it.

import { createElement, findElement, getElement, updateText } from "../dom.js";
import { TextEditor } from "./text-editor.js";

/** @import { EditError, Format } from "../types.d.ts" */
/** @import { Edit } from "./text-editor.js" */

export class Pane {
  copyButton;
  #editor;
  #note;
  #error;

  /**
   * @param {Format} format
   * @param {(edit: Edit) => void} onEdit
   */
  constructor(format, onEdit) {
    this.copyButton = findElement(`#${format}-pane .copy-button`, HTMLElement);
    this.#editor = new TextEditor(format, onEdit);
    this.#note = createElement("p", { className: "card-footer", id: `${format}-note` });
    this.#error = createElement("div", { className: "pane-error", id: `${format}-error`, role: "status" });
    const { textArea, view, pager } = this.#editor;
    textArea.setAttribute("aria-labelledby", `${format}-title`);
    textArea.setAttribute("aria-describedby", `${format}-error ${format}-note`);
    getElement(`${format}-pane`).append(view.element, pager, this.#error, this.#note);
  }

  get text() {
    return this.#editor.text;
  }

  set text(text) {
    this.#editor.replaceText(text);
  }

  scrollToStart() {
    this.#editor.moveCaret(1, 1);
  }

  /** @param {{ text: string, isWarning: boolean }} note */
  showNote({ text, isWarning }) {
    updateText(this.#note, text);
    this.#note.classList.toggle("is-warning", isWarning);
  }

  /** @param {EditError | null} error */
  showError(error) {
    const { textArea, view } = this.#editor;
    if (!error && view.errorLine === 0) return;
    view.errorLine = error?.line ?? 0;
    view.render();
    textArea.ariaInvalid = String(error !== null);
    this.#note.hidden = error !== null;
    this.#error.replaceChildren(...(error ? this.#describeError(error) : []));
  }

  /** @param {EditError} error */
  #describeError({ message, path, line, column }) {
    const button = createElement(
      "button",
      { type: "button", className: "link" },
      `Line ${line}, column ${column}`,
    );
    button.addEventListener("click", () => {
      this.#editor.moveCaret(line, column);
      this.#editor.textArea.focus();
    });
    const location = createElement(
      "p",
      {},
      button,
      ...(path ? [" in ", createElement("code", {}, path)] : []),
    );
    return [location, createElement("p", {}, message)];
  }
}
