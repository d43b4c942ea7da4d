// The progress of the input, its errors and its totals.

import { createFigure } from "../components.js";
import { createElement, findElement, getElement } from "../dom.js";
import { formatBytes, formatCount, formatNumber, formatShare, pluralize } from "../format.js";

/** @import { Overview, Progress, Totals } from "../types.d.ts" */

/** @param {Progress} progress */
export function renderProgress({
  read_bytes: readBytes,
  total_bytes: totalBytes,
  item_count: itemCount,
  is_advising: isAdvising,
}) {
  const bar = findElement("#progress-bar", HTMLProgressElement);
  if (totalBytes && !isAdvising) {
    bar.value = readBytes / totalBytes;
  } else {
    bar.removeAttribute("value");
  }
  getElement("progress-title").textContent = isAdvising ? "Measuring the savings" : "Reading the input";
  const total = totalBytes === null ? "" : ` of ${formatBytes(totalBytes)}`;
  const items = itemCount > 0 ? ` · ${formatCount(itemCount, "item")}` : "";
  getElement("progress-text").textContent = `${formatBytes(readBytes)}${total} read${items}`;
}

/** @param {Overview} overview */
export function renderNotices({ rejected_count: rejectedCount, errors, warnings }) {
  /** @type {HTMLElement[]} */
  const notices = warnings.map((warning) =>
    createElement("p", { className: "notice is-warning" }, `Warning: ${warning}`),
  );
  if (errors.length > 0) {
    const summary =
      rejectedCount > 0
        ? `The figures exclude ${formatCount(rejectedCount, "invalid item")}. Run dynojson check to list every error.`
        : "The figures exclude a part of the input that cannot be read.";
    const list = createElement("ul", {}, ...errors.map((error) => createElement("li", {}, error)));
    notices.unshift(
      createElement(
        "details",
        { className: "notice is-error", open: errors.length <= 3 },
        createElement("summary", {}, summary),
        list,
      ),
    );
  }
  getElement("table-notices").replaceChildren(...notices);
}

/** @param {Totals} totals */
export function renderTotals(totals) {
  const { item_count: itemCount, oversized_count: oversizedCount, bytes, p50 } = totals;
  getElement("table-summary").replaceChildren(
    createFigure({
      label: "Items",
      value: formatNumber(itemCount),
      isAlarming: oversizedCount > 0,
      detail:
        oversizedCount > 0
          ? `${formatNumber(oversizedCount)} over the limit of 400 KB`
          : `From ${formatNumber(totals.min)} to ${formatCount(totals.max, "byte")}`,
    }),
    createFigure({
      label: "Total size",
      value: formatBytes(bytes),
      detail: `Names take ${formatShare(totals.name_bytes, bytes)} of ${formatCount(bytes, "byte")}`,
    }),
    createFigure({
      label: "Median item",
      value: formatNumber(p50),
      unit: pluralize(p50, "byte"),
      detail: `p90 ${formatNumber(totals.p90)} · p99 ${formatNumber(totals.p99)}`,
    }),
    createFigure({
      label: "Write units",
      value: formatNumber(totals.write_units),

      detail: `And ${formatCount(totals.read_units, "read unit")}, for each item once`,
    }),
  );
}
