"""Finding rows that are nearly the same, as one subject's are, where no column says whose they are."""

from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.data import likeness
from neurowire.data.tables.columns.column import TableColumn
from neurowire.metrics.statistics import ranks_of

_MOST_ROWS = 10_000  # every row is compared with every other
_FEWEST_MEASURES = 4
_MOST_MEASURES = 64
_NEIGHBOURS = 32
_GAP = 2.5  # how many times further than a row's near copies the next row is
_PROBE = 150
_AT_ONCE = 500


def groups_in(columns: Sequence[TableColumn]) -> Array | None:
    """A number for each row. None unless most rows lie in tight clumps, with empty space around each."""
    if not columns or not 2 * likeness.FEWEST_PATTERNS <= (count := len(columns[0].values)) <= _MOST_ROWS:
        return None
    numbers = [one for one in columns if one.kind == "number"][:_MOST_MEASURES]
    measures = [one.values for one in numbers if len(one.tally[0]) >= 20 and one.missing < count / 10]
    if len(measures) < _FEWEST_MEASURES:
        return None
    ranks = np.nan_to_num(np.column_stack([ranks_of(values) for values in measures]) - 0.5)
    points, homes = np.unique(ranks, axis=0, return_inverse=True)
    rows = np.arange(len(points))
    if len(points) < 2 * likeness.FEWEST_PATTERNS:
        return None
    probe = rows[:: max(1, len(rows) // _PROBE)]
    if len(np.unique(_links(points, probe)[0])) < 0.7 * len(probe):
        return None
    links = [_links(points, rows[start : start + _AT_ONCE]) for start in range(0, len(rows), _AT_ONCE)]
    groups = likeness.joined(len(points), *np.concatenate(links, axis=1))
    return groups[homes] if likeness.count_different(groups) >= likeness.FEWEST_PATTERNS else None


def _links(points: Array, rows: Array) -> Array:
    """(2, links): from each of these rows to the neighbours that come before a wide gap."""
    squares = np.square(points).sum(axis=1)
    distances = squares[rows, None] + squares - 2 * points[rows] @ points.T  # squared
    distances[np.arange(len(rows)), rows] = np.inf
    nearest = np.argpartition(distances, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
    nearest = np.take_along_axis(nearest, np.take_along_axis(distances, nearest, 1).argsort(axis=1), 1)
    apart = np.take_along_axis(distances, nearest, 1)
    is_a_gap = apart[:, 1:] > _GAP**2 * apart[:, :-1]
    is_before_one = np.logical_or.accumulate(is_a_gap[:, ::-1], axis=1)[:, ::-1]
    which, place = np.nonzero(is_before_one)
    return np.array([rows[which], nearest[which, place]])
