"""Finding an order in time along which a table's answers and inputs both drift.

Split at random, such a table lets a network find each test row's neighbours in time, and copy their answer.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.sequences import is_named_as_a_time
from neurowire.data.tables.spellings import words_of
from neurowire.metrics.statistics import ranks_of

_FEWEST_ROWS = 40
_FEWEST_FOR_A_TREND = 100
_FEWEST_MOMENTS = 20
_MOST_CLOCKS = 4
_MOST_INPUTS = 40
_SAMPLE = 4000
_LAG = 8
_BIRTH = re.compile(r"\b(dob|birth\w*|born)\b")


@dataclass(frozen=True, eq=False)
class Timeline:
    column: str | None  # None if only the order of the rows shows it
    times: Array


@dataclass(frozen=True)
class _Course:
    """How a column moves from each row to the next."""

    memory: float = 0  # the autocorrelation
    wanders: bool = False  # whether a row is far more like the next than one a little later. Sorting does not do that
    is_slow: bool = False  # whether it moves over the whole table much more than from row to row
    climbs: float = 0  # the share of its changes that go the commoner way
    is_in_blocks: bool = False  # whether each of its few values has one run of rows

    @property
    def is_sorted(self) -> bool:
        return self.is_in_blocks or self.climbs >= 0.98


def find(others: Sequence[TableColumn], targets: Sequence[TableColumn]) -> Timeline | None:
    rows = np.flatnonzero(~np.isnan([target.values for target in targets]).any(axis=0))
    if len(rows) < _FEWEST_ROWS:
        return None
    some = others if len(others) <= _MOST_INPUTS else [*others[: _MOST_INPUTS - 10], *others[-10:]]
    clocks = [one for one in some if _is_a_clock(one)]
    inputs = [one for one in some if one not in clocks and one.kind in ("number", "category")]
    inputs = [one for one in inputs if not is_named_as_a_time(one)]
    clocks.sort(key=lambda one: one.kind != "date")
    for clock in clocks[:_MOST_CLOCKS]:
        shuffled = np.random.default_rng(0).permutation(rows)  # so that the order within one moment counts for nothing
        order = shuffled[np.argsort(clock.values[shuffled], kind="stable")]
        is_dated = clock.kind == "date" or (is_named_as_a_time(clock) and len(clock.tally[0]) >= 0.95 * clock.count)
        if any(_drifts(target, inputs, order, is_dated) for target in targets):
            return Timeline(clock.name, clock.values)
    if any(_drifts(target, inputs, rows, is_dated=False) for target in targets):
        return Timeline(None, np.arange(len(targets[0].values), dtype=float))
    return None


def _is_a_clock(column: TableColumn) -> bool:
    """Whether it holds dates, or counts in even steps."""
    if column.labels is not None or column.missing > 0.05 * len(column.values) or _BIRTH.search(words_of(column.name)):
        return False
    values = column.tally[0]
    if len(values) < _FEWEST_MOMENTS:
        return False
    if column.kind == "date":
        return True
    steps = np.diff(values)
    is_even = np.mean(np.isclose(steps, np.median(steps), rtol=0.05)) > 0.8
    return bool(is_even and (len(values) >= 0.95 * column.count or is_named_as_a_time(column)))


def _drifts(target: TableColumn, inputs: Sequence[TableColumn], order: Array, is_dated: bool) -> bool:
    answer = _course(target, order)
    least = max(0.3, 4 / np.sqrt(len(order)))
    is_classes = target.labels is not None
    if answer.memory < least or (answer.is_sorted and (is_classes or not is_dated)):
        return False
    if is_classes and not np.ptp(target.values[order[: len(order) * 2 // 3]]):  # there would be nothing to learn
        return False
    courses = [_course(one, order) for one in inputs]
    numbers = [course for one, course in zip(inputs, courses, strict=True) if one.labels is None]
    if is_dated:
        return any(course.memory >= least for course in numbers)

    # Rows may be in some order for many reasons, so much more is asked of one that has no dates.
    is_sorted_within_blocks = any(one.is_in_blocks for one in courses) and any(one.climbs > 0.85 for one in numbers)
    if is_sorted_within_blocks:
        return False
    moving = [course for course in numbers if not course.is_sorted]
    if answer.wanders and any(course.wanders for course in moving):
        return True
    if any(course.is_sorted for course in courses) or len(order) < _FEWEST_FOR_A_TREND:
        return False
    return answer.is_slow and sum(course.is_slow for course in moving) >= max(1, len(moving) / 2)


def _course(column: TableColumn, order: Array) -> _Course:
    values = column.values[order]
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    changes = np.count_nonzero(steps)
    if len(values) < _FEWEST_ROWS or not changes:
        return _Course()
    kinds = len(column.tally[0])
    in_blocks = changes < kinds and kinds < len(values) / 4
    climbs = max(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)) / changes
    starts = np.arange(0, len(values) - _LAG, max(1, len(values) // _SAMPLE))
    taken = values[np.array([starts, starts + 1, starts + _LAG, np.random.default_rng(0).permutation(starts)])]
    if column.labels is None:
        taken = ranks_of(taken.ravel()).reshape(taken.shape)
    gaps = taken[1:] - taken[0]
    near, later, anywhere = (gaps**2 if column.labels is None else gaps != 0).mean(axis=1)
    memory = 1 - near / anywhere if anywhere else 0
    if column.labels is not None:  # a class flickers as what lies behind it crosses a line
        wanders = memory >= 0.6 and near < 0.6 * later
    else:
        usual_near, usual_later, _ = np.median(gaps**2, axis=1)  # a few jumps between blocks of rows are no wandering
        wanders = memory >= 0.75 and near < 0.4 * later and usual_near < 0.4 * usual_later
    has_a_trend = abs(np.corrcoef(starts, taken[0])[0, 1]) >= 0.6 if anywhere else False
    return _Course(float(memory), bool(wanders), bool(has_a_trend or memory >= 0.85), float(climbs), bool(in_blocks))
