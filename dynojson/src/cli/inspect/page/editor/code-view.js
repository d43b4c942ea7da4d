// Draws the visible lines of a transparent text area in color, with their numbers and the line of an error.

import { createElement } from "../dom.js";
import { updateChildren } from "../patch.js";
import { highlightText, MAX_HIGHLIGHTED_LENGTH } from "../highlight.js";

/** @import { Format } from "../types.d.ts" */
/** @import { PagedText } from "./paged-text.js" */

/** Equals `--code-line-height` in `code.css`. */
const LINE_HEIGHT = 20;

export class CodeView {
  element;
  /** The one-based line in the whole text, or 0. */
  errorLine = 0;
  /** It is `false` if the visible lines are too long to color. The text area then displays them itself. */
  isColored = true;
  #format;
  #textArea;
  #getText;
  #colorLayer = createElement("div", { className: "code-colors", ariaHidden: "true" });
  #lineNumbers = createElement("div", { className: "code-line-numbers", ariaHidden: "true" });
  #errorMarker = createElement("div", { className: "code-error-line", hidden: true });
  /** Reading these from the text area after each edit would force a layout. */
  #viewport = { top: 0, left: 0, height: 0 };

  /**
   * @param {Format} format
   * @param {HTMLTextAreaElement} textArea
   * @param {() => PagedText} getText
   * @param {() => void} onScroll
   */
  constructor(format, textArea, getText, onScroll) {
    this.#format = format;
    this.#textArea = textArea;
    this.#getText = getText;
    const text = createElement("div", { className: "code-text" }, this.#colorLayer, textArea);
    this.element = createElement("div", { className: "code" }, this.#errorMarker, this.#lineNumbers, text);
    const updateViewport = () => {
      this.#viewport = { top: textArea.scrollTop, left: textArea.scrollLeft, height: textArea.clientHeight };
      this.render();
      onScroll();
    };
    textArea.addEventListener("scroll", updateViewport);
    new ResizeObserver(updateViewport).observe(this.element);
  }

  /** @param {number} lineIndex The index within the page. */
  scrollToLine(lineIndex) {
    this.#textArea.scrollTop = lineIndex * LINE_HEIGHT - this.#viewport.height / 3;
  }

  render() {
    const { top, left, height } = this.#viewport;
    const text = this.#getText();
    const firstIndex = Math.max(0, Math.floor(top / LINE_HEIGHT) - 1);
    const lines = text.lines.slice(firstIndex, Math.ceil((top + height) / LINE_HEIGHT) + 1);
    const offset = firstIndex * LINE_HEIGHT - top;

    this.isColored = lines.join("").length <= MAX_HIGHLIGHTED_LENGTH;
    this.#textArea.classList.toggle("is-transparent", this.isColored);
    updateChildren(this.#colorLayer, this.isColored ? lines : [], (line) =>
      createElement("div", {}, ...highlightText(line, this.#format)),
    );
    this.#colorLayer.style.translate = `${-left}px ${offset}px`;

    const firstLine = text.firstLineIndex + firstIndex + 1;
    const numbers = lines.map((_, index) => ({
      line: firstLine + index,
      isError: firstLine + index === this.errorLine,
    }));
    updateChildren(this.#lineNumbers, numbers, ({ line, isError }) =>
      createElement("div", { className: isError ? "is-error" : "" }, String(line)),
    );
    this.#lineNumbers.style.translate = `0 ${offset}px`;
    this.#lineNumbers.style.width = `${Math.max(2, String(text.lineCount).length)}ch`;

    this.#errorMarker.hidden = !numbers.some(({ isError }) => isError);
    this.#errorMarker.style.translate = `0 ${(this.errorLine - firstLine) * LINE_HEIGHT + offset}px`;
  }
}
