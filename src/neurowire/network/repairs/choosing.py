"""Which fixes suit a block that cannot be built."""

from collections.abc import Iterator

from neurowire.network.layers import Column, Output
from neurowire.network.problems import Fix
from neurowire.network.repairs import data_ends, joins, kinds
from neurowire.network.repairs.site import Site, cutting, deleting


def for_its_wires_or_data(site: Site) -> Iterator[Fix]:
    """For a block that has offered no fix of its own."""
    layer = site.node.layer
    if isinstance(layer, Column):
        yield from data_ends.for_a_column(site)
    elif isinstance(layer, Output) and not site.preparation.find_target(layer.target):
        yield from data_ends.for_an_output(site)
    elif kinds.refused(site):
        yield from kinds.fixes(site)
    elif joins.do_not_fit(site):
        yield from joins.fixes(site)
    else:
        yield from kinds.flattening(site)
        yield deleting(site.node)


def for_its_feedback(site: Site) -> Iterator[Fix]:
    if wires := [wire for wire in site.network.wires_out_of(site.node.id) if wire.delay]:
        yield "Cut the feedback wire", cutting(wires)


def for_too_little_memory(site: Site) -> Iterator[Fix]:
    """A narrower layer: this one or, if that is not enough, the widest before it."""
    earlier = [site.network[node] for node in sorted(site.network.upstream([site.node.id]) - {site.node.id})]
    widest = max(earlier, key=lambda node: node.layer.width, default=site.node)
    for node in (site.node, widest):
        # Each is a quarter of the last, which leaves room for what follows.
        widths = [2**power for power in range(node.layer.width.bit_length() - 3, -1, -2)]
        if fix := next(site.working(joins.widening([node], width) for width in widths), None):
            yield fix
            break
    if site.node.layer.takes_wires:
        yield deleting(site.node)
