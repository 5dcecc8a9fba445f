"""Problems of wiring: what is missing between the Input and the Output."""

import functools
import math
from collections.abc import Container, Iterator, Mapping

from neurowire.engine.weights import Shape
from neurowire.network import edits, layout
from neurowire.network.graph import Network, Node
from neurowire.network.layers import Input, Output
from neurowire.network.problems import Edit, Problem


def problems(
    network: Network, needed: Container[int], explained: Container[int | None], shapes: Mapping[int, Shape]
) -> Iterator[Problem]:
    """`needed` nodes lead to an Output, and `explained` ones already have a problem of their own."""
    if not network.nodes:
        yield Problem(None, "The canvas is empty. A network starts with an Input and ends with an Output.")
        return
    starts = [node for node in network.nodes if node.layer.takes_wires and not network.wires_into(node.id)]
    ends = [n for n in network.nodes if n.layer.gives_wires and all(wire.delay for wire in network.wires_out_of(n.id))]
    inputs = [node for node in network.nodes if not node.layer.takes_wires]
    outputs = [node for node in network.nodes if not node.layer.gives_wires]

    def nearest_wire(pairs: list[tuple[Node, Node]]) -> dict[str, Edit]:
        for a, b in sorted(pairs, key=lambda pair: math.dist(pair[0].position, pair[1].position)):
            if a is not b and not edits.refusal(network, a.id, b.id, shapes):
                return {f'Wire "{a.name}" to "{b.name}"': functools.partial(edits.connect, source=a.id, target=b.id)}
        return {}

    for node in starts:
        fixes = nearest_wire(
            [(end, node) for end in ends if end.id in shapes or end.position < node.position]
            or [(one, node) for one in inputs]
        )
        if not inputs:
            fixes = {"Add an Input": functools.partial(_add_beside, node=node.id, side=-1)}
        yield Problem(node.id, f'Nothing is wired into "{node.name}".', fixes, blocking=node.id in needed)
    for node in ends:
        if node.id in needed or node in starts or (outputs and node.id in explained):
            continue
        fixes = nearest_wire([(node, target) for target in starts or outputs])
        if not outputs:
            fixes = {"Add an Output": functools.partial(_add_beside, node=node.id, side=1)}
        yield Problem(node.id, f'"{node.name}" has no path to an Output.', fixes, blocking=False)
    if not outputs:
        last = max((node for node in ends if node.id in shapes), key=lambda node: node.position, default=None)
        fixes = {"Add an Output": functools.partial(_add_beside, node=last.id, side=1)} if last else {}
        yield Problem(last.id if last else None, "The network has no Output yet.", fixes)


def _add_beside(network: Network, node: int, side: int) -> Network:
    added = network.next_id
    network = edits.add(network, Output() if side > 0 else Input())
    network = edits.move(network, {added: layout.beside(network, node, side, network[added])})
    return edits.connect(network, *(node, added)[::side])
