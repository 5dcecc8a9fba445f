"""Edits. Each is a pure function from a network to a new one, so undo is a list of old networks.

A node is given by its id or its name. A node that an edit adds is last in `network.nodes`.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from neurowire.data.preparation import Preparation
from neurowire.engine.weights import Shape
from neurowire.errors import NetworkError
from neurowire.network import layout
from neurowire.network.assembly import TOO_MANY_WIRES, Assembly, checked_name, names_not_in, port_refusal
from neurowire.network.graph import MOST_NODES, MOST_WIRES, Group, Network, Node, Point, Wire
from neurowire.network.layer import Layer

Ref = int | str


def blocks_of(network: Network, nodes: Ref | Iterable[Ref]) -> list[Node]:
    """These blocks, and the blocks of these groups."""
    return network.members(network[node].id for node in ([nodes] if isinstance(nodes, Ref) else nodes))


def add(network: Network, layer: Layer, name: str | None = None, position: Point = (0, 0), origin: str = "") -> Network:
    assembly = Assembly(network)
    assembly.add(layer, name, position, origin)
    return assembly.network()


def add_beside(network: Network, layer: Layer, node: int, side: int) -> Network:
    """In a free place to the right (1) or left (−1) of a node, or under it (0)."""
    added = network.next_id
    network = add(network, layer)
    return move(network, {added: layout.beside(network, node, side, network[added])})


def chain(layers: Sequence[Layer]) -> Network:
    """The layers wired in a row."""
    assembly = Assembly(Network())
    ids = [assembly.add(layer) for layer in layers]
    unwired = assembly.network()
    for (_, start), (ends, _) in itertools.pairwise(map(unwired.ends, ids)):
        for end in ends:
            assembly.connect(start, end)
    return tidy(assembly.network())


def refusal(network: Network, source: Ref, target: Ref, shapes: Mapping[int, Shape] | None = None) -> str | None:
    """Why a wire from `source` to `target` is not allowed, if it is not. `shapes` is what each node gives."""
    start = network[network.ends(source)[1]]
    end = network[network.ends(target)[0][0]]
    if reason := port_refusal(start, end):
        return reason
    if any(wire.source == start.id for wire in network.wires_into(end.id)):
        return f'"{start.name}" is already wired to "{end.name}".'
    if len(network.wires) >= MOST_WIRES:
        return TOO_MANY_WIRES
    if shapes and start.id in shapes:
        return end.layer.refusal(shapes[start.id], start.name)
    return None


def connect(network: Network, source: Ref, target: Ref) -> Network:
    """A wire that closes a loop carries the previous step's value."""
    if reason := refusal(network, source, target):
        raise NetworkError(reason)
    start = network.ends(source)[1]
    for end in network.ends(target)[0]:
        wire = Wire(id=network.next_id, source=start, target=end, delay=int(start in network.downstream([end], False)))
        if not any(other.source == start for other in network.wires_into(end)):
            network = network.changed(wires=(*network.wires, wire), next_id=wire.id + 1)
    return network


def wire_like(network: Network, node: int, like: int) -> Network:
    """Give a node that has no wires the same ones as another."""
    pairs = [(wire.source, node) for wire in network.wires_into(like)]
    pairs += [(node, wire.target) for wire in network.wires_out_of(like)]
    for source, target in pairs:
        network = connect(network, source, target)
    return network


def disconnect(network: Network, source: Ref, target: Ref) -> Network:
    cut = network.wires_between(source, target)
    return network.changed(wires=tuple(wire for wire in network.wires if wire not in cut))


def reconnect(network: Network, source: Ref, target: Ref, new_source: Ref) -> Network:
    """Feed a wire from another node. It keeps its id, and so its target keeps what it has learned."""
    new = connect(disconnect(network, source, target), new_source, target).wires[-1]
    moved = network.wire(source, target)
    return _with_wire(network, moved, source=new.source, delay=max(moved.delay, new.delay))


