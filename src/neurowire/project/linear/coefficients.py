"""A network with no hidden layer, read as a regression: its coefficients or odds ratios, in the columns' own units."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data.features import CYCLES, Category, Date, Feature, Flag
from neurowire.data.kinded import look_up
from neurowire.data.kinds import TableRows
from neurowire.data.preparation import Preparation
from neurowire.data.scaling import LINEAR
from neurowire.data.targets import Classes, Numbers, Target, TargetKind, TimeToEvent
from neurowire.data.targets.events import event_among
from neurowire.errors import NetworkError
from neurowire.evaluation.assessment import cut_for
from neurowire.evaluation.listings import Listing
from neurowire.model.model import Model
from neurowire.model.named_weights import get_weights
from neurowire.network.graph import Network
from neurowire.network.layers import Input, Output
from neurowire.wording import number_text, with_unit

HOW_TO_READ = (
    "Each line is the effect of one change, with every other column held the same. The fit has a penalty, which "
    "draws the effects towards none, so they are smaller than those of a statistics package, and have no intervals. "
    f"A value more than {LINEAR} standard deviations from its column’s mean counts for less than its line says. "
    "An effect here is not shown to be a cause."
)
_YEAR = CYCLES["season"]
_LARGEST_LOG = 700  # whose exponential is still a float


@dataclass(frozen=True)
class Contrast:
    """A change in one column, and how it moves the network's inputs."""

    column: str
    words: str
    moves: dict[int, float]  # by the input's place
    step: float = 1  # of the column's own units


@dataclass(frozen=True, eq=False)
class Equation:
    """One sum of the Output's neurons, which is a number in its own units or the logarithm of a ratio."""

    heading: str
    mix: Array  # how much of each neuron
    offset: float = 0
    ratio_key: str = ""  # in JSON, if it is a logarithm


def _of_numbers(target: Numbers, model: Model) -> list[Equation]:
    scales = np.diag(target.scaling.scale)
    names = [target.name] if target.count == 1 else [f"{target.name} {place + 1}" for place in range(target.count)]
    return [
        Equation(f"Change in {with_unit(name, target.unit)}", mix, centre)
        for name, mix, centre in zip(names, scales, target.scaling.centre, strict=True)
    ]


def _of_classes(target: Classes, model: Model) -> list[Equation]:
    """Of the positive class or, among more than two, of each against the commonest."""
    names = target.class_names
    if cut := cut_for(target, model.settings, None):
        positive, _ = cut
        heading = f"Odds ratio that {target.case_words(names[positive])}"
        return [Equation(heading, np.array([1.0 if positive else -1.0]), ratio_key="odds_ratio")]
    usual = int(np.argmax(target.shares or [1]))
    neurons = np.eye(len(names))
    return [
        Equation(f"Odds ratio, {name} against {names[usual]}", neurons[place] - neurons[usual], ratio_key="odds_ratio")
        for place, name in enumerate(names)
        if place != usual
    ]


BY_TARGET: dict[TargetKind, Callable[[Any, Model], list[Equation]]] = {
    Classes: _of_classes,
    Numbers: _of_numbers,
    TimeToEvent: lambda target, model: [Equation("Hazard ratio", np.ones(1), ratio_key="hazard_ratio")],
}


def is_a_regression(network: Network, preparation: Preparation, members: int) -> bool:
    """Whether it is one Input, of columns, wired straight to Outputs with their usual activations."""
    if preparation.axes != ("inputs",) or not preparation.has_answers or preparation.awaits_data or members > 1:
        return False
    others = [node for node in network.nodes if not isinstance(node.layer, Output)]
    outputs = [node.layer for node in network.nodes if isinstance(node.layer, Output)]
    has_one_input = len(others) == 1 and isinstance(others[0].layer, Input)
    are_usual = all(output.activation == "auto" and not output.pass_through for output in outputs)
    is_whole = len(network.wires) == len(outputs) > 0 and not any(node.silenced for node in network.nodes)
    return has_one_input and are_usual and is_whole


def _rise(column: str, place: int, scale: float, unit: str) -> Contrast:
    """By 1, or by a round step where 1 is far smaller or larger than the column's spread."""
    step = 1.0 if 0.3 <= scale < 100 else 10.0 ** math.floor(math.log10(scale))
    words = f"each {number_text(step, unit)} more"
    return Contrast(column, words, {place: step / scale}, step)


def _reference_of(category: Category) -> int:
    """The first value or, of two such as "yes" and "no", the one that says that nothing happened."""
    event = event_among(category.values) if len(category.values) == 2 else None
    return 0 if event is None else 1 - event


