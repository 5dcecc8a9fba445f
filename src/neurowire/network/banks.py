"""The order in which nodes are lowered, and which of them are computed together."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from neurowire.engine.weights import Shape
from neurowire.network.graph import Network, Node

Bank = list[Node]


def plan(network: Network, nodes: Collection[int]) -> tuple[list[Bank], list[Bank], list[Bank]]:
    """Banks before the loops, in them and after them. Like neurons at the same depth make one bank."""
    ends = {end for wire in network.wires if wire.delay and wire.target in nodes for end in (wire.source, wire.target)}
    after = network.downstream(end for end in ends if end in nodes and network[end].layer.takes_wires)
    looped = after & network.upstream(ends)
    depths = network.depths()
    earlier: dict[object, Bank] = defaultdict(list)
    within: dict[object, Bank] = defaultdict(list)
    later: dict[object, Bank] = defaultdict(list)
    for node in sorted((node for node in network.nodes if node.id in nodes), key=lambda node: depths[node.id]):
        key = (depths[node.id], node.layer) if node.layer.merges else node.id
        if node.id in looped:
            within[key].append(node)
        elif node.id in after:
            later[key].append(node)
        else:
            earlier[key].append(node)
    return list(earlier.values()), list(within.values()), list(later.values())


def looped_width(network: Network, node: int, built: Mapping[int, Shape], passed: tuple[int, ...] = ()) -> int | None:
    """How many numbers a node in a loop gives at each step, which its feedback wires must know before it is built.

    None if it gives a picture, or if it has no neurons and is fed its own output, which would grow for ever.
    """
    layer = network[node].layer
    if node in built:
        return built[node][-1] if len(built[node]) < 3 else None
    if layer.needs or node in passed:
        return None
    if layer.width:
        return layer.width
    widths = [looped_width(network, wire.source, built, (*passed, node)) for wire in network.wires_into(node)]
    if not layer.joins:
        return next(filter(None, widths), None)
    return sum(filter(None, widths)) if all(widths) else None
