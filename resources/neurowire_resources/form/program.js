// Runs the steps that program.py lists. Each is one of the engine's primitives, on one row of numbers.

/** For JSON.parse: weights are written as the bytes of float32 numbers, in base 64. */
function withFloats(key, value) {
  if (!value || typeof value.floats !== "string") return value;
  const letters = atob(value.floats);
  const bytes = new Uint8Array(letters.length).map((zero, place) => letters.charCodeAt(place));
  return new Float32Array(bytes.buffer);
}

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

function sigmoid(x) {
  return 1 / (1 + Math.exp(-x));
}

/** The share of a standard normal distribution that lies below x: Abramowitz and Stegun's formula 26.2.17. */
function normalShare(x) {
  const t = 1 / (1 + 0.2316419 * Math.abs(x));
  const coefficients = [1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.31938153];
  const series = coefficients.reduce((total, coefficient) => (total + coefficient) * t, 0);
  const tail = (series * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI);
  return x > 0 ? 1 - tail : tail;
}

function logSoftmax(row) {
  const top = Math.max(...row);
  const logOfTotal = Math.log(sum(row.map((x) => Math.exp(x - top))));
  return row.map((x) => x - top - logOfTotal);
}

function ofEach(activation) {
  return (row, constants) => row.map((x) => activation(x, constants[0]));
}

const ACTIVATIONS = {
  relu: ofEach((x) => Math.max(x, 0)),
  relu6: ofEach((x) => clip(x, 0, 6)),
  leaky_relu: ofEach((x, leak) => (x > 0 ? x : leak * x)),
  sigmoid: ofEach(sigmoid),
  tanh: ofEach(Math.tanh),
  gelu: ofEach((x) => x * normalShare(x)),
  gelu_tanh: ofEach((x) => x * sigmoid(2 * Math.sqrt(2 / Math.PI) * (x + 0.044715 * x * x * x))),
  step: ofEach((x) => Number(x > 0)),
  not: ofEach((x) => 1 - x),
  softmax: (row) => logSoftmax(row).map(Math.exp),
  log_softmax: logSoftmax,
};

/** Adds x times one row of a matrix to the sums. */
function addRow(sums, x, matrix, row) {
  const start = row * sums.length;
  for (let neuron = 0; neuron < sums.length; neuron++) sums[neuron] += x * matrix[start + neuron];
}

const OPERATIONS = {
  source: (step, inputs, sources) => sources.get(step.name),
  activate: (step, [x]) => ACTIVATIONS[step.name](x, step.constants),
  add: (step, [a, b]) => a.map((x, place) => x + b[place]),
  slice: (step, [x]) => x.slice(step.start, step.stop),
  scaleAndShift: (step, [row]) => row.map((x, place) => x * step.scale[place] + step.shift[place]),

  weightedSum(step, inputs) {
    const sums = new Float64Array(step.bias);
    inputs.forEach((row, term) => row.forEach((x, input) => x && addRow(sums, x, step.kernels[term], input)));
    return new Float32Array(sums);
  },

  wordSums(step, [ids]) {
    const sums = new Float64Array(step.bias);
    const norm = Math.hypot(...ids.map((id) => step.rarities[id]));
    ids.forEach((id) => addRow(sums, (step.length * step.rarities[id]) / norm, step.table, id));
    return new Float32Array(sums);
  },

  place(step, inputs) {
    const joined = new Float32Array(step.size).fill(step.fill);
    inputs.forEach((row, part) => joined.set(row, step.starts[part]));
    return joined;
  },

  standardise(step, [row]) {
    const mean = sum(row) / row.length;
    const variance = sum(row.map((x) => (x - mean) ** 2)) / row.length;
    return row.map((x) => (x - mean) / Math.sqrt(variance + step.epsilon));
  },

  ramps(step, [x]) {
    const ramp = (source, line) => clip(x[source] * line[0] + line[1], line[2], line[3]);
    return new Float32Array(step.sources.map((source, place) => ramp(source, step.lines.subarray(4 * place))));
  },
};

/** Each Output's neurons, averaged over the members. */
function run(program, sources) {
  const values = [];
  for (const step of program.steps) {
    values.push(OPERATIONS[step.op](step, step.inputs.map((place) => values[place]), sources));
  }
  return program.members[0].map((first, output) => {
    const rows = program.members.map((places) => values[places[output]]);
    return Array.from(values[first], (x, neuron) => sum(rows.map((row) => row[neuron])) / rows.length);
  });
}
