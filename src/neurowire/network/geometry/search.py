"""Finding a short way round boxes: along one clear lane, or else by A* search along the lines of their edges."""

import bisect
import heapq
import itertools

import numpy as np

from neurowire.network.geometry.boxes import Box, BoxIndex
from neurowire.network.graph import Point

CLEARANCE = 12  # between a wire and the blocks that it passes
_BEND = 40  # a corner costs as much as this length of wire
_ON_A_PORTS_LINE = 1.02  # other wires run there, so a detour leaves it early and joins it late
_UNDERNEATH = 30  # a toll, so that a detour goes over the top when that is about as short
_FARTHEST_LANE = 600  # above or below both ends
_INSIDE = CLEARANCE - 0.01  # a wire at exactly its clearance is clear, whatever the rounding
_REACHES = 60, 400, 3_000, 1e8  # how far beyond its ends the search looks, until it finds a way
_MANY_CROSSINGS = 2_500  # in a larger grid, a quick answer matters more than the shortest
_RIGHT = 1, 0
_DOWN = 0, 1
_Step = tuple[int, int]
_State = tuple[int, int, _Step]  # a column, a row, and the step that led there


def way_round(start: Point, end: Point, blocks: BoxIndex, may_squeeze: bool = True) -> list[Point] | None:
    """Points from `start` to `end`, each level with the last or straight above or below it. None if there is no way."""
    for x, y in (start, end):
        if not blocks.is_clear(Box(x, y, x, y).grown(_INSIDE, _INSIDE)):
            return None
    if way := _along_a_lane(start, end, blocks):
        return way
    for reach in _REACHES:
        region = Box.spanning([start, end]).grown(reach, reach)
        if way := _Lattice(start, end, blocks, region).search():
            return way
    if not may_squeeze:
        return None
    # Neurons may stand one on another, and so close a ring. The way out is then along the line where two touch.
    return way_round(start, end, BoxIndex(box.grown(0, -CLEARANCE) for box in blocks.boxes), may_squeeze=False)


def _along_a_lane(start: Point, end: Point, blocks: BoxIndex) -> list[Point] | None:
    """Up or down to a clear lane, along it, and down or up again. Most detours are of this quickly found sort."""
    span = Box.spanning([start, end])
    near = blocks.boxes_in(span.grown(_INSIDE, _FARTHEST_LANE + CLEARANCE))
    highest = span.top - _FARTHEST_LANE
    lowest = span.bottom + _FARTHEST_LANE
    lanes = []
    clear_from = highest
    for box in sorted(near, key=lambda box: box.top):
        if box.top - CLEARANCE >= clear_from:
            lanes.append((clear_from, box.top - CLEARANCE))
        clear_from = max(clear_from, box.bottom + CLEARANCE)
    if clear_from <= lowest:
        lanes.append((clear_from, lowest))

    def cost(y: float) -> float:
        bends = 2 * (y != start[1]) + 2 * (y != end[1])
        return abs(y - start[1]) + abs(y - end[1]) + _BEND * bends + (_UNDERNEATH if y > span.bottom else 0)

    heights = {min(max(y, top), bottom) for top, bottom in lanes for y in (start[1], end[1])}
    for y in sorted(sorted(heights), key=cost)[:3]:
        risers = (Box.spanning([point, (point[0], y)]) for point in (start, end))
        if all(blocks.is_clear(riser.grown(_INSIDE, _INSIDE)) for riser in risers):
            return list(dict.fromkeys([start, (start[0], y), (end[0], y), end]))
    return None


class _Lattice:
    def __init__(self, start: Point, end: Point, blocks: BoxIndex, region: Box) -> None:
        self._start = start
        self._end = end
        near = [box.grown(CLEARANCE, CLEARANCE) for box in blocks.boxes_in(region)]
        self._xs = sorted({start[0], end[0], *(x for box in near for x in (box.left, box.right))})
        self._ys = sorted({start[1], end[1], *(y for box in near for y in (box.top, box.bottom))})
        # Even places stand for the lines, and odd ones for the stretches between them. The last lies outside.
        shut = np.zeros((2 * len(self._xs), 2 * len(self._ys)), bool)
        shut[-1, :] = True
        shut[:, -1] = True
        whole = Box(self._xs[0], self._ys[0], self._xs[-1], self._ys[-1])
        for box in blocks.boxes_in(whole.grown(CLEARANCE, CLEARANCE)):
            left, top, right, bottom = box.grown(_INSIDE, _INSIDE)
            shut[_stretches(self._xs, left, right), _stretches(self._ys, top, bottom)] = True
        self._shut = shut.tolist()

    def search(self) -> list[Point] | None:
        xs = self._xs
        ys = self._ys
        end_x, end_y = self._end
        haste = 1.5 if len(xs) * len(ys) > _MANY_CROSSINGS else 1
        first = xs.index(self._start[0]), ys.index(self._start[1]), _RIGHT
        came_from: dict[_State, _State | None] = {}
        turns = itertools.count()
        waiting: list[tuple[float, int, float, _State, _State | None]] = [(0, 0, 0, first, None)]
        while waiting:
            _, _, cost, state, before = heapq.heappop(waiting)
            if state in came_from:
                continue
            came_from[state] = before
            column, row, (across, down) = state
            if (xs[column], ys[row]) == self._end:
                return self._traced(state, came_from)
            for step in ((across, down), (down, across), (-down, -across)):
                after = column + step[0], row + step[1], step
                if self._shut[2 * column + step[0]][2 * row + step[1]] or after in came_from:
                    continue
                x = xs[after[0]]
                y = ys[after[1]]
                bends = (step != (across, down)) + ((x, y) == self._end and step != _RIGHT)
                toll = _ON_A_PORTS_LINE if y in (self._start[1], end_y) else 1
                total = cost + toll * abs(x - xs[column]) + abs(y - ys[row]) + _BEND * bends
                if step == _DOWN and ys[row] == self._start[1]:
                    total += _UNDERNEATH
                remaining = abs(x - end_x) + abs(y - end_y)
                heapq.heappush(waiting, (total + haste * remaining, next(turns), total, after, state))
        return None

    def _traced(self, last: _State, came_from: dict[_State, _State | None]) -> list[Point]:
        points = []
        state: _State | None = last
        while state:
            points.append((self._xs[state[0]], self._ys[state[1]]))
            state = came_from[state]
        return points[::-1]


def _stretches(lines: list[float], low: float, high: float) -> slice:
    """The places of the lines between two limits, and of the stretches that reach in between them."""
    return slice(max(0, 2 * bisect.bisect_right(lines, low) - 1), 2 * bisect.bisect_left(lines, high))
