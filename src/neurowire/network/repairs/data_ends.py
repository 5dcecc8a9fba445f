"""Fixes for the blocks that name a part of the data: a Column, and an Output."""

import functools
from collections.abc import Iterator

from neurowire.network import following
from neurowire.network.layers import Column, Output
from neurowire.network.problems import Fix
from neurowire.network.repairs.site import MOST_FIXES, Site, deleting


def for_a_column(site: Site) -> Iterator[Fix]:
    if not site.preparation.input_names:
        yield "Use an Input", following.with_one_input
        return
    for name in following.unused(site.network, Column, site.preparation)[:MOST_FIXES]:
        yield f'Use "{name}"', functools.partial(following.pointed_at, node=site.node.id, name=name)
    yield deleting(site.node)


def for_an_output(site: Site) -> Iterator[Fix]:
    """One whose target is missing, or is predicted by another."""
    for name in following.unused(site.network, Output, site.preparation)[:MOST_FIXES]:
        yield f'Predict "{name}"', functools.partial(following.pointed_at, node=site.node.id, name=name)
    yield deleting(site.node)
