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
from neurowire.wording import number_text

MOST_INPUTS = 200
_INPUT_HEADERS = ["", "value", "scaled input"]


@dataclass(frozen=True)
class Page:
    headers: list[str]
    rows: list[list[Cell]]
    lines: list[str]


def _n(number: float) -> str:
    return drawing.signed(number, 3)


def _weight(number: float) -> Cell:
    return Cell(_n(number), drawing.sign_colour(number))


def _bars(numbers: list[float]) -> list[Cell]:
    largest = max(map(abs, numbers), default=0) or 1
    return [Cell(bar=number / largest) for number in numbers]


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
    how = "These are already 0 or 1, so they go in as they are."
    if any(scaling.centre) or set(scaling.scale) != {1}:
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
    lines = [
        "The neuron multiplies each input by its weight, and adds up the products.",
        f"Sum = {_n(walk.total)}",
        f"{choice_label(walk.activation)} of the sum = {_n(walk.value)}",
    ]
    if walk.silenced:
        lines.append("It is silenced, so it passes on 0 instead, and no blame gets back to it.")
    if walk.activation == "softmax":
        lines.append("That is its share of e to the power of each neuron's sum.")
    return Page(["", "input", "× weight", "= product", ""], rows, lines)


def loss(walk: Walk) -> Page:
    rows = []
    lines = []
    for verdict in walk.verdicts:
        target = verdict.output.target
        rows.append(
            [
                Cell(target.name),
                Cell(target.words_for(verdict.said)[0]),
                Cell(_right_answer(verdict)),
                Cell(_n(verdict.loss), bold=True),
            ]
        )
        explanation, formula = _loss_lines(verdict)
        lines += [formula] if len(walk.verdicts) > 1 else [explanation, formula]
    if len(rows) > 1:
        lines.append(f"The loss is their sum, {_n(sum(verdict.loss for verdict in walk.verdicts))}.")
    return Page(["", "it says", "right answer", "loss"], rows, lines)


def _right_answer(verdict: Verdict) -> str:
    target = verdict.output.target
    return target.encoded_words(verdict.wanted)


def _loss_lines(verdict: Verdict) -> list[str]:
    answer = verdict.answer
    truth = verdict.truth
    name = verdict.loss_name
    single = verdict.output.value.size == 1
    total = f" = {_n(verdict.loss)}"
    if verdict.is_of_every_step:
        return [
            f"At the last step it gave the right answer a chance of {answer:.3g}. Every step is judged like that.",
            f"Loss = the mean of −log(chance) over the steps{total}",
        ]
    if name == "categorical_crossentropy" or (name == "binary_crossentropy" and single):
        chance = answer if truth else 1 - answer
        return [
            f"It gave the right answer a chance of {chance:.3g}. The lower that is, the higher the loss.",
            f"Loss = −log({chance:.3g}){total}",
        ]
    if name == "proportional_hazards":
        expected = math.exp(min(answer, 30)) * verdict.wanted[1]
        return [
            f"Over the time that this row was followed, it expected {_n(expected)} events, and there were {truth:g}.",
            f"Loss = {_n(expected)}{f' − 1 − log({_n(expected)})' if truth else ''}{total if truth else ''}",
        ]
    if name == "perceptron":
        return ["The loss is how far the sum is on the wrong side of 0, or 0 if the answer is right.", f"Loss{total}"]
    if not single or name != "mean_squared_error":
        return [f"The loss is the mean {choice_label(name).lower()} of its neurons.", f"Loss{total}"]
    return [
        f"Scaled, it says {_n(answer)} and should say {_n(truth)}. The loss is the gap, squared.",
        f"Loss = ({_n(answer)} − {_n(truth)})²{total}",
    ]


def blame(walk: Walk) -> Page:
    bars = _bars([term.passed_back for term in walk.terms])
    rows = [
        [Cell(t.name), Cell(_n(walk.blame)), _weight(t.weight), Cell(_n(t.passed_back)), bar]
        for t, bar in zip(walk.terms, bars, strict=True)
    ]
    lines = ["Blame is how much the loss would rise if a number rose."]
    is_averaged = walk.neurons > 1 and walk.activation not in ("softmax", "step")
    several = f" ÷ {walk.neurons}" if is_averaged else ""
    if walk.blamed_steps > 1:
        several = f" ÷ {walk.blamed_steps} steps"
    if walk.blame_on_value is None and walk.truth is not None:
        error = f"({_n(walk.value)} − {_n(walk.truth)}){several}"
        lines.append(f"Blame on the sum = (answer − right answer){several} = {error} = {_n(walk.blame)}")
    elif walk.blame_on_value is None or walk.activation.endswith("softmax"):
        lines.append(f"Blame on the sum, from all that follows it = {_n(walk.blame)}")
    else:
        if walk.truth is None:
            source = "from the wires that leave it"
        elif any(v.loss_name != "mean_squared_error" for v in walk.verdicts if v.output.node == walk.node):
            source = "from the loss"
        else:
            source = f"2 × ({_n(walk.value)} − {_n(walk.truth)}){several}"
        lines.append(f"Blame on its value, {source} = {_n(walk.blame_on_value)}")
        lines.append(f"× its slope, {_n(walk.slope)} = {_n(walk.blame)}")
    return Page(
        ["", "blame", "× weight", "= passed back", ""], rows, [*lines, "Each wire passes back that × its weight."]
    )


def adjust(walk: Walk) -> Page:
    def cells(term: WeightedInput) -> list[Cell]:
        change = Cell("locked", theme.MUTED) if term.locked else Cell(_n(term.change))
        return [
            Cell(term.name),
            Cell(_n(term.input)),
            change if term.locked else Cell(_n(term.gradient)),
            _weight(term.weight),
            change,
            _weight(term.new_weight),
        ]

    summed = f", summed over every {walk.shared}" if walk.shared else ""
    before = number_text(sum(verdict.loss for verdict in walk.verdicts))
    after = number_text(sum(verdict.loss_after for verdict in walk.verdicts))
    lines = [
        f"Gradient = blame ({_n(walk.blame)}) × input{summed}",
        f"Change = −rate ({walk.rate:g}) × gradient",
        f"Changing every weight like this takes the loss from {before} to {after}.",
    ]
    return Page(
        ["", "input", "gradient", "old weight", "change", "new weight"], [*map(cells, (*walk.terms, walk.bias))], lines
    )


PAGES: dict[str, Callable[[Walk], Page]] = {"Decide": decide, "Loss": loss, "Blame": blame, "Adjust": adjust}