def lock(network: Network, source: Ref | None, target: Ref, locked: bool = True) -> Network:
    """Keep training from changing a wire's weights or, with no source, the target's biases."""
    if source is None:
        return _with(network, {network[target].id: {"bias_locked": locked}})
    return _with_wire(network, network.wire(source, target), locked=locked)


def silence(network: Network, node: Ref, silenced: bool = True) -> Network:
    if not network[node].layer.gives_wires:
        raise NetworkError(f'"{network[node].name}" is an Output, so there is nothing after it to silence it for.')
    return _with(network, {network[node].id: {"silenced": silenced}})


def insertion_refusal(network: Network, layer: Layer, wire: Wire, shapes: Mapping[int, Shape]) -> str | None:
    """Why a new block cannot go on a wire, if it cannot."""
    if not (layer.takes_wires and layer.gives_wires):
        return f"An {layer.title} goes at the {'end' if layer.takes_wires else 'start'} of a network, not on a wire."
    return layer.refusal(shapes[wire.source], network[wire.source].name) if wire.source in shapes else None


def insert(network: Network, node: Ref, source: Ref, target: Ref) -> Network:
    """Put `node` on the wire from `source` to `target`, and move aside whatever it would cover."""
    wires = network.wires_between(source, target)
    for start in dict.fromkeys(wire.source for wire in wires):
        network = connect(network, start, node)
    for place, wire in enumerate(wires):
        if any(other.target == wire.target for other in wires[:place]):
            network = disconnect(network, wire.source, wire.target)
        else:
            network = reconnect(network, wire.source, wire.target, node)
    source = wires[0].source
    target = wires[0].target
    if (group := network[source].group) and group == network[target].group and network[node].id in network:
        network = _with(network, {network[node].id: {"group": group}})
    return move(network, layout.making_room(network, network[node].id))


def remove(network: Network, nodes: Ref | Iterable[Ref]) -> Network:
    """Delete nodes. Where one sat in a chain, the gap closes; where others stand beside it, there is no gap."""
    chosen = {node.id for node in blocks_of(network, nodes)}
    waiting = [node for node in network.depths() if node in chosen]
    wires = list(network.wires)
    for node in waiting:
        feeders = [wire for wire in wires if wire.target == node != wire.source]
        uses = Counter(wire.target for wire in wires if wire.source != wire.target)
        pairs = {(wire.source, wire.target) for wire in wires}
        kept = []
        for wire in wires:
            if node not in (wire.source, wire.target):
                kept.append(wire)
            elif (
                wire.target != node
                and len(feeders) == 1
                and not (network[node].layer.is_round and uses[wire.target] > 1)
            ):
                source = feeders[0].source
                if source != wire.target and (source, wire.target) not in pairs:
                    kept.append(wire.changed(source=source, delay=max(wire.delay, feeders[0].delay)))
        wires = kept
    return network.changed(nodes=tuple(node for node in network.nodes if node.id not in waiting), wires=tuple(wires))


def configure(network: Network, node: Ref, **options: Any) -> Network:
    """Choosing starting weights, even the same again, starts that block afresh."""
    block = network[node]
    afresh = "kernel_initializer" in options
    changes = {"layer": block.layer.changed(**options), "draw": network.next_id if afresh else block.draw}
    return _with(network.changed(next_id=network.next_id + afresh), {block.id: changes})


def replace(network: Network, node: Ref, layer: Layer) -> Network:
    """Another layer in a block's place, with new weights. A name that only said what the block was changes too."""
    block = network[node]
    is_unnamed = block.name.rstrip("0123456789 ") == block.layer.title
    name = next(free_names(_named(network), layer.title)) if is_unnamed else block.name
    changes = {"layer": layer, "name": name, "draw": network.next_id, "origin": ""}
    return _with(network.changed(next_id=network.next_id + 1), {block.id: changes})


