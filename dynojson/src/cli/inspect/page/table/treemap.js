// The bytes of each attribute as nested rectangles. Selecting a map or a list of maps enlarges it.

import { createElement, createSpan, getElement } from "../dom.js";
import { formatBytes, formatCount, formatShare } from "../format.js";
import { squarify } from "./squarify.js";

/** @import { Tile } from "../types.d.ts" */
/** @import { Rectangle } from "./squarify.js" */

/** The number of `--hue-*` properties in `charts.css`. */
const HUE_COUNT = 8;

/** The space for a tile's label above its children, and around them, in pixels. */
const HEADER_HEIGHT = 26;
const INSET = 4;

export class Treemap {
  #element = getElement("treemap");
  /** @type {Tile[]} */
  #topLevelTiles = [];
  /** @type {Tile[]} The enlarged tile, after its ancestors. */
  #path = [];
  #totalBytes = 0;

  constructor() {
    new ResizeObserver(() => this.#render()).observe(this.#element);
    this.#element.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#enlarge(this.#path.slice(0, -1));
    });
  }

  /**
   * @param {Tile[]} tiles
   * @param {number} totalBytes
   */
  showTiles(tiles, totalBytes) {
    this.#topLevelTiles = tiles;
    this.#totalBytes = totalBytes;
    this.#path = [];
    this.#render();
  }

  /** @param {Tile[]} path */
  #enlarge(path) {
    this.#path = path;
    this.#render();
    this.#element.querySelector("button")?.focus();
  }

  #render() {
    const tiles = this.#path.at(-1)?.children ?? this.#topLevelTiles;
    const bounds = { x: 0, y: 0, width: this.#element.clientWidth, height: this.#element.clientHeight };
    if (bounds.width === 0) return;
    this.#element.replaceChildren(
      ...layOutTiles(tiles, bounds).map(([tile, rectangle], index) =>
        this.#createTile(tile, rectangle, index),
      ),
    );
    const breadcrumbs = ["Item", ...this.#path.map((tile) => tile.name)].map((name, depth) => {
      const button = createElement("button", { type: "button", className: "link" }, name);
      button.addEventListener("click", () => this.#enlarge(this.#path.slice(0, depth)));
      return button;
    });
    getElement("breadcrumbs").replaceChildren(...(this.#path.length > 0 ? breadcrumbs : []));
    getElement("treemap-readout").textContent =
      "Each area includes the name. Select a nested attribute to enlarge it.";
  }

  /**
   * @param {Tile} tile
   * @param {Rectangle} rectangle
   * @param {number} index
   */
  #createTile(tile, rectangle, index) {
    const description = this.#describeTile(tile);
    const button = createElement("button", { type: "button", className: "tile", ariaLabel: description });
    button.style.setProperty("--hue", `var(--hue-${index % HUE_COUNT})`);
    this.#fillTile(button, tile, rectangle);
    const inner = {
      x: INSET,
      y: HEADER_HEIGHT,
      width: rectangle.width - 2 * INSET - 2,
      height: rectangle.height - HEADER_HEIGHT - INSET - 2,
    };
    if (tile.children.length > 0) {
      button.classList.add("has-children");
      button.addEventListener("click", () => this.#enlarge([...this.#path, tile]));
    }
    if (tile.children.length > 0 && inner.width > 40 && inner.height > 24) {
      button.classList.add("shows-children");
      for (const [child, childRectangle] of layOutTiles(tile.children, inner)) {
        button.append(
          this.#fillTile(
            createElement("span", { className: "tile is-nested", title: this.#describeTile(child) }),
            child,
            childRectangle,
          ),
        );
      }
    }
    for (const type of ["pointerenter", "focus"]) {
      button.addEventListener(type, () => (getElement("treemap-readout").textContent = description));
    }
    return button;
  }

  /**
   * @param {HTMLElement} element
   * @param {Tile} tile
   * @param {Rectangle} rectangle
   */
  #fillTile(element, tile, { x, y, width, height }) {
    Object.assign(element.style, {
      left: `${x}px`,
      top: `${y}px`,
      width: `${width}px`,
      height: `${height}px`,
    });
    if (width > 36 && height > 24) {
      const label = createSpan("tile-label", createSpan("tile-name", tile.name));
      if (height > 44 && width > 52)
        label.append(createSpan("tile-share", formatShare(tile.bytes, this.#totalBytes)));
      element.append(label);
    }
    return element;
  }

  /** @param {Tile} tile */
  #describeTile({ name, bytes, name_bytes: nameBytes, count }) {
    const share = formatShare(bytes, this.#totalBytes);
    return `${name}: ${formatBytes(bytes)} (${share}) in ${formatCount(count, "value")}, of which the name takes ${formatBytes(nameBytes)}`;
  }
}

/**
 * @param {Tile[]} tiles
 * @param {Rectangle} bounds
 * @returns {[Tile, Rectangle][]}
 */
function layOutTiles(tiles, bounds) {
  const rectangles = squarify(
    tiles.map((tile) => tile.bytes),
    bounds,
  );
  return tiles.map((tile, index) => [tile, rectangles[index] ?? bounds]);
}
