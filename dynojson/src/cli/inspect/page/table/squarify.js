// The squarified treemap layout of Bruls, Huizing and van Wijk.

/** @typedef {{ x: number, y: number, width: number, height: number }} Rectangle */

/**
 * Divides `bounds` into a rectangle for each of `values`, with proportional areas.
 * @param {number[]} values Positive, and in descending order.
 * @param {Rectangle} bounds
 */
export function squarify(values, bounds) {
  const scale = (bounds.width * bounds.height) / sum(values);
  const areas = values.map((value) => value * scale);
  /** @type {Rectangle[]} */
  const rectangles = [];
  const free = { ...bounds };
  while (areas.length > 0) {
    const side = Math.min(free.width, free.height);
    let count = 1;
    while (
      count < areas.length &&
      computeWorstRatio(areas.slice(0, count + 1), side) <= computeWorstRatio(areas.slice(0, count), side)
    ) {
      count += 1;
    }
    rectangles.push(...cutStrip(free, areas.splice(0, count)));
  }
  return rectangles;
}

/**
 * Removes a strip along the shorter side of `free`, and returns its division into `areas`.
 * @param {Rectangle} free
 * @param {number[]} areas
 */
function cutStrip(free, areas) {
  const isColumn = free.width >= free.height;
  const thickness = sum(areas) / (isColumn ? free.height : free.width);
  const { x, y } = free;
  let offset = 0;
  const rectangles = areas.map((area) => {
    const start = offset;
    const length = area / thickness;
    offset += length;
    return isColumn
      ? { x, y: y + start, width: thickness, height: length }
      : { x: x + start, y, width: length, height: thickness };
  });
  free[isColumn ? "x" : "y"] += thickness;
  free[isColumn ? "width" : "height"] -= thickness;
  return rectangles;
}

/**
 * Returns the largest aspect ratio in a strip of `areas` along a side of length `side`.
 * @param {number[]} areas
 * @param {number} side
 */
function computeWorstRatio(areas, side) {
  const squaredThickness = (sum(areas) / side) ** 2;
  return Math.max(Math.max(...areas) / squaredThickness, squaredThickness / Math.min(...areas));
}

/** @param {number[]} values */
function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}