def freeze(network: Network, nodes: Ref | Iterable[Ref], frozen: bool = True) -> Network:
    """Every one of these blocks, and of these groups' blocks, that has weights."""
    blocks = [node for node in blocks_of(network, nodes) if node.layer.can_freeze]
    return _with(network, {node.id: {"layer": node.layer.changed(trainable=not frozen)} for node in blocks})


def rename(network: Network, node: Ref, name: str) -> Network:
    renamed = network[node]
    name = checked_name(name)
    if any(other.name == name and other.id != renamed.id for other in _named(network)):
        raise NetworkError(f'Another block is already called "{name}".')
    groups = tuple(Group(id=g.id, name=name, folded=g.folded) if g.id == renamed.id else g for g in network.groups)
    return _with(network.changed(groups=groups), {renamed.id: {"name": name}})


def move(network: Network, positions: Mapping[int, Point]) -> Network:
    """A group's members go along with it."""
    changes = {node: {"position": position} for node, position in positions.items() if node in network}
    for node in network.nodes:
        if node.group and node.group in positions:
            (x, y) = node.position
            (left, top) = network[node.group].position
            (new_left, new_top) = positions[node.group]
            changes[node.id] = {"position": (x + new_left - left, y + new_top - top)}
    return _with(network, changes)


def tidy(network: Network, preparation: Preparation | None = None) -> Network:
    return move(network, layout.tidied(network, preparation))


def excerpt(network: Network, nodes: Iterable[Ref]) -> Network:
    """Some nodes and the wires between them, for pasting."""
    ids = {node.id for node in blocks_of(network, nodes)}
    return network.changed(
        nodes=tuple(node for node in network.nodes if node.id in ids),
        wires=tuple(wire for wire in network.wires if {wire.source, wire.target} <= ids),
    )


def paste(network: Network, copied: Network) -> Network:
    """Add new nodes like `copied`'s, in the first free space at or below where those were."""
    if len(network.nodes) + len(copied.nodes) > MOST_NODES or len(network.wires) + len(copied.wires) > MOST_WIRES:
        raise NetworkError(f"A network can have at most {MOST_NODES:,} blocks and {MOST_WIRES:,} wires.")
    drop = layout.drop_to_clear(network, [(node.position, layout.size(node)) for node in copied.shown.nodes])
    old = [part.id for part in _named(copied)] + [wire.id for wire in copied.wires]
    ids = dict(zip(old, itertools.count(network.next_id)))
    taken = _named(network)
    groups = list(network.groups)
    nodes = list(network.nodes)
    for group in copied.groups:
        groups.append(
            Group(id=ids[group.id], name=next(free_names([*taken, *groups], group.name)), folded=group.folded)
        )
    for node in copied.nodes:
        name = node.name
        if node.group and name.startswith(before := copied[node.group].name):
            name = next(group.name for group in groups if group.id == ids[node.group]) + name.removeprefix(before)
        position = (node.position[0], node.position[1] + drop)
        name = next(free_names([*groups, *nodes], name))
        nodes.append(node.changed(id=ids[node.id], name=name, position=position, group=node.group and ids[node.group]))
    wires = (wire.changed(id=ids[wire.id], source=ids[wire.source], target=ids[wire.target]) for wire in copied.wires)
    return Network(
        nodes=tuple(nodes), wires=(*network.wires, *wires), groups=tuple(groups), next_id=network.next_id + len(ids)
    )


def _with_wire(network: Network, wire: Wire, **changes: Any) -> Network:
    return network.changed(wires=tuple(wire.changed(**changes) if one is wire else one for one in network.wires))


def _with(network: Network, changes: Mapping[int, dict[str, Any]]) -> Network:
    nodes = (node.changed(**changes[node.id]) if node.id in changes else node for node in network.nodes)
    return network.changed(nodes=tuple(nodes))


def _named(network: Network) -> list[Node | Group]:
    return [*network.nodes, *network.groups]


def free_names(nodes: Iterable[Node | Group], name: str) -> Iterator[str]:
    """Like `name`, and unlike any that the nodes have."""
    return names_not_in({node.name for node in nodes}, name)
