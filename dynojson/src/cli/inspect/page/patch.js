// Updates elements in place, which saves the browser most of the layout and painting after an edit.

/** @type {WeakMap<Node, string>} */
const keysByNode = new WeakMap();

/**
 * Updates `parent` to contain one child for each of `models`. A child is skipped if the JSON of its model is unchanged.
 * Old elements are reused, so the elements from `createChild` must have no event listeners.
 * @template Model
 * @param {Element} parent
 * @param {Model[]} models
 * @param {(model: Model) => Element} createChild
 */
export function updateChildren(parent, models, createChild) {
  const oldChildren = [...parent.children];
  for (const [index, model] of models.entries()) {
    const key = JSON.stringify(model);
    const oldChild = oldChildren[index];
    if (oldChild && keysByNode.get(oldChild) === key) continue;
    const child = createChild(model);
    keysByNode.set(oldChild ? patchNode(oldChild, child) : parent.appendChild(child), key);
  }
  for (const oldChild of oldChildren.slice(models.length)) oldChild.remove();
}

/**
 * Makes `node` equal to `target`, or else replaces it with `target`. Returns the one in the document.
 * @param {ChildNode} node
 * @param {ChildNode} target
 */
function patchNode(node, target) {
  if (node instanceof Text && target instanceof Text) {
    if (node.data !== target.data) node.data = target.data;
    return node;
  }
  if (!(node instanceof HTMLElement && target instanceof HTMLElement) || !haveSameShape(node, target)) {
    node.replaceWith(target);
    return target;
  }
  for (const { name, value } of target.attributes) {
    if (node.getAttribute(name) === value) continue;
    // The content security policy allows a style only through this property.
    if (name === "style") {
      node.style.cssText = value;
    } else {
      node.setAttribute(name, value);
    }
  }
  const targetChildren = [...target.childNodes];
  for (const [index, child] of [...node.childNodes].entries())
    patchNode(child, targetChildren[index] ?? child);
  return node;
}

/**
 * @param {Element} left
 * @param {Element} right
 */
function haveSameShape(left, right) {
  return (
    left.tagName === right.tagName &&
    left.childNodes.length === right.childNodes.length &&
    left.getAttributeNames().every((name) => right.hasAttribute(name))
  );
}
