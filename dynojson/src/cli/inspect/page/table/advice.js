// The advisor's ranked options, and the bill with and without the recommended ones.

import { callServer, Refresher } from "../api.js";
import { createTable, enableCopying } from "../components.js";
import { createElement, createSpan, getElement } from "../dom.js";
import { formatCount, formatDollars, formatNumber, formatShare } from "../format.js";
import { highlightText } from "../highlight.js";
import { TrafficForm } from "./traffic.js";

/** @import { AdviceView, MonthlyCost, Totals, Traffic } from "../types.d.ts" */

export class AdvicePanel {
  #form;
  /** @type {Totals | undefined} */
  #totals;
  #refresher = new Refresher(
    () => callServer("table/advice", this.#form.traffic),
    (advice) => advice && this.#totals && renderAdvice(advice, this.#totals),
  );

  /** @param {Traffic} traffic */
  constructor(traffic) {
    this.#form = new TrafficForm(traffic, () => {
      this.#refresher.refresh();
    });
    enableCopying(getElement("copy-advice-button"), () => getElement("advice-code").textContent);
  }

  /** @param {Totals} totals The totals of the whole input. */
  load(totals) {
    this.#totals = totals;
    this.#form.setDefaultItemCount(totals.item_count);
    return this.#refresher.refresh();
  }
}

/**
 * @param {AdviceView} advice
 * @param {Totals} totals
 */
function renderAdvice(advice, totals) {
  getElement("costs").replaceChildren(
    createElement("p", { className: "outcome" }, ...describeOutcome(advice)),
    createCostTable(advice),
  );
  getElement("options").hidden = advice.options.length === 0;
  getElement("options").replaceChildren(createOptionTable(advice, totals.bytes));

  const notes = [
    `At ${advice.prices}. Each option is priced alone, and the recommended ones share one backfill.`,
  ];
  if (advice.sampled_items < totals.item_count)
    notes.push(`They were measured on a random sample of ${formatCount(advice.sampled_items, "item")}.`);
  if (advice.unlisted_option_count > 0)
    notes.push(
      `Run dynojson size --json to list ${formatCount(advice.unlisted_option_count, "more option")}.`,
    );
  if (!advice.has_primary_key)
    notes.push("A table's keys cannot change, so name them with --partition-key, --sort-key and --index.");
  getElement("advice-notes").textContent = notes.join(" ");

  getElement("advice-code-card").hidden = advice.code === "";
  getElement("advice-code").replaceChildren(...highlightText(advice.code, "rust"));
}

/** @param {AdviceView} advice */
function describeOutcome(advice) {
  if (advice.code === "") return ["No option would save enough bytes to be worth a backfill."];
  const months = advice.payback_months;
  let payback = "never pays back";
  if (months !== null)
    payback = months < 1 ? "pays back within a month" : `pays back in ${months.toFixed(1)} months`;
  return [
    "The recommended options save ",
    createElement(
      "strong",
      { className: "is-better" },
      `${formatDollars(advice.monthly_dollars_saved)} a month`,
    ),
    `. Their backfill costs ${formatDollars(advice.backfill_dollars)} once, and ${payback}.`,
  ];
}

/** @param {AdviceView} advice */
function createCostTable(advice) {
  /** @type {(cost: MonthlyCost) => string[]} */
  const formatCost = ({ writes, reads, storage, total }) =>
    [writes, reads, storage, total].map(formatDollars);
  const { average_item_now: now, average_item_after: after } = advice;
  return createTable(
    ["Per month", "Writes", "Reads", "Storage", "Total", "Average bytes"],
    [
      ["Now", ...formatCost(advice.monthly_dollars_now), formatNumber(Math.round(now.bytes))],
      ["Recommended", ...formatCost(advice.monthly_dollars_after), formatNumber(Math.round(after.bytes))],
    ],
  );
}

/**
 * @param {AdviceView} advice
 * @param {number} totalBytes
 */
function createOptionTable({ options, option_labels: labels }, totalBytes) {
  const rows = options.map((option, index) => [
    createSpan(
      "option-path",
      ...(option.entity === null ? [] : [createSpan("badge", option.entity), " "]),
      createElement("code", {}, option.path),
    ),
    createSpan(
      "option-label",
      labels[index] ?? "",
      ...(option.is_recommended ? [" ", createSpan("badge is-better", "recommended")] : []),
    ),
    createSpan("hint", option.gives_up),
    formatShare(option.saved_bytes, totalBytes),
    formatDollars(option.monthly_dollars_saved),
    formatDollars(option.backfill_dollars),
    createSpan(
      option.first_year_dollars_saved > 0 ? "is-better" : "hint",
      formatDollars(option.first_year_dollars_saved),
    ),
  ]);
  return createTable(
    ["Attribute", "Option", "Gives up", "Bytes saved", "Per month", "Backfill", "First year"],
    rows,
    3,
  );
}
