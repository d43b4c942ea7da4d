// The number of items by size, with the boundaries of the capacity units.

import { createElement, createSpan, getElement, toCssPercent } from "../dom.js";
import { formatBytes, formatCount, formatNumber, formatShare } from "../format.js";

/** @import { Bucket } from "../types.d.ts" */

/** The minimum distance between the labels of the axis, in pixels. */
const MIN_LABEL_DISTANCE = 48;

/** Beyond this many units, only the labeled boundaries have a line. */
const MAX_UNLABELED_BOUNDARY_UNITS = 8;

export class Histogram {
  #element = getElement("histogram");
  /** @type {Bucket[]} */
  #buckets = [];
  #itemCount = 0;
  #activeIndex = 0;

  constructor() {
    new ResizeObserver(() => this.#render()).observe(this.#element);
    this.#element.addEventListener("keydown", (event) => {
      /** @type {(bucket: Bucket, index: number) => boolean} */
      const isNext = (bucket, index) => bucket.item_count > 0 && index > this.#activeIndex;
      /** @type {(bucket: Bucket, index: number) => boolean} */
      const isPrevious = (bucket, index) => bucket.item_count > 0 && index < this.#activeIndex;
      if (event.key === "ArrowRight") this.#activateBucket(this.#buckets.findIndex(isNext));
      if (event.key === "ArrowLeft") this.#activateBucket(this.#buckets.findLastIndex(isPrevious));
    });
  }

  /**
   * @param {Bucket[]} buckets
   * @param {number} itemCount
   */
  showBuckets(buckets, itemCount) {
    this.#buckets = buckets;
    this.#itemCount = itemCount;
    const counts = buckets.map((bucket) => bucket.item_count);
    this.#activeIndex = counts.indexOf(Math.max(...counts));
    this.#render();
  }

  #render() {
    const buckets = this.#buckets;
    const maxCount = Math.max(...buckets.map((bucket) => bucket.item_count));
    const labeledIndexes = this.#selectLabeledIndexes();
    const columns = buckets.map((bucket, index) => {
      const column = createElement("div", { className: "histogram-column" });
      if (bucket.item_count > 0) {
        const bar = createElement("div", {
          className: "histogram-bar",
          role: "img",
          ariaLabel: this.#describeBucket(bucket),
        });
        bar.classList.toggle("is-multiple-units", bucket.write_units > 1);
        bar.style.height = toCssPercent(bucket.item_count, maxCount);
        column.append(bar);
      }
      const isLabeled = labeledIndexes.has(index);
      if (isLabeled) column.append(createSpan("histogram-size", formatBytes(bucket.max_bytes)));
      if (bucket.ends_write_unit && (isLabeled || bucket.write_units <= MAX_UNLABELED_BOUNDARY_UNITS)) {
        column.classList.add(bucket.ends_read_unit ? "ends-read-unit" : "ends-write-unit");
        const units = bucket.write_units === 1 ? "1 write unit" : formatNumber(bucket.write_units);
        if (isLabeled) column.append(createSpan("histogram-units", units));
      }
      column.addEventListener("pointerenter", () => this.#activateBucket(index));
      return column;
    });
    this.#element.replaceChildren(...columns);
    this.#activateBucket(this.#activeIndex);
  }

  /** Selects powers of two and then other unit boundaries, as far as their labels do not overlap. */
  #selectLabeledIndexes() {
    const minIndexDistance = (MIN_LABEL_DISTANCE * this.#buckets.length) / this.#element.clientWidth;
    const entries = [...this.#buckets.entries()];
    const powers = entries.filter(([, bucket]) => Number.isInteger(Math.log2(bucket.max_bytes)));
    const boundaries = entries.filter(
      ([, bucket]) => bucket.ends_write_unit && bucket.write_units <= MAX_UNLABELED_BOUNDARY_UNITS,
    );
    /** @type {number[]} */
    const indexes = [];
    for (const [index] of [...boundaries.slice(0, 1), ...powers, ...boundaries]) {
      if (indexes.every((other) => Math.abs(other - index) >= minIndexDistance)) indexes.push(index);
    }
    return new Set(indexes);
  }

  /** @param {number} index It is ignored if there is no such bucket. */
  #activateBucket(index) {
    const bucket = this.#buckets[index];
    if (!bucket) return;
    this.#element.children[this.#activeIndex]?.classList.remove("is-active");
    this.#element.children[index]?.classList.add("is-active");
    this.#activeIndex = index;
    getElement("histogram-readout").textContent = this.#describeBucket(bucket);
  }

  /** @param {Bucket} bucket */
  #describeBucket({
    min_bytes: minBytes,
    max_bytes: maxBytes,
    item_count: count,
    write_units: writeUnits,
    read_units: readUnits,
  }) {
    const range = `${formatNumber(minBytes)} to ${formatNumber(maxBytes)} bytes`;
    const units = `${formatCount(writeUnits, "write unit")} and ${formatCount(readUnits, "read unit")}`;
    return `${range}: ${formatCount(count, "item")} (${formatShare(count, this.#itemCount)}), each up to ${units}`;
  }
}
