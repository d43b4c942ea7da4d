// The size of the item, its capacity units, and its distance to the next unit.

import { createFigure } from "../components.js";
import { getElement, toCssPercent } from "../dom.js";
import { updateChildren } from "../patch.js";
import { formatCount, formatNumber, formatShare, pluralize } from "../format.js";

/** @import { ItemSize, Units } from "../types.d.ts" */

/** @param {ItemSize} size */
export function renderSummary(size) {
  const { bytes, name_bytes: nameBytes, excess_bytes: excessBytes, write, read } = size;
  const nameDetail = `Names take ${formatCount(nameBytes, "byte")} (${formatShare(nameBytes, bytes)})`;
  const limitDetail = `${formatCount(excessBytes, "byte")} over the limit of 400 KB, so DynamoDB rejects it`;
  const figures = [
    {
      label: "Item size",
      value: formatNumber(bytes),
      unit: pluralize(bytes, "byte"),
      isAlarming: excessBytes > 0,
      barWidths: {
        "is-name": toCssPercent(nameBytes, bytes),
        "is-value": toCssPercent(bytes - nameBytes, bytes),
      },
      detail: excessBytes > 0 ? limitDetail : nameDetail,
    },
    describeUnits("Write", write, `${formatNumber(write.transaction_units)} in a transaction`),
    describeUnits(
      "Read",
      read,
      `${formatNumber(size.strong_read_units)} strongly consistent, ${formatNumber(read.transaction_units)} in a transaction`,
    ),
  ];
  updateChildren(getElement("item-summary"), figures, createFigure);
}

/**
 * @param {string} label
 * @param {Units} units
 * @param {string} otherModes
 */
function describeUnits(label, units, otherModes) {
  const { block_bytes: blockBytes, headroom_bytes: headroomBytes, surplus_bytes: surplusBytes } = units;
  const distances = [`${formatCount(headroomBytes, "byte")} left before the next unit`];
  if (surplusBytes !== null) distances.push(`${formatNumber(surplusBytes)} past the previous`);
  return {
    label,
    value: formatNumber(units.units),
    unit: `${pluralize(units.units, "unit")} · ${otherModes}`,
    barWidths: { "is-used": toCssPercent(blockBytes - headroomBytes, blockBytes) },
    detail: distances.join(", "),
  };
}
