"""A block that cannot be built, and the small edits that its fixes are made from."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from neurowire.data.preparation import Preparation
from neurowire.engine.weights import Shape
from neurowire.errors import NeurowireError
from neurowire.network import edits
from neurowire.network.graph import Network, Node, Wire
from neurowire.network.layer import Layer
from neurowire.network.problems import Edit, Fix

MOST_FIXES = 2  # before the last resort. A card has room for two buttons


@dataclass(frozen=True)
class Site:
    network: Network
    node: Node
    arriving: Mapping[Wire, Shape]  # what each wire brings to it
    shapes: Mapping[int, Shape]  # of the blocks that can be built
    preparation: Preparation
    shapes_in: Callable[[Network], Mapping[int, Shape]]  # the same, for an edited network

    def working(self, candidates: Iterable[Fix]) -> Iterator[Fix]:
        """The first few after which the block can be built, along with all that could be built before."""
        return itertools.islice((fix for fix in candidates if self._is_mended_by(fix[1])), MOST_FIXES)

    def _is_mended_by(self, edit: Edit) -> bool:
        try:
            edited = edit(self.network)
        except NeurowireError:  # such as a size past an option's limit
            return False
        built = self.shapes_in(edited)
        return all(node in built for node in (self.node.id, *self.shapes) if node in edited)

    def source(self, wire: Wire) -> Node:
        return self.network[wire.source]


def deleting(node: Node) -> Fix:
    return f'Delete "{node.name}"', functools.partial(edits.remove, nodes=[node.id])


def in_turn(*steps: Edit) -> Edit:
    return lambda network: functools.reduce(lambda edited, step: step(edited), steps, network)


def configuring(nodes: Iterable[Node], **options: Any) -> Edit:
    return in_turn(*(functools.partial(edits.configure, node=node.id, **options) for node in nodes))


def cutting(wires: Iterable[Wire]) -> Edit:
    return in_turn(*(functools.partial(edits.disconnect, source=wire.source, target=wire.target) for wire in wires))


def inserting(layers: Mapping[Wire, Sequence[Layer]]) -> Edit:
    """New blocks, in a row on each of these wires."""

    def edit(network: Network) -> Network:
        for wire, row in layers.items():
            source = wire.source
            for layer in row:
                added = network.next_id
                network = edits.insert(edits.add_beside(network, layer, source, 1), added, source, wire.target)
                source = added
        return network

    return edit
