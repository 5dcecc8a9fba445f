"""Placing labels, so that none lies on another or on a block. A label with no room gets no place."""

import itertools
import math
from collections.abc import Collection, Iterable, Mapping

from neurowire.network.geometry.boxes import Box, BoxIndex
from neurowire.network.geometry.routes import Route

Size = tuple[float, float]  # width and height

_APART = 2
_ROUNDS = 4
_MOST_WITH_CARE = 40  # labels; more each take the first free place
_MOST_RIVALS = 30  # wires near a label's own; among more, no spot is much clearer than another
_NOTE_MARGIN = 8
_NOTE_STEP = 50  # between the places that are tried for a note
_NOTE_STEPS = range(-9, 10)
_WIDE = 2.5  # a canvas is about this much wider than it is high, so a note stays in sight better sideways


def on_wires(sizes: Mapping[int, Size], routes: Mapping[int, Route], blocks: Iterable[Box]) -> dict[int, Box]:
    """A place on its own wire for each label, where it hides the fewest others. The first in `sizes` chooses first."""
    if not sizes:
        return {}
    obstacles = list(blocks)
    rivals = _rivals(sizes, routes)
    order = list(sizes)
    best: dict[int, Box] = {}
    for _ in range(_ROUNDS if len(sizes) <= _MOST_WITH_CARE else 1):
        taken = BoxIndex(obstacles)
        placed = {}
        for wire in order:
            if box := _clearest(sizes[wire], routes[wire], rivals[wire], taken):
                placed[wire] = box
                taken.add(box)
        best = max(best, placed, key=len)
        if len(best) == len(sizes):
            break
        order[1:] = sorted(order[1:], key=placed.__contains__)  # those left out choose sooner next time
    return best


def _rivals(sizes: Mapping[int, Size], routes: Mapping[int, Route]) -> dict[int, list[Route]]:
    """For each label, the other wires that it might hide."""
    if len(sizes) > _MOST_WITH_CARE:
        return {wire: [] for wire in sizes}
    every = list(routes.values())
    index = BoxIndex(route.bounds for route in every)
    rivals = {}
    for wire, (_, height) in sizes.items():
        near = index.places_in(routes[wire].bounds.grown(0, height / 2))
        rivals[wire] = (
            [every[one] for one in near if every[one] is not routes[wire]] if len(near) <= _MOST_RIVALS else []
        )
    return rivals


def _clearest(size: Size, route: Route, rivals: list[Route], taken: BoxIndex) -> Box | None:
    best = None
    fewest = len(rivals) + 1
    for spot in route.spots():
        box = Box.around(spot, *size)
        if not taken.is_clear(box.grown(_APART, _APART)):
            continue
        hidden = sum(rival.crosses(box) for rival in rivals)
        if not hidden:
            return box
        if hidden < fewest:
            best = box
            fewest = hidden
    return best


def beside_block(block: Box, size: Size, blocks: BoxIndex, routes: Collection[Route]) -> Box | None:
    """The nearest place for a note about a block that hides no block and no wire. Straight below it is best."""
    width, height = size
    under = Box.around(((block.left + block.right) / 2, block.bottom + _NOTE_MARGIN + height / 2), width, height)
    reach = _NOTE_STEP * max(_NOTE_STEPS)
    near = [route for route in routes if route.bounds.overlaps(under.grown(2 * reach, 2 * reach))]
    rise = (block.height + height) / 2 + _NOTE_MARGIN  # from under the block to level with it
    shifts = [(across * _NOTE_STEP, down * _NOTE_STEP) for across, down in itertools.product(_NOTE_STEPS, repeat=2)]
    for shift in sorted(shifts, key=lambda shift: (any(shift), math.hypot(shift[0], _WIDE * (shift[1] + rise)))):
        around = under.moved(*shift).grown(_NOTE_MARGIN - 1, _NOTE_MARGIN - 1)
        if blocks.is_clear(around) and not any(route.crosses(around) for route in near):
            return under.moved(*shift)
    return None
