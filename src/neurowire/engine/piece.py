"""A piece of the batch: a few examples that are taken all the way forward and back together."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from neurowire import waiting
from neurowire.engine.kernels import moving
from neurowire.engine.kernels.compiler import Floats, Instruction, Integers
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.weights import FlatWeights, Shape, Weight, zeros


class Tensor(Protocol):
    """All that a piece needs to know about a value."""

    shape: Shape
    learns: bool


class WeightGradient(Protocol):
    """One piece's part of a weight's gradient. The update asks each piece for it, a few rows at a time."""

    def write(self, dw: Grid, rows: slice, add: bool) -> Instruction:
        """Put those rows of it in `dw`, or `add` them to what is there."""


class StoredGradient:
    """A weight's gradient that the backward pass has already worked out in full."""

    def __init__(self, matrix: Floats) -> None:
        self._matrix = matrix

    def write(self, dw: Grid, rows: slice, add: bool) -> Instruction:
        return moving.copy(dw, Grid.of(self._matrix[rows]), add)


@dataclass(frozen=True)
class StepContext:
    """What all the pieces of a batch have in common."""

    data: Mapping[str, Floats]
    weights: FlatWeights
    rows: Integers  # (steps, batch): the rows of the data that each step takes
    clock: Integers  # steps taken before this replay, and the seed
    cuts: Sequence[range]
    instead: Mapping[Any, Tensor]  # values that another stands in for
    training: bool  # whether dropout drops, and normalisation uses the batch's own statistics
    has_backward: bool  # whether there will be a backward pass
    keeps_gradients: bool  # whether they will be read afterwards, so that their memory cannot be used again
    shared: dict[object, Floats] = field(default_factory=dict)
    afterwards: dict[Weight, Instruction] = field(default_factory=dict)  # updates of statistics, made with the weights'


class Piece:
    """Holds the arrays and gradients of its examples, and the instructions that have been recorded for them."""

    def __init__(self, context: StepContext, number: int) -> None:
        self.context = context
        self.number = number
        self.first = context.cuts[number].start
        self.batch = len(context.cuts[number])
        self.phases: list[list[Instruction]] = [[]]
        # A weight has one for each time that it is used, and a loop uses it at every step.
        self.weight_gradients: dict[Weight, list[WeightGradient]] = defaultdict(list)
        self.saved: dict[Tensor, tuple[Floats, ...]] = {}  # what a forward rule leaves for its backward rule
        self._arrays: dict[Tensor, Floats] = {}
        self._stepwise: dict[Tensor, Floats] = {}
        self._gradients: dict[Tensor, list[Floats]] = defaultdict(list)
        # A gradient that has been passed on is dead, and its array, still in cache, can hold the next.
        self._users: Counter[int] = Counter()
        self._spare: dict[int, list[Floats]] = defaultdict(list)

    def run(self, instruction: Instruction) -> None:
        """Write it on the tape. Nothing is computed until the tape is replayed."""
        waiting.give_way()
        self.phases[-1].append(instruction)

    def wait(self) -> None:
        """What is recorded next runs only once every piece has come this far."""
        self.phases.append([])

    def zeros(self, shape: Shape) -> Floats:
        return zeros(shape, self.context.weights.vector.dtype)

    def shared_array(self, key: object, shape: Shape) -> Floats:
        """An array with a row of this shape for each piece, which all of them can read after a `wait`."""
        return self.context.shared.setdefault(key, self.zeros((len(self.context.cuts), *shape)))

    def borrow(self, shape: Shape) -> Floats:
        """An array that holds rubbish, until it is given back."""
        spare = self._spare[math.prod(shape)]
        return spare.pop().reshape(shape) if spare else self.zeros(shape)

    def give_back(self, *arrays: Floats) -> None:
        for array in arrays:
            self._spare[array.size].append(array)

    def shape(self, value: Tensor) -> Shape:
        return value.shape[-1], *value.shape[:-1], self.batch

    def __getitem__(self, value: Tensor) -> Floats:
        """The value's array: (channels, ..., batch)."""
        value = self.context.instead.get(value, value)
        if value not in self._arrays:
            self._arrays[value] = self.zeros(self.shape(value))
        return self._arrays[value]

    def __setitem__(self, value: Tensor, array: Floats) -> None:
        self._arrays[value] = array

    def weight(self, weight: Weight) -> Grid:
        """The weight as a matrix: (inputs, neurons)."""
        return Grid.of(self.context.weights[weight].reshape(-1, weight.shape[-1]))

    def new_gradient(self, value: Tensor, partly: bool = False) -> Floats:
        """An array for the caller to fill with one part of the loss's gradient with respect to `value`.

        If the caller fills it only `partly`, the rest is 0.
        """
        gradient = self.zeros(self.shape(value)) if partly else self.borrow(self.shape(value))
        self._users[id(gradient)] = int(partly)  # one with zeros keeps a user for ever, so that it is never lent out
        self.add_gradient(value, gradient)
        return gradient

    def add_gradient(self, value: Tensor, gradient: Floats) -> None:
        """Add to the gradient of `value` an array that already holds the gradient of something else."""
        self._gradients[self.context.instead.get(value, value)].append(gradient)
        self._users[id(gradient)] += 1

    def new_gradient_by_steps(self, value: Tensor) -> Floats:
        """One array for all the callers, who each fill a step of their own."""
        if value not in self._stepwise:
            self._stepwise[value] = self.new_gradient(value, partly=True)
        return self._stepwise[value]

    def has_gradient(self, value: Tensor) -> bool:
        return value.learns and bool(self._gradients[value])

    def gradient(self, value: Tensor) -> Floats:
        """The loss's gradient with respect to `value`: the sum of the parts from everything that used it."""
        while len(self._gradients[value]) > 1:
            b = self._gradients[value].pop()
            a = self._gradients[value].pop()
            self.run(moving.add(self.new_gradient(value).ravel(), a.ravel(), b.ravel(), -math.inf))
            self._release(a, b)
        return self._gradients[value][0]

    def free_gradient(self, value: Tensor) -> None:
        """Its array may now hold another gradient."""
        if not self.context.keeps_gradients:
            self._release(*self._gradients.pop(value, ()))

    def _release(self, *gradients: Floats) -> None:
        for gradient in gradients:
            self._users[id(gradient)] -= 1
            if not self._users[id(gradient)]:
                self.give_back(gradient)

    def new_weight_gradient(self, weight: Weight, array: Floats | None = None) -> Floats:
        """An array for the caller to fill with this piece's part of a weight's gradient: (inputs, neurons)."""
        if array is None:
            array = self.zeros(weight.shape)
        matrix = array.reshape(-1, weight.shape[-1])
        if weight.learns:
            self.weight_gradients[weight].append(StoredGradient(matrix))
        return matrix
