"""A block that cannot be built, and the small edits that its fixes are made from."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from neurowire.data.preparation import Preparation
from neurowire.engine.weights import Shape
from neurowire.errors import NeurowireError
from neurowire.network import edits
from neurowire.network.graph import Network, Node, Wire
from neurowire.network.layer import Layer
from neurowire.network.problems import Edit, Fix, Problem

MOST_FIXES = 2  # before the last resort. A card has room for two buttons


class Attempted(Protocol):
    """What comes of lowering an edited network."""

    problems: list[Problem]

    @property
    def shapes(self) -> Mapping[int, Shape]: ...


@dataclass(frozen=True)
class Site:
    network: Network
    node: Node
    message: str  # of its problem
    arriving: Mapping[Wire, Shape]  # what each wire brings to it
    shapes: Mapping[int, Shape]  # of the blocks that can be built
    preparation: Preparation
    lower: Callable[[Network], Attempted]

    def working(self, candidates: Iterable[Fix]) -> Iterator[Fix]:
        """The first few after which the block can be built, along with all that could be built before."""
        return itertools.islice((fix for fix in candidates if self._is_mended_by(fix[1])), MOST_FIXES)

    def _is_mended_by(self, edit: Edit) -> bool:
        try:
            edited = edit(self.network)
        except NeurowireError:  # such as a size past an option's limit
            return False
        built = self.lower(edited).shapes
        return all(node in built for node in (self.node.id, *self.shapes) if node in edited)

    def last_resort(self, wires: Sequence[Wire]) -> Fix:
        """Cutting these wires or, if they are not the cause, deleting the block."""
        left = self.lower(cutting(wires)(self.network)).problems
        if any(problem.node == self.node.id and problem.message == self.message for problem in left):
            return deleting(self.node)
        if len(wires) > 1:
            return f"Cut the {len(wires)} odd wires", cutting(wires)
        return f'Cut the wire from "{self.source(wires[0]).name}"', cutting(wires)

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
