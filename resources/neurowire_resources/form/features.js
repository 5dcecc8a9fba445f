// How each column becomes inputs for the network, as in neurowire/data/features.py.

function clip(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** 0 if it is missing. Far from the centre it grows only as its logarithm, so that one wild value swamps nothing. */
function scaled(value, { centre, scale }, linear) {
  const distance = (value - centre) / scale || 0;
  const beyond = linear === null ? 0 : Math.abs(distance) - linear;
  return beyond > 0 ? Math.sign(distance) * (linear + Math.log1p(beyond)) : distance;
}

function dateInputs(feature, value, example, encoding) {
  const inputs = [scaled(clip(value, feature.low, feature.high), feature.spread, encoding.linear)];
  for (const cycle of feature.cycles) {
    const turn = 2 * Math.PI * ((value / encoding.cycles[cycle]) % 1);
    inputs.push(Math.sin(turn) || 0, Math.cos(turn) || 0);
  }
  if (feature.since !== null) inputs.push(scaled(value - example[feature.since], feature.gap, encoding.linear));
  return inputs;
}

const FEATURES = {
  number: (feature, value, example, encoding) => [scaled(value, feature.spread, encoding.linear)],
  date: dateInputs,
  category: (feature, value) => feature.values.map((name, place) => Number(place === value)),
  option: (feature, value) => [value],
  limit: (feature, value) => [value],
  text: (feature) => (feature.marks_missing ? [] : [0]), // its one input is the mark of a missing text
};

/** The arrays that the network reads, by name. `given` has each field's values. */
function encoded(form, given) {
  const example = [].concat(...given);
  const sources = new Map();
  const inputs = [];
  form.encoding.features.forEach((feature, place) => {
    const value = example[place];
    inputs.push(...FEATURES[feature.kind](feature, value, example, form.encoding));
    if (feature.marks_missing) inputs.push(Number(Number.isNaN(value)));
    if (feature.kind === "text") sources.set(feature.source, value.ids || []);
  });
  return sources.set(form.program.examples, Float32Array.from(inputs));
}
