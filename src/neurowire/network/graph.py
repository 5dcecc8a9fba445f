"""The network: an immutable graph of nodes and wires, whose ids never change."""

import functools
import graphlib
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError, field_serializer, field_validator, model_validator

import neurowire.network.layers  # noqa: F401 (registers the blocks)
from neurowire.data.record import Record
from neurowire.errors import NetworkError
from neurowire.network.layer import Layer, declared_layer

MOST_NODES = 2_000
MOST_WIRES = 4_000
LONGEST_NAME = 100
IMPORTED = "onnx "  # starts the origin of a block that came from an ONNX file
Id = Annotated[int, Field(ge=1, le=2**31)]
Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]
Point = tuple[Coordinate, Coordinate]


class Node(Record):
    id: Id
    name: str = Field(min_length=1, max_length=LONGEST_NAME)
    layer: Layer
    position: Point = (0, 0)  # of its centre
    silenced: bool = False  # it gives 0
    bias_locked: bool = False
    draw: int = Field(0, ge=0)  # a new id each time that its starting weights are chosen
    group: Id | None = None
    origin: str = Field("", max_length=LONGEST_NAME)  # names the trained weights that it starts from, if any

    def changed(self, **changes: Any) -> "Node":
        return Node(**(dict(self) | changes))

    @field_validator("layer", mode="before")
    @classmethod
    def _read_layer(cls, saved: Any) -> Any:
        return declared_layer(saved) if isinstance(saved, dict) else saved

    @field_serializer("layer")
    def _write_layer(self, layer: Layer) -> dict[str, Any]:
        return {"type": type(layer).__name__, **dict(layer)}


class Wire(Record):
    """Its id names the block of weights that its target keeps for it."""

    id: Id
    source: Id
    target: Id
    delay: int = Field(0, ge=0, le=1)  # a feedback wire carries the previous step's value
    locked: bool = False  # training leaves its weights alone

    def changed(self, **changes: Any) -> "Wire":
        return Wire(**(dict(self) | changes))


class Group(Record):
    id: Id
    name: str = Field(min_length=1, max_length=LONGEST_NAME)
    folded: bool = True


class _Folded(Layer):
    """Several blocks, folded into one. Open it to see and change them."""

    title = "Group"
    group = ""
    rank = 0


