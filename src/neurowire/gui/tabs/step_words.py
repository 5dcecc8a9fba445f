"""The step-through's five stages, each as a table and a few sentences of arithmetic."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data.kinds import ScaledArrays, TextRows
from neurowire.data.preparation import Preparation
from neurowire.data.words import terms
from neurowire.engine.ops.word_sums import LENGTH
from neurowire.explain.step_through import Verdict, Walk, WeightedInput
from neurowire.gui import drawing, theme
from neurowire.gui.plots.table import Cell
from neurowire.network.options import choice_label
from neurowire.wording import number_text, shortened_in_the_middle

MOST_INPUTS = 200
_INPUT_HEADERS = ["", "value", "scaled input"]
_FEW_TERMS = 12  # with more, a sum under them would be out of sight


@dataclass(frozen=True)
class Page:
    headers: list[str]
    rows: list[list[Cell]]
    lines: list[str]


def _n(number: float) -> str:
    return drawing.plain(number)


def _weight(number: float) -> Cell:
    return Cell(_n(number), drawing.sign_colour(number))


def _blame(number: float, bold: bool = False) -> Cell:
    return Cell(_n(number), theme.OUTPUT, bold)


def _bracketed(number: float) -> str:
    return f"({_n(number)})" if number < 0 else _n(number)


def _unbroken(arithmetic: str) -> str:
    return arithmetic.replace(" ", "\N{NO-BREAK SPACE}")


def _bars(numbers: list[float], colour: str = "") -> list[Cell]:
    largest = max(map(abs, numbers), default=0) or 1
    return [Cell(colour=colour, bar=number / largest) for number in numbers]


def byte_inputs(example: Array, preparation: Preparation) -> Page:
    return _pixel_inputs(example, preparation.encode(example[None])[0] / 255, "divided by 255")


def scaled_pixel_inputs(example: Array, preparation: Preparation) -> Page:
    return _pixel_inputs(example, preparation.encode(example[None])[0], "scaled")


def _pixel_inputs(example: Array, scaled: Array, how: str) -> Page:
    raw = example.reshape(scaled.shape)[..., 0]
    rows = [
        [Cell(f"Pixel at {y + 1}, {x + 1}"), Cell(f"{raw[y, x]:g}"), Cell(_n(scaled[y, x, 0]))]
        for y, x in np.argwhere(raw)[:MOST_INPUTS]
    ]
    words = f"Each pixel goes in as a number of its own, {how}."
    return Page(_INPUT_HEADERS, rows, [words, "Blank pixels are 0, and are left out of this list."])


def column_inputs(example: Array, preparation: Preparation) -> Page:
    scaled = preparation.encode(example[None])[0]
    rows = []
    for place, name in enumerate(preparation.input_names[:MOST_INPUTS]):
        column = preparation.input_columns[place]
        rows.append([Cell(name), Cell(preparation.words(column, example[column])), Cell(_n(float(scaled[place])))])
    how = "Numbers are scaled, so that their units do not matter. A category has an input for each of its values."
    return Page(_INPUT_HEADERS, rows, ["The example goes in.", how])


def word_inputs(example: Array, preparation: TextRows) -> Page:
    rows = column_inputs(example, preparation).rows if preparation.has_other_columns else []
    for column, text in preparation.texts.items():
        ids, strengths = text.terms.strengths_in(preparation.texts_in(example[None], column)[0])
        for term, strength in zip(ids[:MOST_INPUTS], strengths, strict=False):
            rows.append([Cell(text.name), Cell(terms.shown(text.terms.spellings[term])), Cell(_n(LENGTH * strength))])
    how = "A text has an input for each word, pair of words and piece of a word in it. Rarer ones are larger."
    return Page(_INPUT_HEADERS, rows, ["The example goes in.", how])


def array_inputs(example: Array, preparation: ScaledArrays) -> Page:
    scaled = preparation.encode(example[None])[0]
    names = preparation.column_names
    rows = []
    for place in itertools.islice(np.ndindex(example.shape), MOST_INPUTS):
        value = preparation.words(place[-1], float(example[place]))
        rows.append([Cell(input_name(preparation, place)), Cell(value), Cell(_n(scaled[place]))])
    scaling = preparation.scaling
    if not any(scaling.centre) and set(scaling.scale) == {1}:
        unscaled = [row[:2] for row in rows]
        return Page(
            _INPUT_HEADERS[:2], unscaled, ["The example goes in.", "Its numbers are small, so they are not scaled."]
        )
    first = f"value^{scaling.powers[0]:g}" if scaling.powers and scaling.powers[0] != 1 else "value"
    formula = f"({first} − {number_text(scaling.centre[0])}) ÷ {number_text(scaling.scale[0])}"
    how = f"Each column is scaled, so that its units do not matter. For {names[0]}: {formula}."
    return Page(_INPUT_HEADERS, rows, ["The example goes in.", how])


def input_name(preparation: Preparation, place: tuple[int, ...]) -> str:
    """Of one number in an example, such as "pulse, step 3"."""
    *steps, column = place
    return preparation.column_names[column] + "".join(f", step {step + 1}" for step in steps)


def decide(walk: Walk) -> Page:
    terms = [*walk.terms, walk.bias]
    (others, rest) = walk.others
    *bars, last = _bars([*(term.product for term in terms), rest])
    rows = [
        [Cell(t.name), Cell(_n(t.input)), _weight(t.weight), Cell(_n(t.product)), bar]
        for t, bar in zip(terms, bars, strict=True)
    ]
    if others:
        rows.append([Cell(f"{others:,} smaller ones", theme.MUTED), Cell(), Cell(), Cell(_n(rest)), last])
    if len(walk.terms) <= _FEW_TERMS:
        rows.append([Cell("Sum", bold=True), Cell(), Cell(), Cell(_n(walk.total), bold=True), Cell()])
    lines = [
        f"The neuron multiplies each input by its weight, and adds its bias. The sum is {_n(walk.total)}.",
        f"Its activation, {choice_label(walk.activation)}, turns that into {_n(walk.value)}.",
    ]
    if walk.activation == "linear":
        lines[1] = "It passes that on as it is."
    if walk.silenced:
        lines.append("It is silenced, so it passes on 0 instead, and no blame gets back to it.")
    if walk.activation == "softmax":
        lines.append("That is its share of e to the power of each neuron's sum.")
    return Page([f"into {_short_name(walk)}", "value", "× the weight", "= what it adds", ""], rows, lines)


def _short_name(walk: Walk) -> str:
    return shortened_in_the_middle(walk.name, 16)


def _is_a_squared_miss(verdict: Verdict) -> bool:
    return verdict.loss_name == "mean_squared_error" and verdict.output.value.size == 1


def loss(walk: Walk) -> Page:
    verdicts = walk.verdicts
    lines = ["The loss is one number for how wrong the answer is."]
    for verdict in verdicts:
        lines += _loss_lines(verdict)
    if len(verdicts) > 1:
        lines.append(f"The network's loss is their sum, {_n(sum(verdict.loss for verdict in verdicts))}.")
    if all(map(_is_a_squared_miss, verdicts)):
        return Page(["", "it says", "− it should be", "= the miss", "loss"], [*map(_miss_row, verdicts)], lines)
    return Page(["", "it says", "it should be", "loss"], [*map(_answer_row, verdicts)], lines)


def _miss_row(verdict: Verdict) -> list[Cell]:
    numbers = verdict.answer, verdict.truth, verdict.answer - verdict.truth
    name = verdict.output.target.name
    return [Cell(name), *(Cell(_n(number)) for number in numbers), Cell(_n(verdict.loss), bold=True)]


def _answer_row(verdict: Verdict) -> list[Cell]:
    target = verdict.output.target
    said = target.words_for(verdict.said)[0]
    wanted = target.encoded_words(verdict.wanted)
    if verdict.output.value.size == 1:  # which is the number in its circle on the canvas
        said = _meaning(verdict.answer, said)
        wanted = _meaning(verdict.truth, wanted)
    return [Cell(target.name), Cell(said), Cell(wanted), Cell(_n(verdict.loss), bold=True)]


def _meaning(number: float, words: str) -> str:
    return words if words == _n(number) else f"{_n(number)} ({words})"


def _loss_lines(verdict: Verdict) -> list[str]:
    answer = verdict.answer
    truth = verdict.truth
    name = verdict.loss_name
    single = verdict.output.value.size == 1
    total = _n(verdict.loss)
    if verdict.is_of_every_step:
        return [
            f"At the last step it gave the right answer a chance of {answer:.3g}. Every step is judged like that.",
            f"The mean of −log(chance) over the steps is {total}.",
        ]
    if name == "categorical_crossentropy" or (name == "binary_crossentropy" and single):
        chance = answer if truth else 1 - answer
        how = "The lower that is, the higher the loss"
        working = _unbroken(f"−log({chance:.3g}) = {total}")
        return [f"It gave the right answer a chance of {chance:.3g}. {how}: {working}."]
    if name == "proportional_hazards":
        expected = _n(math.exp(min(answer, 30)) * verdict.wanted[1])
        working = _unbroken(f"{expected} − 1 − log({expected}) = {total}") if truth else total
        return [f"While this row was followed, it expected {expected} events, and there were {truth:g}: {working}."]
    if name == "perceptron":
        return [f"Here it is {total}: how far the sum is on the wrong side of 0, or 0 if the answer is right."]
    if not _is_a_squared_miss(verdict):
        return [f"Here it is the mean {choice_label(name).lower()} of the neurons, {total}."]
    miss = _bracketed(answer - truth)
    working = _unbroken(f"{miss} × {miss} = {total}")
    lines = [f"The miss is multiplied by itself: {working}."]
    if not np.allclose([answer, truth], [verdict.said[0], verdict.wanted[0]], atol=1e-5):
        lines.append("These numbers are scaled, as the network sees them.")
    return lines


def blame(walk: Walk) -> Page:
    headers = [f"from {_short_name(walk)}", "blame", "× the weight", "= its share"]
    rows = [
        [Cell(term.name), _blame(walk.blame), _weight(term.weight), _blame(term.passed_back, not walk.feeders)]
        for term in walk.terms
    ]
    sizes = [term.passed_back for term in walk.terms]
    if walk.feeders:
        headers += ["× its slope", "= its blame"]
        sizes = [feeder.blame for feeder in walk.feeders]
        for row, feeder in zip(rows, walk.feeders, strict=True):
            row += [Cell(_n(feeder.slope)), _blame(feeder.blame, bold=True)]
    for row, bar in zip(rows, _bars(sizes, theme.OUTPUT), strict=True):
        row.append(bar)
    onwards = (
        "That goes back along its wires. The stronger a wire, the more it moved the answer, and the more it takes."
    )
    if walk.is_fed_by_inputs:
        onwards = "The inputs have no weights to correct, so their shares go no further."
    return Page([*headers, ""], rows, [_whence_the_blame(walk), onwards])


def _whence_the_blame(walk: Walk) -> str:
    meaning = "Blame says how fast the loss would rise if a neuron's sum rose."
    is_averaged = walk.neurons > 1 and walk.activation not in ("softmax", "step")
    several = f" ÷ {walk.neurons}" if is_averaged else ""
    if walk.blamed_steps > 1:
        several = f" ÷ {walk.blamed_steps} steps"
    miss = "" if walk.truth is None else _unbroken(f"({_n(walk.value)} − {_bracketed(walk.truth)}){several}")
    if walk.blame_on_value is None and miss:
        return f"{meaning} Here it is the miss: {miss} = {_n(walk.blame)}."
    if walk.blame_on_value is None or walk.activation.endswith("softmax"):
        return f"{meaning} Here it is {_n(walk.blame)}."
    share = _n(walk.blame_on_value)
    if not miss:
        source = f"This neuron's wires bring back {share}."
    elif any(v.loss_name != "mean_squared_error" for v in walk.verdicts if v.output.node == walk.node):
        source = f"The loss hands this neuron {share}."
    else:
        source = f"It starts as twice the miss: 2 × {miss} = {share}."
    if walk.activation == "linear":
        return f"{meaning} {source}"
    return f"{meaning} {source} Its slope is {_n(walk.slope)}, which makes its blame {_n(walk.blame)}."


def adjust(walk: Walk) -> Page:
    def cells(term: WeightedInput) -> list[Cell]:
        locked = Cell("locked", theme.MUTED)
        return [
            Cell(term.name),
            _blame(walk.blame),
            Cell(_n(term.input)),
            locked if term.locked else Cell(_n(term.gradient), bold=True),
            _weight(term.weight),
            locked if term.locked else Cell(_n(term.change)),
            _weight(term.new_weight),
        ]

    before = _n(sum(verdict.loss for verdict in walk.verdicts))
    after = _n(sum(verdict.loss_after for verdict in walk.verdicts))
    lines = [
        f"Each weight moves against its gradient, by {walk.rate:g} of it. That is the learning rate.",
        f"Changing every weight like this takes the loss from {before} to {after}.",
    ]
    if walk.shared:
        lines.insert(0, f"These weights are used at every {walk.shared}, so each gradient is a sum over all of them.")
    gradient = f"gradient, over every {walk.shared}" if walk.shared else "= gradient"
    headers = [f"into {_short_name(walk)}", "blame", "× value", gradient, "old weight", "change", "new weight"]
    return Page(headers, [*map(cells, (*walk.terms, walk.bias))], lines)


PAGES: dict[str, Callable[[Walk], Page]] = {"Decide": decide, "Loss": loss, "Blame": blame, "Adjust": adjust}
