"""Fixes for a block that needs a picture, a sequence or a row, and is given another of those."""

import functools
import math
from collections.abc import Iterator

from neurowire.network import edits
from neurowire.network.graph import Network, Node, Wire
from neurowire.network.layer import LAYERS, Layer
from neurowire.network.layers import Flatten, Reshape
from neurowire.network.problems import Fix
from neurowire.network.repairs.site import Site, configuring, deleting, in_turn, inserting

_SMALLEST_PICTURE = 4  # pixels along a side, for a row to be worth folding into one


def refused(site: Site) -> list[Wire]:
    return [wire for wire, shape in site.arriving.items() if site.node.layer.refusal(shape, "")]


def fixes(site: Site) -> Iterator[Fix]:
    wires = refused(site)
    yield from site.working(_candidates(site, wires))
    if len(wires) < len(site.arriving):
        yield site.last_resort(wires)
        return
    alike = _later_blocks_like_it(site)
    if len(alike) > 1:
        groups = [node.group or node.id for node in alike]  # the rest of a residual block is of no use without them
        yield f"Delete the {site.node.layer.needs} blocks", functools.partial(edits.remove, nodes=groups)
    yield deleting(site.node)


def flattening(site: Site) -> Iterator[Fix]:
    """For a block that takes only a row."""
    if layers := {wire: [Flatten()] for wire, shape in site.arriving.items() if len(shape) > 1}:
        yield from site.working([("Add a Flatten", inserting(layers))])


def _candidates(site: Site, wires: list[Wire]) -> Iterator[Fix]:
    source = site.source(wires[0])
    shape = site.arriving[wires[0]]
    if hasattr(source.layer, "return_sequences"):
        yield f'Keep every step of "{source.name}"', configuring([source], return_sequences=True)
    if len(shape) > 1 and _twin(site.node.layer):
        words = "Use blocks for pictures" if len(shape) == 3 else "Use blocks for sequences"
        yield words, functools.partial(_with_twins, nodes=[node.id for node in _later_blocks_like_it(site)])
    if len(site.arriving) == 1:
        yield from _moving_earlier(site, source)
    side = math.isqrt(shape[0])
    if len(shape) == 3:
        yield "Read the picture row by row", inserting({wires[0]: [Reshape(target_shape=(shape[0], -1))]})
    elif len(shape) == 2:
        yield "Treat it as a picture", inserting({wires[0]: [Reshape(target_shape=(*shape, 1))]})
    elif site.node.layer.needs == "picture" and side >= _SMALLEST_PICTURE and side * side == shape[0]:
        yield f"Reshape to {side}×{side}", inserting({wires[0]: [Reshape(target_shape=(side, side, 1))]})


def _moving_earlier(site: Site, source: Node) -> Iterator[Fix]:
    """To the last wire that still carries what it needs."""
    while len(feeding := site.network.wires_into(source.id)) == 1 and not feeding[0].delay:
        wire = feeding[0]
        if wire.source in site.shapes and not site.node.layer.refusal(site.shapes[wire.source], ""):
            yield f'Move it before "{source.name}"', functools.partial(_moved, node=site.node.id, wire=wire)
            return
        source = site.source(wire)


def _moved(network: Network, node: int, wire: Wire) -> Network:
    lifted = edits.remove(network, [node])
    loose = network[node].changed(group=None, position=network[wire.source].position)
    return edits.insert(lifted.changed(nodes=(*lifted.nodes, loose)), node, wire.source, wire.target)


def _later_blocks_like_it(site: Site) -> list[Node]:
    """Itself, and those that would be refused next. A Reshape may give them something else."""
    network = site.network
    later = network.downstream([site.node.id], delayed=False)
    reshaped = network.downstream((node for node in later if isinstance(network[node].layer, Reshape)), delayed=False)
    needs = site.node.layer.needs
    return [node for node in network.nodes if node.id in later - reshaped and node.layer.needs == needs]


def _twin(layer: Layer) -> Layer | None:
    """The same layer for the other kind of input, such as Conv1D for Conv2D."""
    name = type(layer).__name__.removeprefix("Separable")
    kind = LAYERS.get(name[:-2] + {"1D": "2D", "2D": "1D"}.get(name[-2:], "?"))
    return kind(**{option: value for option, value in layer if option in kind.model_fields}) if kind else None


def _with_twins(network: Network, nodes: list[int]) -> Network:
    twins = {node: twin for node in nodes if (twin := _twin(network[node].layer))}
    steps = (functools.partial(edits.replace, node=node, layer=twin) for node, twin in twins.items())
    return in_turn(*steps)(network)
