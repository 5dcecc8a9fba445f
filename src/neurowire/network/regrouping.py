"""Splitting a layer into neurons, and grouping neurons into a layer, without changing a prediction."""

import itertools
from collections.abc import Container, Iterable
from dataclasses import dataclass

from neurowire.errors import NetworkError
from neurowire.network import edits
from neurowire.network.graph import MOST_NODES, MOST_WIRES, Network, Node, Wire
from neurowire.network.layers import Dense, Neuron
from neurowire.network.layout import NEURON_ROW
from neurowire.network.parameters import Owner

MOST_SPLIT = 256
ALL = slice(None)
Part = tuple[Owner, slice, slice]  # some of a block's channels and neurons


@dataclass(frozen=True)
class Regrouping:
    """A new network, and for each part of the old one's weights, where it goes. Undoing reads the moves backwards."""

    network: Network
    moves: tuple[tuple[Part, Part], ...]


def split(network: Network, node: edits.Ref, built: Container[int]) -> Regrouping:
    whole = network[node]
    if not isinstance(layer := whole.layer, Dense):
        raise NetworkError(f'"{whole.name}" is not a Dense layer, so it has no neurons to split off.')
    if layer.activation in ("softmax", "log_softmax"):
        raise NetworkError("A softmax cannot be split: each of its neurons depends on all the others.")
    _require_built(network, [whole], built)
    if layer.units > 1 and not all(network[wire.target].layer.joins for wire in network.wires_out_of(whole.id)):
        raise NetworkError(f'"{whole.name}" feeds an Add, which would add its neurons to each other.')
    touching = [wire for wire in network.wires if whole.id in (wire.source, wire.target)]
    new_wires = sum(layer.units ** (1 + (wire.source == wire.target)) for wire in touching)
    if layer.units > min(MOST_SPLIT, MOST_NODES - len(network.nodes)) or len(network.wires) + new_wires > MOST_WIRES:
        raise NetworkError(
            f'"{whole.name}" is too large to split: the limits are {MOST_SPLIT} neurons and {MOST_WIRES:,} wires. '
            "Look inside it instead."
        )

    ids = itertools.count(network.next_id)
    (x, y) = whole.position
    single = Neuron(activation=layer.activation, kernel_initializer=layer.kernel_initializer, trainable=layer.trainable)
    names = edits.free_names(network.nodes, f"{whole.name} 1")
    neurons = [
        Node(
            **dict(whole)
            | {
                "id": next(ids),
                "name": next(names),
                "layer": single,
                "origin": "",
                "position": (x, y + NEURON_ROW * row),
            }
        )
        for row in (place - (layer.units - 1) / 2 for place in range(layer.units))
    ]
    parts = [(neuron.id, slice(place, place + 1)) for place, neuron in enumerate(neurons)]
    moves: list[tuple[Part, Part]] = [
        (((whole.id, None), ALL, span), ((neuron, None), ALL, ALL)) for neuron, span in parts
    ]
    wires: list[Wire] = []
    for wire in network.wires:  # each in its place, since their order is how a block without weights joins them
        if wire not in touching:
            wires.append(wire)
            continue
        sources, targets = (parts if end == whole.id else [(end, ALL)] for end in (wire.source, wire.target))
        for (source, channels), (target, span) in itertools.product(sources, targets):
            wires.append(wire.changed(id=next(ids), source=source, target=target))
            moves.append((((wire.target, wire.id), channels, span), ((target, wires[-1].id), ALL, ALL)))
    nodes = (*(other for other in network.nodes if other is not whole), *neurons)
    return Regrouping(network.changed(nodes=nodes, wires=tuple(wires), next_id=next(ids)), tuple(moves))


def group(network: Network, nodes: Iterable[edits.Ref], built: Container[int]) -> Regrouping:
    """Where a neuron lacked a wire that the layer has, its weights there are 0."""
    chosen = {network[node].id for node in nodes}
    neurons = [node for node in network.nodes if node.id in chosen]
    if not neurons or not all(isinstance(node.layer, Neuron) for node in neurons):
        raise NetworkError("Select only neurons, to group them into a layer.")
    if len({(node.layer, node.silenced, node.bias_locked) for node in neurons}) > 1:
        raise NetworkError(
            "A layer's neurons are alike. Give these the same options and locks, and silence all or none."
        )
    _require_built(network, neurons, built)
    following = (wire.target for node in chosen for wire in network.wires_out_of(node) if not wire.delay)
    if chosen & network.downstream(following, delayed=False):
        raise NetworkError("One of these neurons feeds another, so they cannot stand side by side in a layer.")
    neurons = _in_joining_order(network, neurons)

    ids = itertools.count(network.next_id)
    x, y = (sum(node.position[axis] for node in neurons) / len(neurons) for axis in (0, 1))
    layer = Dense(units=len(neurons), **dict(neurons[0].layer))
    name = next(edits.free_names(network.nodes, "Hidden"))
    whole = Node(**dict(neurons[0]) | {"id": next(ids), "name": name, "layer": layer, "position": (x, y)})
    spans = {node.id: slice(place, place + 1) for place, node in enumerate(neurons)}
    moves: list[tuple[Part, Part]] = [(((n, None), ALL, ALL), ((whole.id, None), ALL, s)) for n, s in spans.items()]
    wires: dict[tuple[int, ...], Wire] = {}
    for wire in network.wires:
        source, target = (whole.id if end in chosen else end for end in (wire.source, wire.target))
        if whole.id not in (source, target):
            wires[source, target] = wire
            continue
        new = wires.setdefault((source, target), wire.changed(id=next(ids), source=source, target=target))
        if (new.delay, new.locked) != (wire.delay, wire.locked):
            other = network[wire.target if wire.source in chosen else wire.source].name
            raise NetworkError(f'Their wires with "{other}" would become one, but only some are locked or feed back.')
        part = (target, new.id), spans.get(wire.source, ALL), spans.get(wire.target, ALL)
        moves.append((((wire.target, wire.id), ALL, ALL), part))
    kept = (node for node in network.nodes if node.id not in chosen)
    return Regrouping(
        network.changed(nodes=(*kept, whole), wires=tuple(wires.values()), next_id=next(ids)), tuple(moves)
    )


def _require_built(network: Network, nodes: list[Node], built: Container[int]) -> None:
    """They and the blocks that they feed, whose weights also have to move."""
    nodes = [*nodes, *(network[wire.target] for node in nodes for wire in network.wires_out_of(node.id))]
    if unbuilt := [node for node in nodes if node.id not in built]:
        raise NetworkError(f'"{unbuilt[0].name}" cannot work yet. Wire it up, or fix its problem, first.')


def _in_joining_order(network: Network, neurons: list[Node]) -> list[Node]:
    """A block without weights joins its wires in order, so it must get the whole layer in one run."""
    chosen = {node.id for node in neurons}
    orders = set()
    for target in {wire.target for node in chosen for wire in network.wires_out_of(node)}:
        layer = network[target].layer
        sources = [wire.source for wire in network.wires_into(target)]
        if not layer.joins:
            raise NetworkError(f'"{network[target].name}" adds them together, which it would not do to a layer.')
        if not layer.weighs_each_wire:
            first = next(place for place, source in enumerate(sources) if source in chosen)
            orders.add(run := tuple(sources[first : first + len(chosen)]))
            if set(run) != chosen or len(orders) > 1:
                raise NetworkError(f'"{network[target].name}" takes only some of them, or takes others between them.')
    return [network[node] for node in orders.pop()] if orders else neurons
