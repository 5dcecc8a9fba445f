"""The loss over two weights, and the path that training took across it."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.explain import weight_matrix
from neurowire.model.forward import Forward
from neurowire.model.model import Model
from neurowire.model.text_features import ForwardFromTexts, forward_of

SIDE = 21
MOST_TRACKED = 300
MOST_POINTS = 400
_WORK = 5_000_000  # multiplications for each point of the surface
_REACH = 1.5  # the least that a weight is moved each way
_ROUNDING = 1e-6  # the share of a loss that may be only that
_SLIGHT = 0.02  # of the largest effect of any weight: one with less makes a dull surface


@dataclass(frozen=True, eq=False)
class Surface:
    names: list[str]  # of the weights that can be chosen
    pair: tuple[int, int]
    ticks: list[Array]
    losses: Array  # (up, across)
    path: Array  # (points, 2), ending at the weights as they are now

    @property
    def is_flat(self) -> bool:
        return bool(np.ptp(self.losses) <= _ROUNDING * np.abs(self.losses).max())

    @property
    def heights(self) -> Array:
        """From 0 to 1. The root spreads out the valley's floor."""
        if self.is_flat:
            return np.zeros(self.losses.shape)
        return np.asarray(np.sqrt((self.losses - self.losses.min()) / np.ptp(self.losses)))


class Trail:
    """Where some of the weights have been: all of them, in a small network."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._tracked: list[tuple[int, int | None, int]] = []  # node, row of its matrix (None for a bias), and neuron
        places = []
        each = max(1, MOST_TRACKED // max(1, len(model.parameters)))
        learning = [node for node, neurons in model.lowered.neurons.items() if neurons.sums.learns]
        for node in learning or model.lowered.neurons:
            parameters = model.lowered.parameters[node]
            first = 0
            for parameter in parameters:
                count = min(each, parameter.size)
                flats = ((np.arange(count) + 0.5) * parameter.size / count).astype(int)
                middle = count // 2 * (len(parameter.shape) > 2)  # first, as a picture's edge is often blank
                for flat in np.roll(flats, -middle).tolist():
                    row, neuron = divmod(flat, parameter.shape[-1])
                    self._tracked.append((node, None if parameter.owner[1] is None else first + row, neuron))
                    places.append(parameter.place(model.weights, flat))
                first += parameter.size // parameter.shape[-1]
        self._places = np.array(places, int)
        self._points: list[Array] = []
        self._stride = self._calls = 1
        self._usual_pair: tuple[int, int] | None = None
        self.mark()

    def mark(self) -> None:
        if self._calls % self._stride == 0:
            self._points.append(self.model.weights.vector[self._places])
        self._calls += 1
        if len(self._points) > MOST_POINTS:
            self._points, self._stride = self._points[::2], 2 * self._stride

    def _name(self, node: int, row: int | None, neuron: int) -> str:
        owner = weight_matrix.neuron_name(self.model, node, neuron)
        return f"Bias of {owner}" if row is None else f"{weight_matrix.input_name(self.model, node, row)} → {owner}"

    @functools.cached_property
    def _losses(self) -> Forward:
        lowered = self.model.lowered
        return forward_of(lowered, [answer.loss for answer in lowered.answers], self.model.weights)

    def _loss_with(self, rows: Mapping[str, Array], places: Array, values: Sequence[float]) -> float:
        vector = self.model.weights.vector
        now = vector[places]
        try:
            vector[places] = values
            return float(sum(loss.mean() for loss in self._losses(rows)))
        finally:
            vector[places] = now

    def _effects(self, rows: Mapping[str, Array], choices: Sequence[int]) -> Array:
        """How far the loss moves when each of these weights is raised."""
        vector = self.model.weights.vector
        usual = self._loss_with(rows, self._places[:0], [])
        raised = [
            self._loss_with(rows, self._places[[choice]], [vector[self._places[choice]] + _REACH]) for choice in choices
        ]
        effects = np.nan_to_num(np.abs(np.array(raised) - usual))
        return np.where(effects > _ROUNDING * usual, effects, 0)

    def _telling_pair(self, rows: Mapping[str, Array]) -> tuple[int, int]:
        """The first two weights that make a difference. One from a blank pixel, or into a silent neuron, makes none."""
        if self._usual_pair is None or not self._effects(rows, self._usual_pair).all():
            effects = self._effects(rows, range(len(self._places)))
            order = np.resize(np.argsort(effects <= _SLIGHT * effects.max(), kind="stable"), 2)
            self._usual_pair = int(order[0]), int(order[1])
        return self._usual_pair

    def surface(self, arrays: Mapping[str, Array], training: Array, pair: tuple[int, int] | None) -> Surface:
        """On some of the training rows, with every other weight as it is now."""
        chosen = training[:: max(1, len(training) // int(np.clip(_WORK // self._losses.work, 4, 256)))]
        rows = {name: array[chosen] for name, array in arrays.items()}
        if isinstance(self._losses, ForwardFromTexts):
            rows = self._losses.with_texts_read(rows)
        across, up = (choice % len(self._places) for choice in pair or self._telling_pair(rows))
        pair = across, (up + (up == across)) % len(self._places)
        places = self._places[list(pair)]
        path = np.vstack([*(point[list(pair)] for point in self._points), self.model.weights.vector[places]])
        reach = np.maximum(_REACH, np.ptp(path, axis=0) * 0.8)
        centre = (path.min(axis=0) + path.max(axis=0)) / 2
        ticks = [np.linspace(middle - half, middle + half, SIDE) for middle, half in zip(centre, reach, strict=True)]
        losses = np.array([[self._loss_with(rows, places, (x, y)) for x in ticks[0]] for y in ticks[1]])
        return Surface([self._name(*weight) for weight in self._tracked], pair, ticks, np.nan_to_num(losses), path)
