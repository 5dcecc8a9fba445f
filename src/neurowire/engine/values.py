"""What a computation is made of: values that flow through it, and weights that it learns."""

import math
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from neurowire.engine.kernels.grid import address_of

if TYPE_CHECKING:
    from neurowire.engine.piece import Piece

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Weight:
    """An array to learn. Its last axis is the neurons that own it."""

    key: str
    shape: Shape
    learns: bool = True  # false if it is frozen, or is a statistic

    @property
    def size(self) -> int:
        return math.prod(self.shape)


class Value:
    """One array for each example, and the primitive operation that makes it from other values.

    `shape` is channels-last, as users see it. In memory it is (channels, ..., batch): with the batch innermost,
    every loop vectorises whatever the layer's shape.
    """

    is_random = False  # in training

    def __init__(self, shape: Shape, inputs: Iterable["Value"] = (), weights: Iterable[Weight] = ()) -> None:
        self.shape = shape
        self.inputs = tuple(inputs)
        self.weights = tuple(weights)
        self.size = math.prod(shape)
        self.steps: dict[int, Value] = {}  # of a sequence: those that have been made
        self.learns: bool = any(weight.learns for weight in self.weights) or any(value.learns for value in self.inputs)

    @property
    def work(self) -> int:
        """Roughly, the multiplications that one example takes."""
        return self.size

    def forward(self, piece: "Piece") -> None:
        """Record how to compute this value from its inputs."""
        raise NotImplementedError

    def backward(self, piece: "Piece") -> None:
        """Record how the blame on this value passes to its inputs and weights."""
        raise NotImplementedError


def in_order(
    wanted: Iterable[Value], known: Container[Value] = (), instead: Mapping[Value, Value] | None = None
) -> list[Value]:
    """The wanted values and all that they need, short of those already `known`, each after its inputs."""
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


def zeros(shape: Shape, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -address_of(memory) % 64
    return memory[start : start + size].view(dtype).reshape(shape)


class FlatWeights:
    """Every weight in one vector, so that an optimiser can treat them all alike."""

    def __init__(self, weights: Iterable[Weight], dtype: DTypeLike = np.float32) -> None:
        self.starts: dict[Weight, int] = {}
        size = 0
        for weight in dict.fromkeys(weights):
            self.starts[weight] = size + (-size % 16 if weight.size > 1024 else 0)  # large ones on a cache line
            size = self.starts[weight] + weight.size
        size += -size % 16
        # The rows after the first are for an optimiser's memories, and take no space until they are written.
        self.rows = zeros((3, size), dtype)
        self.vector = self.rows[0]

    def __getitem__(self, weight: Weight) -> NDArray[Any]:
        return self.part(self.vector, weight)

    def part(self, vectors: NDArray[Any], weight: Weight) -> NDArray[Any]:
        """One weight's part of anything laid out like the vector along its last axis."""
        start = self.starts[weight]
        return vectors[..., start : start + weight.size].reshape(*vectors.shape[:-1], *weight.shape)
