// The inferred Rust type.

import { createElement, getElement } from "../dom.js";
import { updateChildren } from "../patch.js";
import { highlightText } from "../highlight.js";

/** The browser skips the layout of a block of this many lines while it is out of view. */
const BLOCK_LINE_COUNT = 20;

/** The blocks after this many are not colored. */
const MAX_COLORED_BLOCK_COUNT = 10;

export class RustView {
  source = "";

  /** @param {string} source */
  show(source) {
    if (source === this.source) return;
    this.source = source;
    const blocks = Array.from(
      source.matchAll(new RegExp(`(?:[^\\n]*\\n){1,${BLOCK_LINE_COUNT}}`, "g")),
      ([text], index) => ({ text, isColored: index < MAX_COLORED_BLOCK_COUNT }),
    );
    updateChildren(getElement("rust-source"), blocks, ({ text, isColored }) =>
      createElement(
        "span",
        { className: "source-block" },
        ...(isColored ? highlightText(text, "rust") : [text]),
      ),
    );
  }
}
