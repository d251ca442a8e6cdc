// Spells numbers as flame_format_duration() and flame_caption_for_share() do. A test compares them.

/* exported formatCount, formatDuration, formatShare */

/**
 * As "%.*g" in C, where an exact half goes to the even digit. In JavaScript it goes up.
 * @param {number} value
 * @param {number} digits
 */
function roundToDigits(value, digits) {
  const exact = value.toExponential(60).replace(".", "");
  const isHalfAboveEven = /^[02468]50*e/.test(exact.slice(digits - 1));

  return Number((isHalfAboveEven ? value * (1 - 1e-9) : value).toPrecision(digits));
}

/** @param {number} nanoseconds */
function formatDuration(nanoseconds) {
  const units = ["ns", "µs", "ms", "s"];
  let value = nanoseconds;
  let unit = 0;

  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
  return `${roundToDigits(value, Math.max(String(Math.trunc(value)).length, 3))} ${units[unit]}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
function formatShare(part, whole) {
  const percent = (100 * part) / Math.max(whole, 1);

  if (percent > 0 && percent < 0.1) return "under 0.1%";
  return `${roundToDigits(percent, percent < 1 ? 1 : 3)}%`;
}

/**
 * "1,204 calls"
 * @param {number} count
 * @param {string} singular
 * @param {string} plural
 */
function formatCount(count, singular, plural = `${singular}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? singular : plural}`;
}
