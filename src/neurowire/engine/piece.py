"""A piece of the batch: a few examples that one thread takes all the way forward and back."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from neurowire.engine.kernels import moving
from neurowire.engine.kernels.compiler import Floats, Instruction, Integers
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.values import FlatWeights, Shape, Value, Weight, zeros

# Writes (or, if told to add, adds) a piece's share of some rows of a weight's gradient.
Share = Callable[[Grid, slice, bool], Instruction]


@dataclass(frozen=True)
class Feed:
    """What all the pieces of a batch read."""

    data: Mapping[str, Floats]
    weights: FlatWeights
    rows: Integers  # (steps, batch): the rows of the data that each step takes
    clock: Integers  # steps taken before this replay, and the seed
    learning: bool


class Piece:
    def __init__(self, feed: Feed, first: int, batch: int) -> None:
        self.feed, self.first, self.batch = feed, first, batch
        self.instructions: list[Instruction] = []
        self.shares: dict[Weight, list[Share]] = defaultdict(list)  # one for each use: a loop uses it at every step
        self.notes: dict[Value, Floats] = {}  # what a forward rule leaves for its backward rule
        self._arrays: dict[Value, Floats] = {}
        self._stepwise: dict[Value, Floats] = {}
        self._blames: dict[Value, list[Floats]] = defaultdict(list)

    def run(self, instruction: Instruction) -> None:
        self.instructions.append(instruction)

    def zeros(self, shape: Shape) -> Floats:
        return zeros(shape, self.feed.weights.vector.dtype)

    def like(self, value: Value) -> Floats:
        return self.zeros((value.shape[-1], *value.shape[:-1], self.batch))

    def __getitem__(self, value: Value) -> Floats:
        """The value's array: (channels, ..., batch)."""
        if value not in self._arrays:
            self._arrays[value] = self.like(value)
        return self._arrays[value]

    def __setitem__(self, value: Value, array: Floats) -> None:
        self._arrays[value] = array

    def weight(self, weight: Weight) -> Grid:
        """The weight as a matrix: (inputs, neurons)."""
        return Grid.of(self.feed.weights[weight].reshape(-1, weight.shape[-1]))

    def pass_blame(self, value: Value) -> Floats:
        """An array for the caller to fill with one part of the loss's gradient with respect to `value`."""
        self._blames[value].append(self.like(value))
        return self._blames[value][-1]

    def pass_blame_by_steps(self, value: Value) -> Floats:
        """The same, but one array for all the callers, who each fill a step of their own."""
        if value not in self._stepwise:
            self._stepwise[value] = self.pass_blame(value)
        return self._stepwise[value]

    def is_blamed(self, value: Value) -> bool:
        return value.learns and bool(self._blames[value])

    def blame(self, value: Value) -> Floats:
        """The loss's gradient with respect to `value`: the sum of the parts from everything that used it."""
        first, *others = self._blames[value]
        if others:
            total = self.like(value)
            for number, part in enumerate([first, *others]):
                self.run(moving.copy(Grid.of(total.reshape(1, -1)), Grid.of(part.reshape(1, -1)), number > 0))
            self._blames[value] = [total]
        return self._blames[value][0]

    def share(self, weight: Weight) -> Floats:
        """An array for the caller to fill with this piece's share of a weight's gradient: (inputs, neurons)."""
        share = self.zeros((weight.size // weight.shape[-1], weight.shape[-1]))
        self.shares[weight].append(lambda out, rows, add: moving.copy(out, Grid.of(share[rows]), add))
        return share