def _contrasts_of(feature: Feature, first: int, scales: Array) -> Iterator[Contrast]:
    """`first` is the place of its first input."""
    name = feature.name
    reference: dict[int, float] = {}
    usual = "its mean"
    if isinstance(feature, Category):
        base = _reference_of(feature)
        reference = {first + base: -1}
        usual = feature.values[base]
        for place, value in enumerate(feature.values):
            if place != base:
                yield Contrast(name, f"{value}, against {usual}", reference | {first + place: 1})
    elif isinstance(feature, Flag):
        usual = "no"
        yield Contrast(name, "yes, against no", {first: 1})
    elif isinstance(feature, Date):
        yield Contrast(name, "each year later", {first: _YEAR / feature.spread.scale})
        waves = 2 * len(feature.cycles)
        for place, part in enumerate(feature.inputs[1 : 1 + waves], first + 1):
            yield Contrast(part, "each 1 more", {place: 1})
        if feature.since is not None:
            yield _rise(feature.inputs[1 + waves], first + 1 + waves, feature.gap.scale, "days")
    elif feature.kind == "number" and feature.is_0_or_1:
        yield Contrast(name, "1, against 0", {first: 1 / scales[first]})
    elif feature.kind == "number":
        yield _rise(name, first, scales[first], feature.unit)
    if feature.marks_missing:
        yield Contrast(name, f"missing, against {usual}", reference | {first + len(feature.inputs) - 1: 1})


def _contrasts(preparation: Preparation) -> tuple[list[Contrast], Array]:
    """Also the inputs of the row that they all start from, where each number is 0."""
    undone = preparation.undo_encoding()
    assert undone
    scales, centres = undone
    origin = -centres / scales
    if not isinstance(preparation, TableRows):
        names = enumerate(preparation.input_names)
        return [_rise(name, place, scales[place], preparation.unit(place)) for place, name in names], origin
    contrasts: list[Contrast] = []
    for place, feature in enumerate(preparation.features):
        first = preparation.input_columns.index(place)
        contrasts += _contrasts_of(feature, first, scales)
        if isinstance(feature, Category):
            origin[first + _reference_of(feature)] = 1
    return contrasts, origin


def coefficients(model: Model) -> dict[str, list[dict[str, Any]]]:
    """For each target, its equations. Each has an `intercept`, and `terms` with the effect of each change."""
    if not is_a_regression(model.network, model.preparation, len(model.members)):
        raise NetworkError(
            "Only a network with no hidden layer, on columns of numbers or categories, has a coefficient for each."
        )
    model.lowered.require_ready()
    contrasts, origin = _contrasts(model.preparation)
    weights = get_weights(model)
    found: dict[str, list[dict[str, Any]]] = {}
    for answer in model.lowered.answers:
        block = model.network[answer.node].name
        kernel = weights[f"{block}.kernel"].astype(float)
        bias = weights[f"{block}.bias"].astype(float)
        found[answer.target.name] = [
            {
                "heading": equation.heading,
                "intercept": float((bias + origin @ kernel) @ equation.mix + equation.offset),
                "terms": [_term(contrast, kernel @ equation.mix, equation) for contrast in contrasts],
            }
            for equation in look_up(BY_TARGET, answer.target)(answer.target, model)
        ]
    return found


def _term(contrast: Contrast, slopes: Array, equation: Equation) -> dict[str, Any]:
    effect = float(sum(slopes[place] * move for place, move in contrast.moves.items()))
    term = {"column": contrast.column, "change": contrast.words, "step": contrast.step, "coefficient": effect}
    if equation.ratio_key:
        term[equation.ratio_key] = math.exp(min(effect, _LARGEST_LOG))
    return term


def _effect_text(term: dict[str, Any]) -> str:
    ratios = [value for key, value in term.items() if key.endswith("_ratio")]
    if not ratios:
        return number_text(term["coefficient"], digits=3)
    ratio = ratios[0]
    return f"{ratio:.3f}" if 0.1 <= ratio < 10 else number_text(ratio, digits=3)


def as_a_listing(equations: list[dict[str, Any]], target: Target) -> Listing:
    """From one target's `coefficients`."""
    rows = [
        [terms[0]["column"], terms[0]["change"], *map(_effect_text, terms)]
        for terms in zip(*(equation["terms"] for equation in equations), strict=True)
    ]
    headings = [equation["heading"] for equation in equations]
    return Listing(f"What each column does to {target.name}", ["Column", "Change", *headings], rows)
