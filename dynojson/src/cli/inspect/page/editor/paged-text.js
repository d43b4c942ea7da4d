// A text of which one page is editable at a time. A text area takes time for each of its lines on every edit.

/** The lines on one page. A shorter text has only one page. */
export const PAGE_LINE_COUNT = 1500;

export class PagedText {
  /** @type {string[]} */
  #linesBefore = [];
  /** @type {string[]} */
  #linesAfter = [];
  /** The lines of the current page. Edits can change their number. */
  lines = [""];

  get text() {
    return [...this.#linesBefore, ...this.lines, ...this.#linesAfter].join("\n");
  }

  /** Stays on the current page, if `text` is long enough. */
  set text(text) {
    this.#split(text.split(/\r\n?|\n/), this.firstLineIndex);
  }

  get pageText() {
    return this.lines.join("\n");
  }

  set pageText(text) {
    this.lines = text.split("\n");
  }

  get firstLineIndex() {
    return this.#linesBefore.length;
  }

  get lineCount() {
    return this.#linesBefore.length + this.lines.length + this.#linesAfter.length;
  }

  get hasSeveralPages() {
    return this.lineCount > this.lines.length;
  }

  /**
   * Moves to the page that contains the line at `lineIndex`.
   * @param {number} lineIndex
   */
  turnTo(lineIndex) {
    this.#split([...this.#linesBefore, ...this.lines, ...this.#linesAfter], lineIndex);
  }

  /**
   * @param {string[]} lines
   * @param {number} lineIndex
   */
  #split(lines, lineIndex) {
    const clampedIndex = Math.max(0, Math.min(lineIndex, lines.length - 1));
    const start = clampedIndex - (clampedIndex % PAGE_LINE_COUNT);
    this.#linesBefore = lines.slice(0, start);
    this.lines = lines.slice(start, start + PAGE_LINE_COUNT);
    this.#linesAfter = lines.slice(start + PAGE_LINE_COUNT);
  }
}
