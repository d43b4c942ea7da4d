// Colors JSON and Rust source. It only splits text into spans, and accepts any text.

import { createSpan } from "./dom.js";

/** @import { Content } from "./dom.js" */

// The name of each group is the suffix of its class.
const JSON_TOKENS =
  /(?<name>"(?:[^"\\\n]|\\.)*"(?=\s*:))|(?<string>"(?:[^"\\\n]|\\.)*"?)|(?<number>-?\d[\d.eE+-]*)|(?<keyword>true|false|null)/g;
const DYNAMODB_TOKENS = new RegExp(
  `(?<tag>(?<=\\{\\s?)"(?:[SNB]S?|BOOL|NULL|M|L)"(?=:))|${JSON_TOKENS.source}`,
  "g",
);
const RUST_TOKENS =
  /(?<comment>\/\/.*)|(?<string>"(?:[^"\\\n]|\\.)*")|(?<tag>#\[\w+)|(?<keyword>\b(?:use|pub|struct)\b)|(?<number>\b(?:[A-Z]\w*|i64|u8|bool)\b)/g;

const PATTERNS = { plain: JSON_TOKENS, dynamodb: DYNAMODB_TOKENS, rust: RUST_TOKENS };

/** Longer text is not colored, because its spans would delay each edit. */
export const MAX_HIGHLIGHTED_LENGTH = 12_000;

/**
 * @param {string} text
 * @param {keyof typeof PATTERNS} language
 * @returns {Content[]}
 */
export function highlightText(text, language) {
  if (text.length > MAX_HIGHLIGHTED_LENGTH) return [text];
  /** @type {Content[]} */
  const contents = [];
  let offset = 0;
  for (const { 0: token, index, groups = {} } of text.matchAll(PATTERNS[language])) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    contents.push(text.slice(offset, index), createSpan(`token-${kind}`, token));
    offset = index + token.length;
  }
  contents.push(text.slice(offset));
  return contents;
}
