"""The arrays that a node learns, and where they sit among the engine's weights."""

import functools
import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.weights import FlatWeights, Shape, Weight
from neurowire.network import initializers

# A node, and then an incoming wire, None for its neurons' biases, or another array's name.
Owner = tuple[int, int | str | None]


class NodeFacts(Protocol):
    """What naming and building a node's weights needs to know about the node."""

    @property
    def id(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def layer(self) -> object: ...
    @property
    def bias_locked(self) -> bool: ...
    @property
    def draw(self) -> int: ...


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
    ones: slice | None = None  # the part that starts at 1, whatever the rest does

    @property
    def wire(self) -> int | None:
        return self.owner[1] if isinstance(self.owner[1], int) else None

    @functools.cached_property
    def shape(self) -> Shape:
        return *self.weight.shape[: -len(self.spans)], *(span.stop - span.start for span in self.spans)

    @functools.cached_property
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
        node, part = self.owner
        part_numbers = list(part.encode()) if isinstance(part, str) else [part or 0]
        values = initializers.draw(self.initializer, self.shape, *self.fans, [seed, node, *part_numbers])
        values[self.ones or slice(0)] = 1
        return values


def key_of(node: NodeFacts, part: int | str | None) -> str:
    """What is learned is kept under this name. Choosing starting weights changes it, and so starts afresh."""
    chosen = f"-{node.draw}-{getattr(node.layer, 'kernel_initializer', '')}"
    return f"{node.id}-{'bias' if part is None else part}" + (chosen if node.draw else "")
