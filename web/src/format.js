// Figures and names as people read them.

const groupedNumber = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const smallNumber = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** @param {number} value */
export function formatCount(value) {
  return (Math.abs(value) < 1 ? smallNumber : groupedNumber).format(value);
}

/** @param {number} share */
export function formatShare(share) {
  if (!Number.isFinite(share)) return "";
  const percent = 100 * share;
  if (percent > 0 && percent < 0.005) return "<0.01%";
  return `${percent.toFixed(percent !== 0 && Math.abs(percent) < 0.995 ? 2 : 1)}%`;
}

/** @param {number} value */
function threeDigits(value) {
  const size = Math.abs(value);
  return size >= 99.95 ? formatCount(Math.round(value)) : value.toFixed(size >= 9.995 ? 1 : 2);
}

/** @param {number} seconds */
function formatTime(seconds) {
  let step = 0;
  for (; step < 3 && Math.abs(seconds) < 0.9995; step++) seconds *= 1000;
  return `${threeDigits(seconds)} ${["s", "ms", "µs", "ns"][step]}`;
}

/** @param {number} bytes */
function formatBytes(bytes) {
  let step = 0;
  for (; step < 4 && Math.abs(bytes) >= 1024; step++) bytes /= 1024;
  return `${step ? threeDigits(bytes) : formatCount(bytes)} ${["B", "KiB", "MiB", "GiB", "TiB"][step]}`;
}

/**
 * Short, for a column: a time or a size with its unit, else a number.
 * @param {Page["unit"]} unit
 * @param {number} value
 */
export function formatAmount(unit, value) {
  if (value === 0) return "0";
  if (unit.seconds) return formatTime(value * unit.seconds);
  return unit.name === "bytes" ? formatBytes(value) : formatCount(value);
}

/**
 * Unrounded, in the source's own unit.
 * @param {Page["unit"]} unit
 * @param {number} value
 */
export function formatExact(unit, value) {
  return `${formatCount(value)} ${value === 1 ? unit.name.replace(/^(sample|byte|tick|cycle)s$/, "$1") : unit.name}`;
}

/**
 * With its unit, for a sentence.
 * @param {Page["unit"]} unit
 * @param {number} value
 */
export function formatWithUnit(unit, value) {
  return unit.seconds || unit.name === "bytes" ? formatAmount(unit, value) : formatExact(unit, value);
}

/**
 * @param {number} value
 * @param {string} magnitude
 */
function withSign(value, magnitude) {
  return (value > 0 ? "+" : value < 0 ? "−" : "") + magnitude;
}

/**
 * @param {Page["unit"]} unit
 * @param {Column["kind"]} kind
 * @param {Value} value
 */
export function formatValue(unit, kind, value) {
  if (typeof value !== "number") return value ?? "";
  if (kind === "amount") return formatAmount(unit, value);
  if (kind === "change") return withSign(value, formatAmount(unit, Math.abs(value)));
  if (kind === "share") return formatShare(value);
  if (kind === "share-change") return withSign(value, formatShare(Math.abs(value)));
  return kind === "count" ? formatCount(value) : String(value);
}

/** @param {string} name */
export function withoutTemplates(name) {
  let short = "";
  let depth = 0;
  for (const letter of name) {
    if (letter === ">" && depth) depth--;
    if (!depth) short += letter === "<" ? "<…" : letter;
    if (letter === "<") depth++;
  }
  return depth || name.startsWith("<") ? name : short;
}

/**
 * Template arguments would push a function's own name out of a list.
 * @param {string} name
 * @param {number} room in letters
 */
export function listedName(name, room) {
  return name.length > room ? withoutTemplates(name) : name;
}
