// Builds and finds elements. Strings always become text nodes, so data is never parsed as markup.

/** @typedef {Node | string} Content */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Content[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} className
 * @param {Content[]} children
 */
export function createSpan(className, ...children) {
  return createElement("span", { className }, ...children);
}

/**
 * Returns the element that `index.html` declares with `id`.
 * @param {string} id
 */
export function getElement(id) {
  return findElement(`#${id}`, HTMLElement);
}

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function findElement(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new TypeError(`${selector} is not an ${type.name}`);
  return element;
}

/**
 * Returns `part / total` as a CSS percentage. It is rounded, so that a small change needs no update.
 * @param {number} part
 * @param {number} total
 */
export function toCssPercent(part, total) {
  return `${total > 0 ? Math.round((200 * part) / total) / 2 : 0}%`;
}

/**
 * Sets the text of `element`, unless it is unchanged.
 * @param {Element} element
 * @param {string} text
 */
export function updateText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
