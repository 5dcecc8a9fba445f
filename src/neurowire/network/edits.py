"""Edits. Each is a pure function from a network to a new one, so undo is a list of old networks.

A node is given by its id or its name. A node that an edit adds is last in `network.nodes`.
"""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from neurowire.engine.values import Shape
from neurowire.errors import NetworkError
from neurowire.network import layout
from neurowire.network.graph import LONGEST_NAME, MOST_NODES, Network, Node, Point, Wire
from neurowire.network.layer import Layer

Ref = int | str


def add(network: Network, layer: Layer, name: str | None = None, position: Point = (0, 0)) -> Network:
    if not isinstance(layer, Layer):
        raise NetworkError(f"{layer!r} is not a layer. A layer looks like nw.Dense(units=64).")
    if len(network.nodes) >= MOST_NODES:
        raise NetworkError(f"A network can have at most {MOST_NODES:,} blocks.")
    name = _free_name(network, _checked_name(name or layer.title.removesuffix(" layer")))
    node = Node(id=network.next_id, name=name, layer=layer, position=position)
    return network.changed(nodes=(*network.nodes, node), next_id=node.id + 1)


def chain(layers: Sequence[Layer]) -> Network:
    """The layers wired in a row."""
    network = Network()
    for layer in layers:
        network = add(network, layer)
    for source, target in itertools.pairwise(network.nodes):
        network = connect(network, source.id, target.id)
    return tidy(network)


def refusal(network: Network, source: Ref, target: Ref, shapes: Mapping[int, Shape] | None = None) -> str | None:
    """Why a wire from `source` to `target` is not allowed, if it is not. `shapes` is what each node gives."""
    start, end = network[source], network[target]
    if not start.layer.gives_wires:
        return f'"{start.name}" is an Output: the network ends there.'
    if not end.layer.takes_wires:
        return f'"{end.name}" is an Input: its numbers come from the data.'
    if any(wire.source == start.id for wire in network.wires_into(end.id)):
        return f'"{start.name}" is already wired to "{end.name}".'
    if end.id in network.upstream([start.id]):
        return f'That would make a loop: "{end.name}" would need its own answer before it could give one.'
    if shapes and start.id in shapes:
        return end.layer.refusal(shapes[start.id], start.name)
    return None


def connect(network: Network, source: Ref, target: Ref) -> Network:
    if reason := refusal(network, source, target):
        raise NetworkError(reason)
    wire = Wire(id=network.next_id, source=network[source].id, target=network[target].id)
    return network.changed(wires=(*network.wires, wire), next_id=wire.id + 1)


def disconnect(network: Network, source: Ref, target: Ref) -> Network:
    cut = _wire(network, source, target)
    return network.changed(wires=tuple(wire for wire in network.wires if wire != cut))


def reconnect(network: Network, source: Ref, target: Ref, new_source: Ref) -> Network:
    """Feed a wire from another node. It keeps its id, and so its target keeps what it has learned."""
    moved = _wire(network, source, target)
    if reason := refusal(disconnect(network, source, target), new_source, target):
        raise NetworkError(reason)
    new = Wire(id=moved.id, source=network[new_source].id, target=moved.target)
    return network.changed(wires=tuple(new if wire == moved else wire for wire in network.wires))


def insertion_refusal(network: Network, layer: Layer, wire: Wire, shapes: Mapping[int, Shape]) -> str | None:
    """Why a new block cannot go on a wire, if it cannot."""
    if not (layer.takes_wires and layer.gives_wires):
        return f"An {layer.title} goes at the {'end' if layer.takes_wires else 'start'} of a network, not on a wire."
    return layer.refusal(shapes[wire.source], network[wire.source].name) if wire.source in shapes else None


def insert(network: Network, node: Ref, source: Ref, target: Ref) -> Network:
    """Put `node` on the wire from `source` to `target`, and move aside whatever it would cover."""
    network = reconnect(connect(network, source, node), source, target, node)
    return move(network, layout.making_room(network, network[node].id))


def remove(network: Network, nodes: Iterable[Ref]) -> Network:
    """Delete nodes. Where one sat in a chain, the gap closes."""
    for node in [network[node].id for node in nodes]:
        if len(feeders := network.wires_into(node)) == 1:
            for wire in network.wires_out_of(node):
                if not refusal(network, feeders[0].source, wire.target):
                    network = reconnect(network, node, wire.target, feeders[0].source)
        network = network.changed(
            nodes=tuple(other for other in network.nodes if other.id != node),
            wires=tuple(wire for wire in network.wires if node not in (wire.source, wire.target)),
        )
    return network


def configure(network: Network, node: Ref, **options: Any) -> Network:
    return _with(network, {network[node].id: {"layer": network[node].layer.changed(**options)}})


def rename(network: Network, node: Ref, name: str) -> Network:
    renamed, name = network[node], _checked_name(name)
    if any(other.name == name and other is not renamed for other in network.nodes):
        raise NetworkError(f'Another block is already called "{name}".')
    return _with(network, {renamed.id: {"name": name}})


def move(network: Network, positions: Mapping[int, Point]) -> Network:
    return _with(network, {node: {"position": position} for node, position in positions.items()})


def tidy(network: Network) -> Network:
    return move(network, layout.tidied(network))


def excerpt(network: Network, nodes: Iterable[Ref]) -> Network:
    """Some nodes and the wires between them, for pasting."""
    ids = {network[node].id for node in nodes}
    return network.changed(
        nodes=tuple(node for node in network.nodes if node.id in ids),
        wires=tuple(wire for wire in network.wires if {wire.source, wire.target} <= ids),
    )


def paste(network: Network, copied: Network) -> Network:
    """Add new nodes like `copied`'s, in the first free space at or below where those were."""
    drop = layout.drop_to_clear(network, [node.position for node in copied.nodes])
    ids = {}
    for node in copied.nodes:
        ids[node.id] = network.next_id
        network = add(network, node.layer, node.name, (node.position[0], node.position[1] + drop))
    for wire in copied.wires:
        network = connect(network, ids[wire.source], ids[wire.target])
    return network


def _wire(network: Network, source: Ref, target: Ref) -> Wire:
    for wire in network.wires_into(network[target].id):
        if wire.source == network[source].id:
            return wire
    raise NetworkError(f'"{network[source].name}" is not wired to "{network[target].name}".')


def _with(network: Network, changes: Mapping[int, dict[str, Any]]) -> Network:
    nodes = (Node(**(dict(node) | changes[node.id])) if node.id in changes else node for node in network.nodes)
    return network.changed(nodes=tuple(nodes))


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise NetworkError(f"A block's name needs 1 to {LONGEST_NAME} characters.")
    return name


def _free_name(network: Network, name: str) -> str:
    taken, stem = {node.name for node in network.nodes}, re.sub(r" \d+$", "", name)[: LONGEST_NAME - 5]
    return next(
        free for free in itertools.chain([name], (f"{stem} {n}" for n in itertools.count(2))) if free not in taken
    )
