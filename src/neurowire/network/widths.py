"""Keeping a Transformer as wide as what reaches it. It adds its results to that, so it can be no other width."""

from collections.abc import Mapping

from neurowire.data.preparation import Preparation
from neurowire.engine.weights import Shape
from neurowire.network import edits
from neurowire.network.graph import Network, Node
from neurowire.network.layers import Add, Dense, Dropout, MultiHeadAttention
from neurowire.network.lowering import Lowered

_MOST_NEURONS = 65_536


def refitted(network: Network, preparation: Preparation, before: Mapping[int, Shape]) -> Network:
    """After an edit. Only one that a new width has broken changes, so a width that is set by hand is kept."""
    waiting = {group.id: pair for group in network.groups if (pair := _dense_pair(network, group.id))}
    while waiting:
        shapes = Lowered(network, preparation, batch=1).shapes
        resized = network
        for group, (wide, narrow) in list(waiting.items()):
            entry = next(iter(network.ends(group)[0]), 0)
            if entry in shapes:
                del waiting[group]
                works = network.ends(group)[1] in shapes
                if not works and shapes[entry][-1:] != before.get(entry, ())[-1:]:
                    resized = _resized(resized, wide, narrow, shapes[entry][-1])
        if resized is network:  # the others are still unwired
            break
        network = resized
    return network


def _dense_pair(network: Network, group: int) -> tuple[Node, Node] | None:
    """The two Dense layers before a Transformer's last Add. None for any other group, or one with given weights."""
    members = {node.id: node for node in network.nodes if node.group == group}
    if not any(isinstance(node.layer, MultiHeadAttention) for node in members.values()):
        return None

    def after(node: Node | None) -> Node | None:
        wires = network.wires_out_of(node.id) if node else []
        following = members.get(wires[0].target) if len(wires) == 1 else None
        return after(following) if following and isinstance(following.layer, Dropout) else following

    for wide in members.values():
        narrow = after(wide)
        end = after(narrow)
        if narrow and end and [type(node.layer) for node in (wide, narrow, end)] == [Dense, Dense, Add]:
            return None if narrow.origin else (wide, narrow)
    return None


def _resized(network: Network, wide: Node, narrow: Node, channels: int) -> Network:
    assert isinstance(wide.layer, Dense)
    assert isinstance(narrow.layer, Dense)
    if narrow.layer.units == channels or channels > _MOST_NEURONS:
        return network
    in_proportion = round(wide.layer.units * channels / narrow.layer.units)
    network = edits.configure(network, wide.id, units=min(_MOST_NEURONS, max(1, in_proportion)))
    return edits.configure(network, narrow.id, units=channels)
