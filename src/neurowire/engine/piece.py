"""A piece of the batch: a few examples that one thread takes all the way forward and back."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from neurowire import waiting
from neurowire.engine.kernels import moving
from neurowire.engine.kernels.compiler import Floats, Instruction, Integers
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.values import FlatWeights, Shape, Value, Weight, zeros

# Writes (or, if told to add, adds) a piece's share of some rows of a weight's gradient.
Share = Callable[[Grid, slice, bool], Instruction]


@dataclass(frozen=True)
class Feed:
    """What all the pieces of a batch have in common."""

    data: Mapping[str, Floats]
    weights: FlatWeights
    rows: Integers  # (steps, batch): the rows of the data that each step takes
    clock: Integers  # steps taken before this replay, and the seed
    cuts: Sequence[range]
    instead: Mapping[Value, Value]  # values that another stands in for
    training: bool  # whether dropout drops, and normalisation uses the batch's own statistics
    blaming: bool  # whether there will be a backward pass
    shared: dict[object, Floats] = field(default_factory=dict)
    afterwards: dict[Weight, Instruction] = field(default_factory=dict)  # updates of statistics, made with the weights'


class Piece:
    def __init__(self, feed: Feed, number: int) -> None:
        self.feed = feed
        self.number = number
        self.first = feed.cuts[number].start
        self.batch = len(feed.cuts[number])
        self.phases: list[list[Instruction]] = [[]]
        self.shares: dict[Weight, list[Share]] = defaultdict(list)  # one for each use: a loop uses it at every step
        self.notes: dict[Value, tuple[Floats, ...]] = {}  # what a forward rule leaves for its backward rule
        self._arrays: dict[Value, Floats] = {}
        self._stepwise: dict[Value, Floats] = {}
        self._blames: dict[Value, list[Floats]] = defaultdict(list)
        # Blame that has been passed on is dead, and its array, still in cache, can hold the next.
        self._users: Counter[int] = Counter()
        self._spare: dict[int, list[Floats]] = defaultdict(list)

    def run(self, instruction: Instruction) -> None:
        waiting.give_way()
        self.phases[-1].append(instruction)

    def wait(self) -> None:
        """What is recorded next runs only once every piece has come this far."""
        self.phases.append([])

    def zeros(self, shape: Shape) -> Floats:
        return zeros(shape, self.feed.weights.vector.dtype)

    def everyones(self, key: object, shape: Shape) -> Floats:
        """An array with a row of this shape for each piece, which all of them can read after a `wait`."""
        return self.feed.shared.setdefault(key, self.zeros((len(self.feed.cuts), *shape)))

    def borrow(self, shape: Shape) -> Floats:
        """An array that holds rubbish, until it is given back."""
        spare = self._spare[math.prod(shape)]
        return spare.pop().reshape(shape) if spare else self.zeros(shape)

    def give_back(self, array: Floats) -> None:
        self._spare[array.size].append(array)

    def shape(self, value: Value) -> Shape:
        return value.shape[-1], *value.shape[:-1], self.batch

    def __getitem__(self, value: Value) -> Floats:
        """The value's array: (channels, ..., batch)."""
        value = self.feed.instead.get(value, value)
        if value not in self._arrays:
            self._arrays[value] = self.zeros(self.shape(value))
        return self._arrays[value]

    def __setitem__(self, value: Value, array: Floats) -> None:
        self._arrays[value] = array

    def weight(self, weight: Weight) -> Grid:
        """The weight as a matrix: (inputs, neurons)."""
        return Grid.of(self.feed.weights[weight].reshape(-1, weight.shape[-1]))

    def pass_blame(self, value: Value, partly: bool = False) -> Floats:
        """An array for the caller to fill with one part of the loss's gradient with respect to `value`.

        If the caller fills it only `partly`, the rest is 0.
        """
        blame = self.zeros(self.shape(value)) if partly else self.borrow(self.shape(value))
        self._users[id(blame)] = int(partly)  # one with zeros keeps a user for ever, so that it is never lent out
        self.pass_on(value, blame)
        return blame

    def pass_on(self, value: Value, blame: Floats) -> None:
        """Blame `value` with an array that already holds the blame on something else."""
        self._blames[self.feed.instead.get(value, value)].append(blame)
        self._users[id(blame)] += 1

    def pass_blame_by_steps(self, value: Value) -> Floats:
        """One array for all the callers, who each fill a step of their own."""
        if value not in self._stepwise:
            self._stepwise[value] = self.pass_blame(value, partly=True)
        return self._stepwise[value]

    def is_blamed(self, value: Value) -> bool:
        return value.learns and bool(self._blames[value])

    def blame(self, value: Value) -> Floats:
        """The loss's gradient with respect to `value`: the sum of the parts from everything that used it."""
        while len(self._blames[value]) > 1:
            *self._blames[value], a, b = self._blames[value]
            self.run(moving.add(self.pass_blame(value).ravel(), a.ravel(), b.ravel(), -math.inf))
            self._release(a, b)
        return self._blames[value][0]

    def forget_blame(self, value: Value) -> None:
        self._release(*self._blames.pop(value, ()))

    def _release(self, *blames: Floats) -> None:
        for blame in blames:
            self._users[id(blame)] -= 1
            if not self._users[id(blame)]:
                self.give_back(blame)

    def share(self, weight: Weight, share: Floats | None = None) -> Floats:
        """An array for the caller to fill with this piece's share of a weight's gradient: (inputs, neurons)."""
        matrix = (self.zeros(weight.shape) if share is None else share).reshape(-1, weight.shape[-1])
        if weight.learns:
            self.shares[weight].append(lambda out, rows, add: moving.copy(out, Grid.of(matrix[rows]), add))
        return matrix
