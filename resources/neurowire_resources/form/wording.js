// Numbers and dates in words, as neurowire/wording.py writes them.

const DAY = 86400000; // milliseconds
const MONEY = ["$", "£", "€"];

/** Puts each value in place of the next {} in a sentence. */
function filled(sentence, ...values) {
  return sentence.replace(/\{\}/g, () => values.shift());
}

function withThousands(digits) {
  return digits.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

function numberText(number, unit = "", digits = 4) {
  if (MONEY.includes(unit)) {
    return (number <= -0.005 ? "−" : "") + unit + withThousands(Math.abs(number).toFixed(2));
  }
  const rounded = Number(number.toPrecision(Math.min(digits, 21)));
  const isExtreme = rounded !== 0 && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e10);
  const words = isExtreme ? Number(rounded.toPrecision(2)).toExponential() : withThousands(String(rounded));
  return `${words} ${unit}`.trim().replace(/-/g, "−");
}

/** It keeps every digit before the point. */
function amountText(number, unit) {
  return numberText(number, unit, Math.max(4, Math.abs(number).toFixed(0).length));
}

function percentText(share) {
  return `${(100 * share).toFixed(0)}%`;
}

/** Small risks get one more digit. */
function chanceText(chance) {
  return chance < 0.095 ? `${(100 * chance).toFixed(1)}%` : percentText(chance);
}

function dateText(days) {
  const minute = new Date(Math.round(days * 1440) * 60000).toISOString();
  return minute.slice(0, 16).replace("T", " ").replace(" 00:00", "");
}

function listed(names, most = 6) {
  const quoted = names.slice(0, most).map((name) => `"${name}"`);
  return quoted.join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

function shortened(text, most) {
  const letters = Array.from(text.trim().split(/\s+/).join(" "));
  return letters.length <= most ? letters.join("") : `${letters.slice(0, most - 1).join("")}…`;
}
