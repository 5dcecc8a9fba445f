"""Upright rectangles, and a quick way to find those that lie in a region. The y axis points down."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from neurowire.network.graph import Point

_CELL = 256
_MOST_CELLS = 64  # that a box is filed under; a larger one is checked in every search


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, centre: Point, width: float, height: float) -> "Box":
        x, y = centre
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @classmethod
    def spanning(cls, points: Iterable[Point]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def moved(self, x: float, y: float) -> "Box":
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def grown(self, across: float, down: float) -> "Box":
        """By so much on each side."""
        return Box(self.left - across, self.top - down, self.right + across, self.bottom + down)

    def overlaps(self, other: "Box") -> bool:
        """Boxes that only touch do not overlap."""
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


class BoxIndex:
    """Boxes filed under the cells of a grid. Each is known by its place in `boxes`."""

    def __init__(self, boxes: Iterable[Box] = ()) -> None:
        self.boxes: list[Box] = []
        self._cells: dict[tuple[int, int], list[int]] = defaultdict(list)
        self._large: list[int] = []
        for box in boxes:
            self.add(box)

    def add(self, box: Box) -> None:
        place = len(self.boxes)
        self.boxes.append(box)
        cells = _cells_under(box)
        if cells is None:
            self._large.append(place)
        for cell in cells or ():
            self._cells[cell].append(place)

    def places_in(self, region: Box) -> list[int]:
        cells = _cells_under(region)
        near: Iterable[int] = range(len(self.boxes))
        if cells is not None:
            near = set(self._large).union(*(self._cells.get(cell, ()) for cell in cells))
        return [place for place in near if self.boxes[place].overlaps(region)]

    def boxes_in(self, region: Box) -> list[Box]:
        return [self.boxes[place] for place in self.places_in(region)]

    def is_clear(self, region: Box) -> bool:
        return not self.places_in(region)


def _cells_under(box: Box) -> Iterable[tuple[int, int]] | None:
    """None if they are too many."""
    columns = range(int(box.left // _CELL), int(box.right // _CELL) + 1)
    rows = range(int(box.top // _CELL), int(box.bottom // _CELL) + 1)
    return itertools.product(columns, rows) if len(columns) * len(rows) <= _MOST_CELLS else None
