"""Placing labels, so that none lies on another or on a block. A label with no room gets no place."""

from collections.abc import Iterable, Mapping

from neurowire.network.geometry.boxes import Box, BoxIndex
from neurowire.network.geometry.routes import Route
from neurowire.network.geometry.search import CLEARANCE

Size = tuple[float, float]  # width and height

_APART = 2
_ROUNDS = 4
_MOST_TO_RETRY = 40  # labels
_MOST_RIVALS = 30  # wires near a label's own; among more, no spot is much clearer than another
_NOTE_MARGIN = 2 * CLEARANCE + 2  # so that a wire can pass between a note and any block


def on_wires(sizes: Mapping[int, Size], routes: Mapping[int, Route], blocks: Iterable[Box]) -> dict[int, Box]:
    """A place on its own wire for each label, where it hides the fewest others. The first in `sizes` chooses first."""
    if not sizes:
        return {}
    obstacles = list(blocks)
    rivals = _rivals(sizes, routes)
    order = list(sizes)
    best: dict[int, Box] = {}
    for _ in range(_ROUNDS if len(sizes) <= _MOST_TO_RETRY else 1):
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


def beside_block(block: Box, size: Size, blocks: BoxIndex) -> Box | None:
    """A free place for a note about a block: under it, over it, or off one of its corners."""
    width, height = size
    middle = (block.left + block.right) / 2
    level = (block.top + block.bottom) / 2
    across = (block.width + width) / 2 + _NOTE_MARGIN + 1
    offers = [(middle, block.bottom + height / 2 + 4), (middle, block.top - height / 2 - 4)]
    for down in (height / 2 + _NOTE_MARGIN, height + block.height):
        offers += [(middle + side * across, level + way * down) for way in (1, -1) for side in (1, -1)]
    places = (Box.around(centre, width, height) for centre in offers)
    return next((box for box in places if blocks.is_clear(box.grown(_NOTE_MARGIN, _APART))), None)
