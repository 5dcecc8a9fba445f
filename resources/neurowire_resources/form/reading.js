// One number or date, as a person types it. `rules` holds the patterns and the messages of reading.py.

class Unreadable extends Error {}

function tidied(typed) {
  const plain = typed.normalize("NFKC").replace(/[−–]/g, "-").replace(/’/g, "'");
  return plain.toLowerCase().trim().split(/\s+/).join(" ");
}

/** The groups of the named pattern, with "" for any that took no part. Null if it does not match. */
function groupsIn(text, pattern, rules) {
  const found = new RegExp(rules.patterns[pattern]).exec(text);
  return found && found.slice(1).map((group) => group || "");
}

function withoutLimit(text, rules) {
  for (const [sign, pattern] of [["<", "below"], [">", "above"]]) {
    const groups = groupsIn(text, pattern, rules);
    if (groups) return { rest: groups.join(""), sign };
  }
  return { rest: text, sign: "" };
}

function isOutside(value, [lowest, highest]) {
  return value < lowest || value > highest;
}

/** In the field's own unit. `units` maps each spelling to the factor and the offset that convert it. */
function readAmount(text, units, plausible, rules) {
  const groups = groupsIn(text, "amount", rules);
  if (!groups || (groups[0] && groups[2])) throw new Unreadable(rules.messages.number);
  const [sign, before, innerSign, digits, after] = groups;
  const readings = readingsOf(digits, rules);
  const unit = (before + after).replace(/ /g, "");
  if (unit && !units.has(unit)) {
    throw new Unreadable(after && !before ? filled(rules.messages.unit, unit) : rules.messages.number);
  }
  const [factor, offset] = unit ? units.get(unit) : [1, 0];
  const direction = [sign, innerSign].includes("-") ? -1 : 1;
  let values = readings.map((reading) => direction * Number(reading) * factor + offset);
  if (values.length > 1) {
    values = values.filter((value) => !isOutside(value, plausible));
    if (values.length !== 1) throw new Unreadable(filled(rules.messages.either, ...readings));
  }
  if (Math.abs(values[0]) > rules.largest) throw new Unreadable(rules.messages.number);
  return { value: values[0], isConverted: factor !== 1 || offset !== 0 };
}

/** With a decimal point and no other mark. There are two for such as 1,234. */
function readingsOf(digits, rules) {
  if (groupsIn(digits, "either", rules)) return [digits.replace(",", ""), digits.replace(",", ".")];
  if (groupsIn(digits, "plain", rules)) return [digits.replace(",", ".")];
  const grouped = groupsIn(digits, "grouped", rules);
  if (!grouped) throw new Unreadable(rules.messages.number);
  const [whole, mark, fraction] = grouped;
  return [`${whole.split(mark).join("")}.${fraction}`];
}

/** In days since 1970. It `wasInDoubt` if it took `dayFirst` to tell the day from the month. */
function readDate(text, dayFirst, rules) {
  const groups = groupsIn(text, "date", rules);
  if (!groups) throw new Unreadable(rules.messages.date);
  const [first, middle, last, ...time] = groups;
  const orders = [[first, middle, last], [last, middle, first], [last, first, middle]];
  const readings = orders.map((order) => daysOf(order, time.map(Number), rules));
  const days = [...new Set(readings.filter((reading) => reading !== null))];
  if (!days.length) throw new Unreadable(rules.messages.date);
  if (days.length === 1) return { value: days[0], wasInDoubt: false };
  if (dayFirst === null) throw new Unreadable(filled(rules.messages.either, ...days.map((one) => dateText(one))));
  return { value: days[dayFirst ? 0 : 1], wasInDoubt: true };
}

/** Null unless it is in the calendar. The month may be the start of its name. */
function daysOf([yearText, monthText, dayText], [hour, minute, second], rules) {
  const named = new Map(rules.months).get(monthText);
  const [year, month, day] = [yearText, named || monthText, dayText].map(Number);
  const moment = new Date(Date.UTC(2000, 0, 1, hour, minute, second));
  moment.setUTCFullYear(year, month - 1, day);
  const isInTheCalendar = year > 0 && moment.getUTCMonth() === month - 1 && moment.getUTCDate() === day;
  const isOnTheClock = hour < 24 && minute < 60 && second < 60;
  return yearText.length === 4 && isInTheCalendar && isOnTheClock ? moment.getTime() / DAY : null;
}
