"""Problems of wiring: what is missing between the Input and the Output."""

import functools
import math
from collections.abc import Container, Iterable, Iterator, Mapping

from neurowire.engine.weights import Shape
from neurowire.network import edits, layout
from neurowire.network.graph import Network, Node
from neurowire.network.layers import Column, Input, Output
from neurowire.network.problems import Fix, LazyFixes, Problem
from neurowire.network.repairs.site import deleting


def problems(
    network: Network, needed: Container[int], explained: Container[int | None], shapes: Mapping[int, Shape]
) -> Iterator[Problem]:
    """`needed` nodes lead to an Output, and `explained` ones already have a problem of their own."""
    if not network.nodes:
        words = "The canvas is empty. A network starts with an Input and ends with an Output."
        yield Problem(None, words, {"Add an Input and an Output": _with_both_ends})
        return
    loose = _LooseEnds(network, shapes)
    for node in loose.starts:
        fixes = LazyFixes(functools.partial(loose.feeding, node))
        yield Problem(node.id, f'Nothing is wired into "{node.name}".', fixes, blocking=node.id in needed)
    for node in loose.ends:
        if node.id in needed or node in loose.starts or (loose.outputs and node.id in explained):
            continue
        fixes = LazyFixes(functools.partial(loose.leading_on, node))
        yield Problem(node.id, f'"{node.name}" has no path to an Output.', fixes, blocking=False)
    if not loose.outputs:
        last = max(loose.ends, key=lambda node: (node.id in shapes, node.position))
        yield Problem(last.id, "The network has no Output yet.", dict([_adding_an_output(last)]))


class _LooseEnds:
    def __init__(self, network: Network, shapes: Mapping[int, Shape]) -> None:
        self._network = network
        self._shapes = shapes
        nodes = network.nodes
        self.starts = [node for node in nodes if node.layer.takes_wires and not network.wires_into(node.id)]
        self.ends = [n for n in nodes if n.layer.gives_wires and all(w.delay for w in network.wires_out_of(n.id))]
        self.outputs = [node for node in nodes if not node.layer.gives_wires]
        self._inputs = [node for node in nodes if not node.layer.takes_wires]
        self._columns = [node for node in nodes if isinstance(node.layer, Column)]

    def feeding(self, node: Node) -> Iterator[Fix]:
        """From a loose end or an Input if one suits it, and else from any block. Those on its left come first."""
        if not self._inputs:
            yield "Add an Input", functools.partial(_with_an_input, node=node.id)
            return
        later = self._network.downstream([node.id])
        ends = {end.id for end in self.ends}

        def rank(source: Node) -> tuple[bool, bool, bool, float]:
            is_loose = source.id in ends
            is_free = is_loose or not source.layer.takes_wires
            return not is_free, not _is_before(source, node), not is_loose, math.dist(source.position, node.position)

        sources = sorted((one for one in self._network.nodes if one.id not in later), key=rank)
        source = next((one for one in sources if self._may_wire(one, node)), None)
        if source in self._columns and len(self._columns) > 1:
            yield "Wire every column to it", functools.partial(_from_each, sources=self._columns, target=node.id)
        yield _wiring(source, node) if source else deleting(node)

    def leading_on(self, node: Node) -> Iterator[Fix]:
        """A Column is wired as the others are. Any other goes to a block that has no wire yet, or to an Output."""
        network = self._network
        wired = [one for one in self._columns if network.wires_out_of(one.id)]
        if node in self._columns and wired:
            like = _nearest_first(wired, node)[0]
            yield f'Wire it like "{like.name}"', functools.partial(edits.wire_like, node=node.id, like=like.id)
        earlier = network.upstream([node.id])
        waiting = [one for one in self.starts if one.id not in earlier]
        ahead = [one for one in waiting if _is_before(node, one)]
        targets = (one for group in (ahead, self.outputs) for one in _nearest_first(group, node))
        if target := next((one for one in targets if self._may_wire(node, one)), None):
            yield _wiring(node, target)
        if not self.outputs:
            yield _adding_an_output(node)
        elif not target:
            yield deleting(node)

    def _may_wire(self, source: Node, target: Node) -> bool:
        if getattr(target.layer, "pass_through", False) and self._network.wires_into(target.id):
            return False  # it has no weights with which to take in any more
        return not edits.refusal(self._network, source.id, target.id, self._shapes)


def _is_before(first: Node, second: Node) -> bool:
    """Blocks that are roughly one above the other are in one layer, and neither comes before the other."""
    return first.position[0] + layout.size(first)[0] / 2 < second.position[0]


def _nearest_first(nodes: Iterable[Node], to: Node) -> list[Node]:
    return sorted(nodes, key=lambda node: math.dist(node.position, to.position))


def _wiring(source: Node, target: Node) -> Fix:
    words = f'Wire "{source.name}" to "{target.name}"'
    return words, functools.partial(edits.connect, source=source.id, target=target.id)


def _adding_an_output(node: Node) -> Fix:
    return "Add an Output", functools.partial(_with_an_output, node=node.id)


def _from_each(network: Network, sources: Iterable[Node], target: int) -> Network:
    for source in sources:
        network = edits.connect(network, source.id, target)
    return network


def _with_an_input(network: Network, node: int) -> Network:
    return edits.connect(edits.add_beside(network, Input(), node, -1), network.next_id, node)


def _with_an_output(network: Network, node: int) -> Network:
    return edits.connect(edits.add_beside(network, Output(), node, 1), node, network.next_id)


def _with_both_ends(network: Network) -> Network:
    return _with_an_output(edits.add(network, Input()), network.next_id)