class Network(Record):
    nodes: tuple[Node, ...] = Field((), max_length=MOST_NODES)
    wires: tuple[Wire, ...] = Field((), max_length=MOST_WIRES)
    groups: tuple[Group, ...] = ()
    next_id: Id = 1

    @model_validator(mode="after")
    def _is_a_graph(self) -> Self:
        ids = [node.id for node in self.nodes] + [wire.id for wire in self.wires] + [group.id for group in self.groups]
        used_groups = {node.group for node in self.nodes} - {None}
        has_whole_groups = any(node.layer.parts() for node in self.nodes)  # which are added as their parts
        if used_groups != {group.id for group in self.groups} or has_whole_groups:
            raise ValueError("its groups do not match its blocks")
        if len(set(ids)) < len(ids) or max(ids, default=0) >= self.next_id:
            raise ValueError("its ids are repeated or out of range")
        names = [node.name for node in self.nodes] + [group.name for group in self.groups]
        if len(set(names)) < len(names):
            raise ValueError("two blocks have the same name")
        sources = {node.id for node in self.nodes if node.layer.gives_wires}
        targets = {node.id for node in self.nodes if node.layer.takes_wires}
        pairs = {(wire.source, wire.target) for wire in self.wires}
        if len(pairs) < len(self.wires) or any(a not in sources or b not in targets for a, b in pairs):
            raise ValueError("a wire is repeated, or does not join two ports")
        self.in_order()  # a loop with no delay raises CycleError, which is a ValueError
        return self

    def changed(self, **changes: Any) -> "Network":
        """A group goes with its last member."""
        fields = {name: getattr(self, name) for name in Network.model_fields} | changes
        used = {node.group for node in fields["nodes"]}
        return Network(**fields | {"groups": tuple(group for group in fields["groups"] if group.id in used)})

    @functools.cached_property
    def _stand_ins(self) -> dict[int, Node]:
        """For each group, a node of its id and name, where its first member is."""
        firsts = {node.group: node for node in reversed(self.in_order())} if self.groups else {}
        return {g.id: Node(id=g.id, name=g.name, layer=_Folded(), position=firsts[g.id].position) for g in self.groups}

    @functools.cached_property
    def hosts(self) -> dict[int, int]:
        """For each node, what is drawn in its place: its group, if that is folded, and else itself."""
        return self._hosts_if_folded() if self._folded else {node.id: node.id for node in self.nodes}

    def _hosts_if_folded(self) -> dict[int, int]:
        folded = {group.id for group in self.groups if group.folded}
        return {node.id: node.group if node.group in folded else node.id for node in self.nodes}

    @functools.cached_property
    def _folded(self) -> "Network | None":
        hosts = self._hosts_if_folded()
        if not any(group.folded for group in self.groups):
            return None
        nodes = {hosts[n.id]: self[hosts[n.id]] if hosts[n.id] != n.id else n.changed(group=None) for n in self.nodes}
        wires = {
            (hosts[wire.source], hosts[wire.target]): wire.changed(source=hosts[wire.source], target=hosts[wire.target])
            for wire in self.wires
            if hosts[wire.source] != hosts[wire.target] or hosts[wire.source] == wire.source
        }
        try:
            return Network(nodes=tuple(nodes.values()), wires=tuple(wires.values()), next_id=self.next_id)
        except ValidationError:  # a wire leaves a group and comes back to it
            return None

    @property
    def shown(self) -> "Network":
        """As it is drawn, with each folded group as one node."""
        return self._folded or self

    @functools.cached_property
    def drawn_wires(self) -> list[Wire]:
        """All but those inside a folded group."""
        hosts = self.hosts
        return [
            wire for wire in self.wires if hosts[wire.source] != hosts[wire.target] or hosts[wire.source] == wire.source
        ]

    def members(self, ids: Iterable[int]) -> list[Node]:
        """These nodes, and those of these groups."""
        chosen = set(ids)
        if len(chosen) == 1 and (one := self._index[0].get(min(chosen))):
            return [one]
        return [node for node in self.nodes if node.id in chosen or node.group in chosen]

    def ends(self, node: int | str) -> tuple[list[int], int]:
        """Where wires arrive at a node or a group, and where they leave it."""
        one = self[node].id
        if one in self:
            return [one], one
        inside = [node.id for node in self.in_order() if node.group == one]
        entries = [n for n in inside if not any(w.source in inside and not w.delay for w in self.wires_into(n))]
        return entries, inside[-1]

    @functools.cached_property
    def _index(self) -> tuple[dict[int, Node], dict[int, list[Wire]], dict[int, list[Wire]]]:
        into: dict[int, list[Wire]] = {node.id: [] for node in self.nodes}
        out_of: dict[int, list[Wire]] = {node.id: [] for node in self.nodes}
        for wire in self.wires:
            into[wire.target].append(wire)
            out_of[wire.source].append(wire)
        return {node.id: node for node in self.nodes}, into, out_of

    def __getitem__(self, node: int | str) -> Node:
        """The node with this id or name, or a stand-in for the group that has it."""
        if isinstance(node, str):
            found = next((one for one in (*self.nodes, *self._stand_ins.values()) if one.name == node), None)
        else:
            found = self._index[0].get(node) or self._stand_ins.get(node)
        if found is None:
            raise NetworkError(f"The network has no block {node!r}.")
        return found

    @functools.cached_property
    def wire_by_id(self) -> dict[int, Wire]:
        return {wire.id: wire for wire in self.wires}

    def __contains__(self, node: int) -> bool:
        return node in self._index[0]

    def wires_into(self, node: int) -> list[Wire]:
        return self._index[1][node]

    def wires_out_of(self, node: int) -> list[Wire]:
        return self._index[2][node]

    def in_order(self) -> list[Node]:
        """Each node after those that feed it within a step."""
        return [self[node] for node in self.depths()]

    def depths(self) -> dict[int, int]:
        """The most wires between each node and a start, not counting feedback wires. Shallow nodes come first."""
        return dict(self._depths)

    @functools.cached_property
    def _depths(self) -> dict[int, int]:
        feeders = {node.id: [w.source for w in self.wires_into(node.id) if not w.delay] for node in self.nodes}
        depths: dict[int, int] = {}
        for node in graphlib.TopologicalSorter(feeders).static_order():
            depths[node] = max((depths[source] + 1 for source in feeders[node]), default=0)
        return {node: depths[node] for node in sorted(feeders, key=depths.__getitem__)}

    def upstream(self, nodes: Iterable[int]) -> set[int]:
        """These nodes and all that feed them, however indirectly."""
        return _reached(nodes, lambda node: {wire.source for wire in self.wires_into(node)})

    def downstream(self, nodes: Iterable[int], delayed: bool = True) -> set[int]:
        """These nodes and all that they feed, through feedback wires too unless `delayed` is false."""
        return _reached(nodes, lambda node: {w.target for w in self.wires_out_of(node) if delayed or not w.delay})

    def wire(self, source: int | str, target: int | str) -> Wire:
        return self.wires_between(source, target)[0]

    def wires_between(self, source: int | str, target: int | str) -> list[Wire]:
        """One between two nodes, and perhaps several to or from a group."""
        starts = self._ids_within(source)
        ends = self._ids_within(target)
        found = [wire for end in sorted(ends) for wire in self.wires_into(end) if wire.source in starts]
        if found:
            return found
        raise NetworkError(f'"{self[source].name}" is not wired to "{self[target].name}".')

    def _ids_within(self, node: int | str) -> set[int]:
        """A node's own id, or those of a group's members."""
        return {member.id for member in self.members([self[node].id])}

    def computes_like(self, other: "Network") -> bool:
        """Whether the two differ in names and positions at most."""
        return self._computation() == other._computation() and self.wires == other.wires

    def _computation(self) -> list[tuple[object, ...]]:
        return [(n.id, n.layer, n.silenced, n.bias_locked, n.draw, n.origin) for n in self.nodes]


def _reached(nodes: Iterable[int], neighbours: Callable[[int], set[int]]) -> set[int]:
    found = set(nodes)
    waiting = list(found)
    while waiting:
        new = neighbours(waiting.pop()) - found
        found |= new
        waiting += new
    return found
