// Each kind of field, as in exchange/form/fields/. A field's values are numbers, and NaN is missing.
// A text's one value is the text itself, with the ids of its terms.

const LONGEST_QUOTE = 20; // letters

function isMissing(values) {
  return Number.isNaN(values[0]);
}

function outsideItsRange(field, values) {
  return field.plausible.some((ends, place) => isOutside(values[place], ends)) ? field.unusual : "";
}

function signOf(field, values) {
  return field.signs.filter((sign, place) => values[place + 1]).join("");
}

// `read` gives the values, and any remark on how they were read. The others are for values that are not missing.
const FIELDS = {
  number: {
    read(field, typed, rules) {
      const withNumber = (value, sign) => [value, ...field.signs.map((own) => Number(own === sign))];
      const text = tidied(typed);
      const standIns = new Map(field.standIns);
      if (standIns.has(text)) return { values: withNumber(standIns.get(text)) };
      if (!text) return { values: withNumber(NaN) };
      const { rest, sign } = withoutLimit(text, rules);
      const { value, isConverted } = readAmount(rest, new Map(field.units), field.plausible[0], rules);
      if (field.missingCodes.includes(value)) return { values: withNumber(NaN), remark: rules.messages.code };
      const values = withNumber(value, sign);
      if (sign && !field.signs.includes(sign)) return { values, remark: rules.messages.limit };
      return { values, remark: isConverted ? filled(rules.messages.converted, amountText(value, field.unit)) : "" };
    },
    words: (field, values) => signOf(field, values) + amountText(values[0], field.unit),
    warning: outsideItsRange,
  },

  pair: {
    read(field, typed, rules) {
      const text = tidied(typed);
      if (!text) return { values: [NaN, NaN] };
      const halves = groupsIn(text, "pair", rules);
      if (!halves) throw new Unreadable(rules.messages.pair);
      const values = halves.map((half, side) => readAmount(half, new Map(), field.plausible[side], rules).value);
      const isCoded = values.some((value) => field.missingCodes.includes(value));
      return isCoded ? { values: [NaN, NaN], remark: rules.messages.code } : { values };
    },
    words: (field, values) => values.map((value) => numberText(value)).join("/"),
    warning: outsideItsRange,
  },

  date: {
    read(field, typed, rules) {
      const text = tidied(typed);
      if (!text) return { values: [NaN] };
      const { value, wasInDoubt } = readDate(text, field.dayFirst, rules);
      return { values: [value], remark: wasInDoubt ? filled(rules.messages.converted, dateText(value)) : "" };
    },
    words: (field, values) => dateText(values[0]),
    warning: outsideItsRange,
  },

  choice: {
    read(field, chosen) {
      const blank = field.blank === null ? NaN : field.blank;
      return { values: [chosen === "" ? blank : Number(chosen)] };
    },
    words: (field, values) => field.entries[values[0]],
    warning: outsideItsRange,
  },

  ticks: {
    read: (field, areTicked) => ({ values: field.entries.map((entry, place) => Number(Boolean(areTicked[place]))) }),
    words(field, values) {
      const ticked = field.entries.filter((entry, place) => values[place]);
      return ticked.length === 1 ? ticked[0] : `${ticked.length} ticks`;
    },
    warning: () => "",
  },

  text: {
    read(field, typed) {
      const text = cutTo(field.room, typed);
      return { values: [text ? { text, ids: termIds(field, text) } : NaN] };
    },
    words: (field, [value]) => `“${shortened(value.text, LONGEST_QUOTE)}”`,
    warning(field, [value]) {
      if (byteCount(value.text) > field.fullAt) return field.tooLong;
      return value.ids.length ? "" : field.unknown;
    },
  },
};

function fieldWords(form, field, values) {
  return isMissing(values) ? form.words.missing : FIELDS[field.kind].words(field, values);
}

function fieldWarning(field, values) {
  const warning = isMissing(values) ? "" : FIELDS[field.kind].warning(field, values);
  return warning && `"${field.name}" ${warning}.`;
}

/** `given` has each field's values. */
function warningsAbout(form, given) {
  const said = form.fields.map((field, number) => fieldWarning(field, given[number])).filter(Boolean);
  const neverMissing = form.fields.filter((field, number) => isMissing(given[number]) && !field.mayBeMissing);
  if (neverMissing.length) said.push(filled(form.words.neverMissing, listed(neverMissing.map((field) => field.name))));
  return said.length ? [...said, form.words.doNotTrust] : [];
}

function typicalCase(form) {
  return form.fields.map((field) => field.typical.map((value) => (value === null ? NaN : value)));
}
