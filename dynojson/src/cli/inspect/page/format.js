// Formats the server's figures as text.

const NUMBER = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const ROUNDED_NUMBER = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });
const PERCENT = new Intl.NumberFormat("en-US", { style: "percent", minimumFractionDigits: 1 });
const DOLLARS = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  signDisplay: "negative",
});

/** @param {number} value */
export function formatNumber(value) {
  return NUMBER.format(value);
}

/**
 * @param {number} count
 * @param {string} noun The singular.
 */
export function formatCount(count, noun) {
  return `${formatNumber(count)} ${pluralize(count, noun)}`;
}

/**
 * @param {number} count
 * @param {string} noun The singular.
 */
export function pluralize(count, noun) {
  return count === 1 ? noun : `${noun}s`;
}

/**
 * Rounds `bytes` in the largest suitable unit. As in DynamoDB's documentation, a KB is 1,024 bytes.
 * @param {number} bytes
 */
export function formatBytes(bytes) {
  const units = ["B", "KB", "MB", "GB", "TB"];
  const index = Math.max(
    0,
    units.findLastIndex((_, exponent) => bytes >= 1024 ** exponent),
  );
  return `${ROUNDED_NUMBER.format(bytes / 1024 ** index)} ${units[index]}`;
}

/**
 * @param {number} part
 * @param {number} total
 */
export function formatShare(part, total) {
  return PERCENT.format(total > 0 ? part / total : 0);
}

/** @param {number} amount */
export function formatDollars(amount) {
  return amount > 0 && amount < 0.005 ? "<$0.01" : DOLLARS.format(amount);
}
