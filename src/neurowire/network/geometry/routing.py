"""Routing wires round blocks, and apart from each other."""

import itertools
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from neurowire.network.geometry.boxes import Box, BoxIndex
from neurowire.network.geometry.routes import Detour, Route, SweepingRoute
from neurowire.network.geometry.search import CLEARANCE, way_round
from neurowire.network.graph import Point

MOST_DETOURS = 300  # more could not be told apart, and would be slow to find
_MOST_RIVALS = 24  # detours beside one; among more, it shares a track
TRACK = 8  # between two wires that run side by side, where there is room
_TIGHT = 6  # the least clearance
_ROOMY = 18  # a clearance that leaves room for a label
_SHIFTS = [0, *(side * step * TRACK / 2 for step in range(1, 25) for side in (-1, 1))]


class Ends(NamedTuple):
    """A wire's two ports, and the boxes of the blocks that they belong to."""

    start: Point
    end: Point
    source: Box
    target: Box


def sweep(ends: Ends) -> SweepingRoute:
    """The route that heeds no other block."""
    start, end, source, target = ends
    if source.right >= target.left:
        return SweepingRoute(start, start, end, end)
    return SweepingRoute(start, (source.right, start[1]), (target.left, end[1]), end)


class Router:
    """It remembers its routes, and finds again only those that a change may have affected."""

    def __init__(self) -> None:
        self._blocks: set[Box] = set()
        self._ends: Mapping[int, Ends] = {}
        self._routes: dict[int, Route] = {}
        self._unsolved: set[int] = set()

    def route(self, wires: Mapping[int, Ends], blocks: BoxIndex) -> dict[int, Route]:
        """A route that has not changed is the same object as last time."""
        if wires == self._ends and set(blocks.boxes) == self._blocks:
            return self._routes
        routes = self._still_good(wires, blocks)
        blocked = []
        for wire, ends in wires.items():
            if wire in routes:
                continue
            routes[wire] = sweep(ends)
            if not _is_open(routes[wire], ends, blocks):
                blocked.append(wire)
        self._unsolved = set(blocked)
        if blocked:
            self._find_detours(blocked, wires, routes, blocks)
        self._blocks = set(blocks.boxes)
        self._ends = wires
        self._routes = routes
        return routes

    def _still_good(self, wires: Mapping[int, Ends], blocks: BoxIndex) -> dict[int, Route]:
        changed = BoxIndex(box.grown(2 * _ROOMY, 2 * _ROOMY) for box in self._blocks ^ set(blocks.boxes))
        return {
            wire: route
            for wire, route in self._routes.items()
            if wires.get(wire) == self._ends[wire]
            and wire not in self._unsolved
            and not (changed.boxes and any(map(route.crosses, changed.boxes_in(route.bounds))))
        }

    def _find_detours(
        self, blocked: list[int], wires: Mapping[int, Ends], routes: dict[int, Route], blocks: BoxIndex
    ) -> None:
        tracks = _Tracks(blocks)
        for wire, route in routes.items():
            if wire not in self._unsolved:
                tracks.take(route)
        allowed = max(0, MOST_DETOURS - sum(isinstance(route, Detour) for route in routes.values()))
        # Short detours go first, so that long ones nest around them.
        for wire in sorted(blocked, key=lambda wire: routes[wire].bounds.width)[:allowed]:
            if corners := _corners(wires[wire], blocks):
                routes[wire] = tracks.spread(corners, wires[wire])
                tracks.take(routes[wire])
                self._unsolved.remove(wire)


def _is_open(route: Route, ends: Ends, blocks: BoxIndex) -> bool:
    if ends.target.left - ends.source.right < CLEARANCE:
        return False
    between = Box(ends.source.right + 0.01, route.bounds.top, ends.target.left - 0.01, route.bounds.bottom)
    return not any(route.crosses(box.grown(0, _TIGHT)) for box in blocks.boxes_in(between.grown(0, _TIGHT)))


def _corners(ends: Ends, blocks: BoxIndex) -> list[Point] | None:
    """From port to port. There is no way if a block lies on one of them."""
    outside_source = ends.source.right + CLEARANCE, ends.start[1]
    outside_target = ends.target.left - CLEARANCE, ends.end[1]
    way = way_round(outside_source, outside_target, blocks)
    if way is None:
        return None
    points = [ends.start, *way, ends.end]
    triples = zip(points, way, points[2:], strict=False)
    turns = [point for before, point, after in triples if before[0] != after[0] and before[1] != after[1]]
    return [ends.start, *turns, ends.end]


class _Tracks:
    """The level and upright stretches that wires have taken, so that no other is laid on top of them."""

    def __init__(self, blocks: BoxIndex) -> None:
        self._blocks = blocks
        self._detours = BoxIndex()
        self._taken: dict[tuple[bool, int], list[Box]] = defaultdict(list)

    def take(self, route: Route) -> None:
        if isinstance(route, Detour):
            self._detours.add(route.bounds)
        for start, end in itertools.pairwise(route.points):
            if start[0] == end[0] or start[1] == end[1]:
                leg = Box.spanning([start, end])
                self._taken[_track_of(leg)].append(leg)

    def spread(self, corners: list[Point], ends: Ends) -> Detour:
        """Slide each leg between the first and the last sideways, to a track of its own."""
        if len(self._detours.places_in(Box.spanning(corners))) > _MOST_RIVALS:
            return Detour(*corners)
        points = list(corners)
        points[0] = ends.source.right + _TIGHT, ends.start[1]  # since a port may lie within its block's box
        points[-1] = ends.target.left - _TIGHT, ends.end[1]
        for place in range(1, len(points) - 2):
            points[place : place + 2] = self._slid(*points[place - 1 : place + 3], is_level=place % 2 == 0)
        return Detour(ends.start, *points[1:-1], ends.end)

    def _slid(self, *points: Point, is_level: bool) -> list[Point]:
        """A better place for the leg between the middle two of four points."""
        before, start, end, after = points
        choices = [(_TIGHT, TRACK), (_TIGHT, TRACK / 2)]  # each a clearance from blocks, and a distance from wires
        if is_level:
            choices.insert(0, (_ROOMY, 2 * TRACK))
        for room, apart in choices:
            shut: set[bool] = set()  # the sides on which it has met a block, since it may not hop over one
            for shift in _SHIFTS:
                if (shift > 0) in shut:
                    continue
                ends = [(x, y + shift) if is_level else (x + shift, y) for x, y in (start, end)]
                leg = Box.spanning(ends)
                if self._is_taken(leg, apart):
                    continue
                if not self._is_clear(Box.spanning([start, *ends])):
                    shut.add(shift > 0)
                    continue
                links = Box.spanning([before, ends[0]]), Box.spanning([ends[1], after])
                if all(map(self._is_clear, (leg.grown(0, room - _TIGHT), *links))):
                    return ends
        return [start, end]

    def _is_clear(self, leg: Box) -> bool:
        return self._blocks.is_clear(leg.grown(_TIGHT - 0.01, _TIGHT - 0.01))

    def _is_taken(self, leg: Box, apart: float) -> bool:
        is_level, track = _track_of(leg)
        beside = leg.grown(apart - 0.01, apart - 0.01)
        near = (self._taken.get((is_level, other), ()) for other in range(track - 2, track + 3))
        return any(beside.overlaps(other) for others in near for other in others)


def _track_of(leg: Box) -> tuple[bool, int]:
    is_level = leg.height == 0
    return is_level, int((leg.top if is_level else leg.left) // TRACK)
