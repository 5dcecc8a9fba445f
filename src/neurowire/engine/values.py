"""The computation graph: each value knows the values and weights that it is made from."""

import math
from collections.abc import Container, Iterable, Mapping

from neurowire.engine.piece import Piece
from neurowire.engine.weights import Shape, Weight


class Value:
    """One array for each example, and the primitive operation that makes it from other values.

    `shape` is channels-last, as users see it. In memory it is (channels, ..., batch): with the batch innermost,
    every loop vectorises whatever the layer's shape.
    """

    is_random = False  # in training
    reach: float = 0  # of a sequence: step t depends on its inputs' steps up to t + reach

    def __init__(self, shape: Shape, inputs: Iterable["Value"] = (), weights: Iterable[Weight] = ()) -> None:
        self.shape = shape
        self.inputs = tuple(inputs)
        self.weights = tuple(weights)
        self.size = math.prod(shape)
        self.steps: dict[int, Value] = {}  # of a sequence: those that have been made
        # Whether it needs a gradient: it does if it depends on any weight that training may move.
        self.learns: bool = any(weight.learns for weight in self.weights) or any(value.learns for value in self.inputs)

    @property
    def work(self) -> int:
        """Roughly, the multiplications that one example takes."""
        return self.size

    @property
    def saved_size(self) -> int:
        """The numbers that it keeps of one example for the way back, if they may far outnumber its own."""
        return 0

    def forward(self, piece: Piece) -> None:
        """Record how to compute this value from its inputs."""
        raise NotImplementedError

    def backward(self, piece: Piece) -> None:
        """Record how to compute the gradients of its inputs and weights from its own gradient."""
        raise NotImplementedError


def in_order(
    wanted: Iterable[Value], known: Container[Value] = (), instead: Mapping[Value, Value] | None = None
) -> list[Value]:
    """The wanted values and all that they need, short of those already `known`, each after its inputs.

    This is a topological sort. A value that is a key of `instead` is replaced by its stand-in.
    """
    order: dict[Value, None] = {}

    def missing(values: Iterable[Value]) -> list[Value]:
        real = (instead.get(value, value) for value in values) if instead else values
        return [value for value in real if value not in order and value not in known][::-1]

    waiting = missing(wanted)
    while waiting:
        if first := missing(waiting[-1].inputs):
            waiting += first
        else:
            order[waiting.pop()] = None
    return list(order)
