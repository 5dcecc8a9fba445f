"""The arrays that a node learns, and the values that they start from."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neurowire.engine.primitives import Activation
from neurowire.engine.values import Shape, Weight


@dataclass(frozen=True)
class Parameter:
    """A node's biases, or its block of weights for one incoming wire."""

    node: int
    wire: int | None
    weight: Weight  # for a block, (*the places that a neuron sees, channels, neurons)
    sliding: bool = False  # a convolution's kernels
    limit: float = 0  # starting values are uniform within ± this

    @property
    def keras_shape(self) -> Shape:
        shape = self.weight.shape
        return shape if self.sliding or self.wire is None else (math.prod(shape[:-1]), shape[-1])

    def start(self, seed: int) -> NDArray[Any]:
        """Seeded by id, so that an edit elsewhere does not redraw it."""
        draw = np.random.default_rng([seed, self.node, self.wire or 0]).random(self.weight.shape, np.float32)
        return (draw - np.float32(0.5)) * np.float32(2 * self.limit)


def key_of(node: int, wire: int | None) -> str:
    return f"{node}-{'bias' if wire is None else wire}"


def starting_limit(activation: Activation, inputs: int, outputs: int) -> float:
    """He for ReLU, which silences half of its inputs, and Xavier for the rest."""
    return math.sqrt(6 / (inputs if activation == "relu" else inputs + outputs))
