// Flattens the attribute tree into the rows that are currently expanded.

/** @import { AttributeNode } from "../types.d.ts" */

/**
 * @typedef {object} Row
 * @property {AttributeNode} node
 * @property {Row | null} parent
 * @property {string} id It identifies the same attribute after an edit.
 * @property {number} level It is 1 for a top-level attribute.
 * @property {number} siblingIndex
 * @property {number} siblingCount
 * @property {boolean} isExpanded
 */

/** A top-level map with at most this many attributes is expanded initially. */
const MAX_INITIALLY_EXPANDED_COUNT = 8;

/**
 * @param {AttributeNode[]} attributes
 * @param {Map<string, boolean>} expansions Whether a row is expanded, for each id that the user toggled.
 * @param {{ isSorted: boolean }} options
 */
export function listRows(attributes, expansions, { isSorted }) {
  /** @type {Row[]} */
  const rows = [];
  /** @type {(nodes: AttributeNode[], parent: Row | null) => void} */
  const addRows = (nodes, parent) => {
    const orderedNodes = isSorted ? nodes.toSorted((left, right) => right.bytes - left.bytes) : nodes;
    for (const [siblingIndex, node] of orderedNodes.entries()) {
      const id = `${parent?.id ?? ""}/${JSON.stringify(node.key)}`;
      const { children = [] } = node;
      const isSmallMap = !parent && node.tag === "M" && children.length <= MAX_INITIALLY_EXPANDED_COUNT;
      const isExpanded = children.length > 0 && (expansions.get(id) ?? isSmallMap);
      const row = {
        node,
        parent,
        id,
        level: (parent?.level ?? 0) + 1,
        siblingIndex,
        siblingCount: nodes.length,
        isExpanded,
      };
      rows.push(row);
      if (isExpanded) addRows(children, row);
    }
  };
  addRows(attributes, null);
  return rows;
}

/**
 * Returns the attribute names from the item down to `row`, without list indexes.
 * @param {Row} row
 * @returns {string[]}
 */
export function listNames({ node, parent }) {
  const names = parent ? listNames(parent) : [];
  return typeof node.key === "string" ? [...names, node.key] : names;
}
