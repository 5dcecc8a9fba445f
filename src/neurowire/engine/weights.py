"""The arrays that a network learns, and the one vector that holds them all."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from neurowire.engine.kernels.grid import address_of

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
            if weight.size > 1024:  # a large one starts on a cache line
                size += -size % 16
            self.starts[weight] = size
            size += weight.size
        size += -size % 16
        # The rows after the first are for an optimiser's memories, and take no space until they are written.
        self.rows = zeros((4, size), dtype)
        self.vector = self.rows[0]

    def held_in(self, rows: NDArray[Any]) -> "FlatWeights":
        """The same layout, in other memory."""
        other = copy.copy(self)
        other.rows = rows
        other.vector = rows[0]
        return other

    def __getitem__(self, weight: Weight) -> NDArray[Any]:
        return self.part(self.vector, weight)

    def part(self, vectors: NDArray[Any], weight: Weight) -> NDArray[Any]:
        """One weight's part of anything laid out like the vector along its last axis."""
        start = self.starts[weight]
        return vectors[..., start : start + weight.size].reshape(*vectors.shape[:-1], *weight.shape)
