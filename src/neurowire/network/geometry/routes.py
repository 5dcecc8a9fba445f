"""The two shapes that a wire can take: a sweep straight to its target, or a detour with square corners."""

import itertools
import math
from collections.abc import Iterator

from neurowire.network.geometry.boxes import Box
from neurowire.network.graph import Point

Curve = tuple[Point, Point, Point]  # a cubic Bézier curve's two control points and its end
Stroke = Point | Curve  # a point alone is the end of a straight line

_RADIUS = 14  # of a corner. The curve cuts it by a quarter of this, which must be less than a wire's clearance
_SHARES = [0.5, *(0.5 + side * step / 20 for step in range(1, 10) for side in (-1, 1))]  # of the way, middle first


class Route:
    def __init__(self, *points: Point) -> None:
        self.points = points
        self.bounds = Box.spanning(points)

    def strokes(self) -> list[Stroke]:
        """How to draw it, from its first point."""
        raise NotImplementedError

    def crosses(self, box: Box) -> bool:
        raise NotImplementedError

    def spots(self) -> Iterator[Point]:
        """Points on it for a label, the best first."""
        raise NotImplementedError


class SweepingRoute(Route):
    """Four points: it runs level out of its source, sweeps up or down, and runs level into its target."""

    def _height_at(self, x: float) -> float:
        _, (left, start), (right, end), _ = self.points
        if x <= left:
            return start
        if x >= right:
            return end
        share = (x - left) / (right - left)
        return start + (end - start) * share * share * (3 - 2 * share)

    def strokes(self) -> list[Stroke]:
        _, (left, start), (right, end), port = self.points
        if start == end:
            return [port]
        pull = (right - left) / 3  # which makes the curve the one in `_height_at`
        return [(left, start), ((left + pull, start), (right - pull, end), (right, end)), port]

    def crosses(self, box: Box) -> bool:
        if not self.bounds.overlaps(box):
            return False
        entering = self._height_at(box.left)
        leaving = self._height_at(box.right)
        return min(entering, leaving) < box.bottom and max(entering, leaving) > box.top

    def spots(self) -> Iterator[Point]:
        _, (left, _), (right, _), _ = self.points
        for share in _SHARES:
            x = left + share * (right - left)
            yield x, self._height_at(x)


class Detour(Route):
    """Level and upright legs in turn, from one point to the next."""

    def __init__(self, *points: Point) -> None:
        super().__init__(*points)
        self._legs = [Box.spanning(leg) for leg in itertools.pairwise(points)]

    def strokes(self) -> list[Stroke]:
        strokes: list[Stroke] = []
        for before, corner, after in zip(self.points, self.points[1:], self.points[2:], strict=False):
            entry = _towards(corner, before, _RADIUS)
            exit_ = _towards(corner, after, _RADIUS)
            strokes += [entry, (_between(entry, corner, 2 / 3), _between(exit_, corner, 2 / 3), exit_)]
        return [*strokes, self.points[-1]]

    def crosses(self, box: Box) -> bool:
        return self.bounds.overlaps(box) and any(leg.overlaps(box) for leg in self._legs)

    def spots(self) -> Iterator[Point]:
        for start, end in sorted(itertools.pairwise(self.points), key=lambda leg: -math.dist(*leg)):
            for share in _SHARES:
                yield _between(start, end, share)


def _between(start: Point, end: Point, share: float) -> Point:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def _towards(corner: Point, other: Point, distance: float) -> Point:
    """At most half-way, which leaves the rest of the leg to the next corner."""
    length = math.dist(corner, other)
    return _between(corner, other, min(0.5, distance / length)) if length else corner
