"""What a network answers across one or two of a table's columns, and what each hidden neuron does there."""

import math
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.engine.ops.recurrent import Recurrent
from neurowire.engine.values import in_order
from neurowire.model.forward import Forward
from neurowire.model.model import Model
from neurowire.network.builder import Answer

SIDE = 48
MOST_POINTS = 500
MOST_SMALL_MAPS = 36
_SHIFTS = 997


@dataclass(frozen=True, eq=False)
class Map:
    """The other columns are held at `base`. With no `up` column it is a curve, and has one row."""

    answer: Answer
    across: int
    up: int | None
    base: Array
    ticks: list[Array]  # the values along each axis
    said: Array  # (up, across, classes or numbers)
    small: dict[int, Array]  # for hidden nodes: (neurons, up, across)
    rows: Array  # examples to plot over it
    truth: Array  # theirs: a class's place, or a number


def first_axes(preparation: Preparation) -> tuple[int, int]:
    """Numbers make the best map, and of those, measures: a column of 0s and 1s puts every dot on its edges."""
    measures = {preparation.input_columns[place] for place in preparation.input_quantiles or ()}
    places = sorted(
        range(len(preparation.column_names)),
        key=lambda place: (preparation.column_kind(place) != "number", place not in measures),
    )
    return (places[0], places[1]) if len(places) > 1 else (0, 1)


def column_range(data: Dataset, column: int) -> tuple[float, float]:
    """Of the original training rows, so that it neither shows held-out rows nor moves as examples are added."""
    original = data.original or data
    values = original.x[original.split.training[:5000], ..., column]
    values = np.append(given := values[~np.isnan(values)], ([0] if not len(given) else []))
    low, high = map(float, np.quantile(values, [0.002, 0.998] if data.table_columns else [0, 1], method="nearest"))
    return (low, high) if high > low else (low - 1, high + 1)


def _rows_to_draw(data: Dataset) -> Array:
    """From all through the training rows, which may be sorted. The last of them include any that the user has added."""
    rows = data.split.training
    spread = rows[:: math.ceil(len(rows) / MOST_POINTS)]
    added = len(data.added[0])
    return np.union1d(spread, rows[len(rows) - min(added, len(rows), MOST_POINTS) :])


def scattered(preparation: Preparation, column: int, values: Array, rows: Array) -> Array:
    """Where to draw these rows along a column. A category's dots are spread out, so that all can be seen."""
    if preparation.column_kind(column) != "category":
        return values
    shifts = np.random.default_rng(column).uniform(-0.3, 0.3, _SHIFTS)
    return np.asarray(values + shifts[rows % _SHIFTS])


def decision_map(model: Model, data: Dataset, answer: Answer, base: Array, across: int, up: int | None) -> Map:
    ticks = []
    for column in [across] if up is None else [across, up]:
        low, high = column_range(data, column)
        margin = (high - low) * (0.25 if data.is_logic else 0.06)
        if model.preparation.column_kind(column) == "category":
            margin = 0.49  # which gives the first and the last as much room as the others
        ticks.append(np.linspace(low - margin, high + margin, SIDE * (2 if up is None else 1)))
    grid = np.tile(base.astype(float), (1 if up is None else SIDE, len(ticks[0]), 1))
    grid[..., across] = ticks[0]
    if up is not None:
        grid[..., up] = ticks[1][:, None]
    insides = model.probe.look_inside(grid.reshape(-1, len(base)))
    said = np.nan_to_num(answer.target.decode(insides[answer.node])).reshape(*grid.shape[:2], -1)
    small = {
        node: insides[node].T.reshape(-1, *grid.shape[:2])[:, ::2, ::2]
        for node in model.lowered.neurons
        if up is not None and not model.lowered.answer_at(node) and insides[node].shape[1] <= MOST_SMALL_MAPS
    }
    rows = _rows_to_draw(data)
    target = answer.target
    rows = rows[~np.isnan(data.x[rows][:, [across, across if up is None else up]]).any(axis=1)]
    return Map(
        answer,
        across,
        up,
        base,
        ticks,
        said,
        small,
        rows,
        target.on_a_map(data.targets[target.name][rows]),
    )


@dataclass(frozen=True, eq=False)
class Trace:
    """What single neurons and columns give: for each row of a truth table, or each step of a sequence."""

    values: dict[int, Array]
    rows: Array  # of the data


def trace(model: Model, data: Dataset, example: Array) -> Trace:
    rows = data.split.training
    insides = model.probe.look_inside(data.x[rows] if data.is_logic else example[None])
    flat = {node: values.reshape(-1, values.shape[-1]) for node, values in insides.items()}
    return Trace({node: values for node, values in flat.items() if values.shape[1] <= 8}, rows)


class States:
    """What each recurrent block remembers at every step, even if it passes on only the last."""

    def __init__(self, model: Model) -> None:
        self._preparation = model.preparation
        wanted = {}
        for node in (
            node for node in model.network.nodes if hasattr(node.layer, "cell") and node.id in model.lowered.signals
        ):
            cell = [one for one in in_order([model.lowered.signals[node.id].value]) if isinstance(one, Recurrent)][-1]
            wanted[node.id] = type(cell)(cell.x, cell.w, cell.u, cell.biases, every_step=True)
        self._nodes = list(wanted)
        self._forward = Forward(list(wanted.values()), model.weights) if wanted else None

    def __call__(self, example: Array) -> dict[int, Array]:
        states = self._forward(self._preparation.for_the_engine(example[None])) if self._forward else []
        return {node: values[0] for node, values in zip(self._nodes, states, strict=True)}
