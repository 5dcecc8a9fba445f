"""The network: an immutable graph of nodes and wires, whose ids never change."""

import functools
import graphlib
from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import Field, field_serializer, field_validator, model_validator

import neurowire.network.layers  # noqa: F401 (registers the blocks)
from neurowire.data.preparation import Record
from neurowire.errors import NetworkError
from neurowire.network.layer import LAYERS, Layer

MOST_NODES = 2_000
LONGEST_NAME = 100
Id = Annotated[int, Field(ge=0, le=2**31)]
Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]
Point = tuple[Coordinate, Coordinate]


class Node(Record):
    id: Id
    name: str = Field(min_length=1, max_length=LONGEST_NAME)
    layer: Layer
    position: Point = (0, 0)  # of its centre

    @field_validator("layer", mode="before")
    @classmethod
    def _read_layer(cls, saved: Any) -> Any:
        if not isinstance(saved, dict):
            return saved
        options = dict(saved)
        if (kind := str(options.pop("type", None))) not in LAYERS:
            raise ValueError(f'there is no block called "{kind}"')
        return LAYERS[kind](**options)

    @field_serializer("layer")
    def _write_layer(self, layer: Layer) -> dict[str, Any]:
        return {"type": type(layer).__name__, **dict(layer)}


class Wire(Record):
    """Its id names the block of weights that its target keeps for it."""

    id: Id
    source: Id
    target: Id


class Network(Record):
    nodes: tuple[Node, ...] = Field((), max_length=MOST_NODES)
    wires: tuple[Wire, ...] = ()
    next_id: Id = 1

    @model_validator(mode="after")
    def _is_a_graph(self) -> Self:
        ids = [node.id for node in self.nodes] + [wire.id for wire in self.wires]
        if len(set(ids)) < len(ids) or max(ids, default=0) >= self.next_id:
            raise ValueError("its ids are repeated or out of range")
        if len({node.name for node in self.nodes}) < len(self.nodes):
            raise ValueError("two blocks have the same name")
        sources = {node.id for node in self.nodes if node.layer.gives_wires}
        targets = {node.id for node in self.nodes if node.layer.takes_wires}
        pairs = {(wire.source, wire.target) for wire in self.wires}
        if len(pairs) < len(self.wires) or any(a not in sources or b not in targets for a, b in pairs):
            raise ValueError("a wire is repeated, or does not join two ports")
        self.in_order()  # a loop raises CycleError, which is a ValueError
        return self

    def changed(self, **changes: Any) -> "Network":
        return Network(**({"nodes": self.nodes, "wires": self.wires, "next_id": self.next_id} | changes))

    @functools.cached_property
    def _index(self) -> tuple[dict[int, Node], dict[int, list[Wire]], dict[int, list[Wire]]]:
        into: dict[int, list[Wire]] = {node.id: [] for node in self.nodes}
        out_of: dict[int, list[Wire]] = {node.id: [] for node in self.nodes}
        for wire in self.wires:
            into[wire.target].append(wire)
            out_of[wire.source].append(wire)
        return {node.id: node for node in self.nodes}, into, out_of

    def __getitem__(self, node: int | str) -> Node:
        """The node with this id or name."""
        found = (
            next((n for n in self.nodes if n.name == node), None) if isinstance(node, str) else self._index[0].get(node)
        )
        if found is None:
            raise NetworkError(f"The network has no block {node!r}.")
        return found

    def __contains__(self, node: int) -> bool:
        return node in self._index[0]

    def wires_into(self, node: int) -> list[Wire]:
        return self._index[1][node]

    def wires_out_of(self, node: int) -> list[Wire]:
        return self._index[2][node]

    def in_order(self) -> list[Node]:
        """Each node after those that feed it."""
        feeders = {node.id: [wire.source for wire in self.wires_into(node.id)] for node in self.nodes}
        return [self[node] for node in graphlib.TopologicalSorter(feeders).static_order()]

    def upstream(self, nodes: Iterable[int]) -> set[int]:
        """These nodes and all that feed them, however indirectly."""
        found = set(nodes)
        waiting = list(found)
        while waiting:
            sources = {wire.source for wire in self.wires_into(waiting.pop())} - found
            found |= sources
            waiting += sources
        return found

    def computes_like(self, other: "Network") -> bool:
        """Whether the two differ in names and positions at most."""
        mine, theirs = ([(node.id, node.layer) for node in network.nodes] for network in (self, other))
        return mine == theirs and self.wires == other.wires
