// From the output neurons to what is said of one case, as in answers.py and pushes.py.

const LONGEST_STRETCH = 3; // of a range: its logarithm, and each input's part in it

function placeOfLargest(numbers) {
  return numbers.indexOf(Math.max(...numbers));
}

/** Along straight lines between the points, and flat beyond their ends. */
function interpolated(x, xs, ys) {
  const after = xs.findIndex((point) => point > x);
  if (after <= 0) return ys[after === 0 ? 0 : ys.length - 1];
  const share = (x - xs[after - 1]) / (xs[after] - xs[after - 1]);
  return ys[after - 1] + share * (ys[after] - ys[after - 1]);
}

function within(value, { lowest, highest }) {
  return clip(value, lowest === null ? -Infinity : lowest, highest === null ? Infinity : highest);
}

/** As in neurowire/model/ranges.py. */
function rangeAround(number, range, inputs) {
  const held = (value) => clip(value, -LONGEST_STRETCH, LONGEST_STRETCH);
  const stretch = Math.exp(held(sum(range.slopes.map((slope, place) => slope * held(inputs[place])))));
  const low = number - stretch * interpolated(number, range.at, range.below);
  const high = number + stretch * interpolated(number, range.at, range.above);
  return [Math.min(number, within(low, range)), Math.max(number, within(high, range))];
}

function chancesFrom(target, neurons) {
  if (neurons.length === 1) return [1 - clip(neurons[0], 0, 1), clip(neurons[0], 0, 1)];
  // Neurons that are not a softmax may all be negative. Shifting them keeps the strongest on top.
  const shift = Math.max(...neurons) <= 0 ? Math.min(...neurons) : 0;
  const strengths = neurons.map((neuron) => Math.max(neuron - shift, 1e-30));
  return strengths.map((strength) => strength / sum(strengths));
}

// `decode` gives the numbers that it says. `about` is the place of the one to explain.
const TARGETS = {
  numbers: {
    decode: (target, [neuron]) => [within(neuron * target.scale + target.centre, target)],
    valueWords: (target, value) => numberText(value, target.unit, 3),
    answer(target, [number], inputs) {
      const range = target.range && rangeAround(number, target.range, inputs);
      const note = range ? filled(target.note, ...range.map((end) => this.valueWords(target, end))) : target.note;
      return { headline: this.valueWords(target, number), note, range, about: 0 };
    },
  },

  classes: {
    decode: chancesFrom,
    valueWords: (target, value) => chanceText(value),
    answer(target, chances) {
      const about = placeOfLargest(chances);
      return { headline: target.classes[about], detail: `${percentText(chances[about])} sure`, chances, about };
    },
  },

  yesOrNo: {
    decode: chancesFrom,
    valueWords: (target, value) => chanceText(value),
    answer(target, chances) {
      const [positive, threshold] = target.cut;
      const overTheThreshold = chances[positive] > threshold ? positive : 1 - positive;
      const guess = target.classes[threshold === 0.5 ? placeOfLargest(chances) : overTheThreshold];
      const note = target.notes[target.classes.indexOf(guess)];
      return { headline: chanceText(chances[positive]), detail: target.detail, note, about: positive };
    },
  },

  event: {
    decode: (target, [neuron]) => [-Math.expm1(-Math.exp(neuron) * target.hazardByHorizon)],
    valueWords: (target, value) => chanceText(value),
    answer(target, [risk]) {
      const curve = target.hazards.map((hazard) => (1 - risk) ** (hazard / target.hazardByHorizon));
      return { headline: chanceText(risk), detail: target.detail, curve, about: 0 };
    },
  },
};

/** For each target, the numbers that it says. `given` has each field's values. */
function predict(form, given) {
  const neurons = run(form.program, encoded(form, given));
  return form.targets.map((target, place) => TARGETS[target.kind].decode(target, neurons[place]));
}

function answersTo(form, given) {
  const inputs = encoded(form, given).get(form.program.examples);
  return predict(form, given).map((said, place) => {
    const target = form.targets[place];
    return Object.assign({ said }, TARGETS[target.kind].answer(target, said, inputs));
  });
}

/** For each of the answers: its value for the typical case, and the push of each field that differs from that. */
function pushesOn(form, given, answers) {
  const typical = typicalCase(form);
  const differs = given.map((values, field) => values.some((x, place) => !Object.is(x + 0, typical[field][place])));
  const explained = (values) => predict(form, values).map((said, place) => said[answers[place].about]);
  const start = explained(typical);
  const totals = answers.map(() => given.map(() => 0));
  for (const order of form.orders) {
    const changing = typical.slice();
    let before = start;
    for (const field of order.filter((one) => differs[one])) {
      changing[field] = given[field];
      const after = explained(changing);
      after.forEach((value, place) => (totals[place][field] += value - before[place]));
      before = after;
    }
  }
  return totals.map((ofFields, place) => {
    const pushes = ofFields.map((total, field) => ({ field, size: total / form.orders.length }));
    const largestFirst = pushes.filter(({ field }) => differs[field]).sort((a, b) => Math.abs(b.size) - Math.abs(a.size));
    return { typical: start[place], pushes: largestFirst };
  });
}
