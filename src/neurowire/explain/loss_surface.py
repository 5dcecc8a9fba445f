"""The loss over two weights, and the path that training took across it."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.explain import weight_matrix
from neurowire.model.forward import Forward
from neurowire.model.model import Model

SIDE = 21
MOST_TRACKED = 300
MOST_POINTS = 400
_WORK = 5_000_000  # multiplications for each point of the surface


@dataclass(frozen=True, eq=False)
class Surface:
    names: list[str]  # of the weights that can be chosen
    pair: tuple[int, int]
    ticks: list[Array]
    losses: Array  # (up, across)
    path: Array  # (points, 2), ending at the weights as they are now


class Trail:
    """Where some of the weights have been: all of them, in a small network."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._tracked: list[tuple[int, int | None, int]] = []  # node, row of its matrix (None for a bias), and neuron
        places = []
        each = max(1, MOST_TRACKED // max(1, len(model.parameters)))
        for node in model.lowered.neurons:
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
        return Forward([answer.loss for answer in self.model.lowered.answers], self.model.weights)

    def surface(self, arrays: Mapping[str, Array], training: Array, pair: tuple[int, int]) -> Surface:
        """On some of the training rows, with every other weight as it is now."""
        across, up = (choice % len(self._places) for choice in pair)
        pair = across, (up + (up == across)) % len(self._places)
        vector = self.model.weights.vector
        places = self._places[list(pair)]
        now = vector[places]
        path = np.vstack([*(point[list(pair)] for point in self._points), now])
        reach = np.maximum(1.5, np.ptp(path, axis=0) * 0.8)
        centre = (path.min(axis=0) + path.max(axis=0)) / 2
        ticks = [np.linspace(middle - half, middle + half, SIDE) for middle, half in zip(centre, reach, strict=True)]
        rows = training[:: max(1, len(training) // int(np.clip(_WORK // self._losses.work, 4, 256)))]
        some = {name: array[rows] for name, array in arrays.items()}
        losses = np.empty((SIDE, SIDE))
        try:
            for y, x in np.ndindex(losses.shape):
                vector[places] = ticks[0][x], ticks[1][y]
                losses[y, x] = sum(loss.mean() for loss in self._losses(some))
        finally:
            vector[places] = now
        return Surface([self._name(*weight) for weight in self._tracked], pair, ticks, np.nan_to_num(losses), path)
