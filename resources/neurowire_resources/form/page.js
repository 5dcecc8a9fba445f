// Reads the fields as they are typed in, and shows the answers. Every text is set as text, and never as HTML.

const PAUSE = 120; // milliseconds after the last key, before the pushes are worked out
const MOST_CHANCES = 5; // classes that are listed
const TOLERANCE = 1e-3;

const form = JSON.parse(document.getElementById("description").textContent, withFloats);
const boxes = Array.from(document.querySelectorAll(".field"));
const cards = Array.from(document.querySelectorAll(".answer"));
let pushesTimer;

function say(parent, selector, words) {
  const element = parent.querySelector(selector);
  element.textContent = words || "";
  element.hidden = !words;
}

function controlsIn(box) {
  return Array.from(box.querySelectorAll("input, select, textarea"));
}

function isFilledIn(control) {
  return control.type === "checkbox" ? control.checked : control.value.trim() !== "";
}

/** The field's values, or null if they cannot be read. It says why beside the field. */
function readField(field, box) {
  const controls = controlsIn(box);
  const typed = field.kind === "ticks" ? controls.map(isFilledIn) : controls[0].value;
  let reading = { values: null };
  let problem = "";
  try {
    reading = FIELDS[field.kind].read(field, typed, form.rules);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    problem = error.message;
  }
  say(box, ".problem", problem);
  say(box, ".remark", reading.remark);
  say(box, ".warning", reading.values && fieldWarning(field, reading.values));
  controls[0].setAttribute("aria-invalid", String(Boolean(problem)));
  if (field.kind === "text") box.querySelector(".printed").textContent = typed;
  return reading.values;
}

/** Why there is no answer to give, if there is none. */
function obstacle(given) {
  const unread = form.fields.filter((field, number) => !given[number]).map((field) => field.name);
  if (!computesAsTheAppDoes) return "This browser does not work out the answers correctly. Please use another.";
  if (unread.length) return `There is no answer until you correct ${listed(unread)}.`;
  if (!boxes.some((box) => controlsIn(box).some(isFilledIn))) return "Fill in the form, and the answer appears here.";
  return form.needsEveryValue && given.some(isMissing) ? "This model needs a value in every field." : "";
}

/** `bars` have a name, some words, and a start and an end between 0 and 1. */
function showBars(list, bars) {
  list.replaceChildren();
  for (const { name, words, start, end } of bars) {
    const line = document.getElementById("bar").content.cloneNode(true);
    const bar = line.querySelector(".bar");
    say(line, ".name", name);
    say(line, ".size", words);
    bar.classList.toggle("down", end < start);
    bar.style.left = `${100 * Math.min(start, end)}%`;
    bar.style.width = `${100 * Math.abs(end - start)}%`;
    list.append(line);
  }
}

function showAnswer(card, target, answer) {
  const digits = (number) => String(Number(number.toPrecision(8)));
  const named = answer.said.map((x, place) => (target.classes ? `${target.classes[place]}: ` : "") + digits(x));
  say(card, ".digits", named.join("; ") + (answer.range ? ` (${answer.range.map(digits).join(" to ")})` : ""));
  card.dataset.said = JSON.stringify(answer.said); // for programs that check the page
  card.dataset.range = JSON.stringify(answer.range || null);
  say(card, ".headline", answer.headline);
  say(card, ".detail", answer.detail);
  say(card, ".note", answer.note);
  const chances = (answer.chances || []).map((chance, place) => ({
    name: target.classes[place],
    words: chanceText(chance),
    start: 0,
    end: chance,
  }));
  showBars(card.querySelector(".chances"), chances.sort((a, b) => b.end - a.end).slice(0, MOST_CHANCES));
  if (answer.curve) {
    const points = answer.curve.map((share, place) => `${target.times[place]},${share}`);
    card.querySelector(".own").setAttribute("points", points.join(" "));
  }
}

function showPushes(card, target, answer, { typical, pushes }, given) {
  const ends = [typical, answer.said[answer.about]].map((value) => TARGETS[target.kind].valueWords(target, value));
  const caption = `${target.axes[answer.about]}, ${filled(form.words.pushes, ...ends)}.`;
  say(card, ".caption", pushes.length ? caption : form.words.isTypical);
  const shown = pushes.slice(0, form.mostBars);
  const lowest = Math.min(0, ...shown.map(({ size }) => size));
  const width = Math.max(0, ...shown.map(({ size }) => size)) - lowest || 1;
  const bars = shown.map(({ field, size }) => ({
    name: `${form.fields[field].name} = ${fieldWords(form, form.fields[field], given[field])}`,
    words: pushText(target.factor * size, target.factor * width),
    start: -lowest / width,
    end: (size - lowest) / width,
  }));
  showBars(card.querySelector(".pushes"), bars);
  card.dataset.pushes = JSON.stringify(pushes);
}

/** All of a chart's pushes have the same decimals: enough for two or three digits of its whole width. */
function pushText(size, width) {
  const digits = Math.abs(size).toFixed(clip(1 - Math.floor(Math.log10(width / 3)), 0, 6));
  return Number(digits) ? (size < 0 ? "−" : "+") + withThousands(digits) : "0";
}

function update(pause = PAUSE) {
  const given = form.fields.map((field, number) => readField(field, boxes[number]));
  const waiting = obstacle(given);
  const answers = waiting ? [] : answersTo(form, given);
  const warnings = waiting ? [] : warningsAbout(form, given);
  say(document, "#waiting", waiting);
  say(document, "#warnings", warnings.join(" "));
  cards.forEach((card) => (card.hidden = Boolean(waiting)));
  answers.forEach((answer, place) => showAnswer(cards[place], form.targets[place], answer));

  const brief = answers.map(({ headline }, place) => `${form.targets[place].name}: ${headline}`).join(" · ");
  say(document, "#brief", (warnings.length ? "⚠ " : "") + (brief || "No answer yet"));

  clearTimeout(pushesTimer);
  if (waiting || !form.orders.length) return;
  const explain = () => {
    const found = pushesOn(form, given, answers);
    cards.forEach((card, place) => showPushes(card, form.targets[place], answers[place], found[place], given));
    document.body.classList.remove("working");
  };
  document.body.classList.add("working");
  if (pause) pushesTimer = setTimeout(explain, pause);
  else explain();
}

function fillIn(isTypical) {
  form.fields.forEach((field, number) => {
    for (const control of controlsIn(boxes[number])) {
      if (control.type === "checkbox") control.checked = false;
      else control.value = isTypical ? field.typicalTyped : "";
    }
  });
  update();
}

const computesAsTheAppDoes = predict(form, typicalCase(form)).every((said, place) => {
  const { typical, usualDifference } = form.targets[place];
  return said.every((x, at) => Math.abs(x - typical[at]) <= TOLERANCE * Math.max(usualDifference, Math.abs(x)));
});

for (const event of ["input", "change"]) document.querySelector("form").addEventListener(event, () => update());
document.querySelector("form").addEventListener("submit", (event) => event.preventDefault());
document.getElementById("typical").addEventListener("click", () => fillIn(true));
document.getElementById("clear").addEventListener("click", () => fillIn(false));
document.getElementById("print").addEventListener("click", () => window.print());
window.addEventListener("beforeprint", () => update(0));
window.addEventListener("pageshow", () => update()); // by which time a browser has put back any earlier values
update();
