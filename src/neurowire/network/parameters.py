"""The arrays that a node learns, and where they sit among the engine's weights."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from neurowire.data.dataset import Array
from neurowire.engine.values import FlatWeights, Shape, Weight
from neurowire.network import initializers

if TYPE_CHECKING:
    from neurowire.network.graph import Node

Owner = tuple[int, int | None]  # a node, and one of its incoming wires or None for its biases


@dataclass(frozen=True, eq=False)
class Parameter:
    """A node's biases, or its block of weights for one incoming wire.

    Neurons that are computed together share one of the engine's weights, and each owns a part of it.
    """

    owner: Owner
    key: str
    weight: Weight  # for a block, (*the places that a neuron sees, channels, neurons)
    spans: tuple[slice, ...]  # its part of the weight's last axes
    locked: bool
    initializer: initializers.Initializer = "zeros"
    fans: tuple[int, int] = (1, 1)  # weights into each neuron, and out of each input
    sliding: bool = False  # a convolution's kernels

    @property
    def shape(self) -> Shape:
        return *self.weight.shape[: -len(self.spans)], *(span.stop - span.start for span in self.spans)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def keras_shape(self) -> Shape:
        shape = self.shape
        return shape if self.sliding or len(shape) == 1 else (math.prod(shape[:-1]), shape[-1])

    def within(self, weights: FlatWeights, vectors: Array | None = None) -> Array:
        """A view of its part of the weights, or of anything laid out like them."""
        whole = weights.part(weights.vector if vectors is None else vectors, self.weight)
        return whole[..., self.spans[0]] if len(self.spans) == 1 else whole[..., self.spans[0], self.spans[1]]

    def place(self, weights: FlatWeights, number: int) -> int:
        """Where its `number`th weight is in the flat vector."""
        index = np.array(np.unravel_index(number, self.shape))
        index[-len(self.spans) :] += [span.start for span in self.spans]
        return weights.starts[self.weight] + int(np.ravel_multi_index(tuple(index), self.weight.shape))

    def start(self, seed: int) -> Array:
        """Seeded by id, so that an edit elsewhere does not redraw it."""
        return initializers.draw(self.initializer, self.shape, *self.fans, [seed, self.owner[0], self.owner[1] or 0])


def key_of(node: "Node", wire: int | str | None) -> str:
    """What is learned is kept under this name. Choosing other starting weights changes it, and so starts afresh."""
    initializer = getattr(node.layer, "kernel_initializer", "auto")
    return f"{node.id}-{'bias' if wire is None else wire}" + ("" if initializer == "auto" else f"-{initializer}")
