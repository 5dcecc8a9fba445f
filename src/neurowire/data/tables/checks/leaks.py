"""Columns that give the answer away. They are judged on training rows alone."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data.tables.columns.column import TableColumn
from neurowire.wording import listed

_ROWS = 4000
_FEWEST_ROWS = 16
_MOST_IN_A_SUM = 60
_MOST_OPTIONS = 20


@dataclass(frozen=True)
class Giveaway:
    column: str
    how: str
    is_plain: bool


def find(inputs: Sequence[TableColumn], target: TableColumn, training: Array) -> Iterator[Giveaway]:
    rows = training[:: max(1, len(training) // _ROWS)]
    if len(rows) < _FEWEST_ROWS or not np.ptp(y := target.values[rows]):
        return
    if target.kind == "number":
        yield from _sums(
            [column for column in inputs if column.kind == "number"][:_MOST_IN_A_SUM], y, rows, target.name
        )
    classes = np.unique(y, return_inverse=True)[1]
    for first, second in itertools.combinations([column for column in inputs if column.kind == "date"][:8], 2):
        gap = second.values[rows] - first.values[rows]
        is_few = len(np.unique(gap)) < len(gap) / 5
        if (_agreement(gap, y) if target.kind == "number" else _right(_bins(gap, is_few), classes) + 0.05) > 0.99:
            early, late = (first, second) if np.nanmedian(gap) > 0 else (second, first)
            yield Giveaway(late.name, f'"{target.name}" follows from the time between "{early.name}" and it', True)
    for column in itertools.chain.from_iterable(map(_parts, inputs)):
        x = column.values[rows]
        is_few = column.labels is not None or len(np.unique(x)) <= 10
        if target.kind == "number":
            share = _explained(_bins(x, True), y) if is_few else _agreement(x, y)
            if share > 0.97:
                how = f'it accounts for {min(share, 0.999):.1%} of the variation in "{target.name}" on its own'
                yield Giveaway(column.name, how, share > 0.998 and column in inputs)
            continue
        # A threshold on a measurement may be the very thing to learn. A code, a blank or a 0 is a record of the answer.
        common = np.nan_to_num(x, nan=np.inf)
        marked = _right(
            _bins(x, True)
            if is_few
            else (common == np.median(common)) + 2 * np.isnan(x) + 4 * (common == common.min()),
            classes,
        )
        right = max(marked, 0 if is_few else _right(_bins(x, False), classes))
        if right > (0.85 if right == marked else 0.93):
            yield Giveaway(
                column.name,
                f'on its own it {"nearly always" if right < 1 else "always"} tells "{target.name}"',
                marked > 0.9 and column in inputs,  # one part is too little to lose the whole column for
            )
        elif is_few and _has_a_sure_sign(x, classes):
            yield Giveaway(column.name, f'some of its values only ever come with one class of "{target.name}"', False)


def _parts(column: TableColumn) -> list[TableColumn]:
    """A pair's numbers, or a list's commonest options, each under the column's own name."""
    if column.kind == "pair":
        return column.sides
    if column.kind != "list":
        return [column]
    counts = column.counts_in()
    ticked = (column.has_any_of(np.arange(len(counts)) == place) for place in np.argsort(-counts)[:_MOST_OPTIONS])
    return [TableColumn(column.name, "number", rows.astype(float), column.cells) for rows in ticked]


def _bins(x: Array, is_few: bool) -> Array:
    if is_few:
        return np.asarray(np.unique(x, return_inverse=True)[1])
    given = np.sort(x[~np.isnan(x)])
    if not len(given):
        return np.zeros(len(x), int)
    places = np.linspace(0, len(given) - 1, min(50, len(x) // 6 + 2))
    quantiles = np.interp(places, np.arange(len(given)), given)  # np.quantile takes ten times as long on a few rows
    return np.searchsorted(quantiles, x)


def _right(bins: Array, classes: Array) -> float:
    """How well the other rows in its bin tell a row's class, for the average class: 0 is chance, and 1 is always."""
    sizes = np.bincount(classes)
    if (common := sizes >= 5).sum() < 2 or bins.max() * len(sizes) > 10**6:
        return 0
    counts = np.zeros((bins.max() + 1, len(sizes)))
    np.add.at(counts, (bins, classes), 1)
    shares = counts / sizes * common
    top = np.sort(shares, axis=1)[:, -2:]
    rivals = np.where(shares == top[:, 1:], top[:, :1], top[:, 1:])
    recall = (counts * ((counts - 1) / sizes > rivals)).sum(axis=0) / sizes
    chance = 1 / common.sum()
    return float((recall[common].mean() - chance) / (1 - chance))


def _has_a_sure_sign(x: Array, classes: Array) -> bool:
    """Whether one value, or being filled in at all, marks over half of a smaller class and no other row."""
    sizes = np.bincount(classes)
    values, counts = np.unique(x, return_counts=True)
    for marked in (~np.isnan(x), *(x == value for value in values[np.argsort(-counts)[:20]])):
        if (
            len(found := np.unique(classes[marked])) == 1
            and max(10, sizes[found[0]] / 2) <= marked.sum()
            and sizes[found[0]] < sizes.max()
        ):
            return True
    return False


def _explained(bins: Array, y: Array) -> float:
    """R², from the mean of the other rows in each row's bin."""
    counts = np.bincount(bins)[bins]
    sums = np.bincount(bins, y)[bins]
    guesses = np.where(counts > 1, (sums - y) / np.maximum(1, counts - 1), y.mean())
    return float(1 - np.square(y - guesses).mean() / y.var())


def _agreement(x: Array, y: Array) -> float:
    """The squared correlation of the values or of their ranks, whichever is less."""
    x, y = x[given := ~np.isnan(x)], y[given]
    if given.mean() < 0.5 or not (np.ptp(x) and np.ptp(y)):
        return 0
    if (linear := float(np.corrcoef(x / np.ptp(x), y / np.ptp(y))[0, 1] ** 2)) < 0.5:
        return linear
    return min(linear, float(np.corrcoef(np.searchsorted(np.sort(x), x), np.searchsorted(np.sort(y), y))[0, 1] ** 2))


def _sums(columns: Sequence[TableColumn], y: Array, rows: Array, target: str) -> Iterator[Giveaway]:
    """The target may be a part of a total, or the total of some parts."""
    if not 2 <= len(columns) < len(rows) / 4:
        return
    x = np.nan_to_num(np.column_stack([column.values[rows] for column in columns]))
    close = np.ones(len(rows), bool)
    for _ in range(3):  # again without the rows that do not add up
        centre = x[close].mean(axis=0)
        scale = np.ptp(x[close], axis=0)
        scale[scale == 0] = np.inf
        weights = np.linalg.lstsq((x[close] - centre) / scale, y[close] - y[close].mean())[0] / scale
        misses = np.abs((left := y - x @ weights) - np.median(left))
        close = misses <= np.quantile(misses, 0.95)
    signs = np.round(weights) * (np.abs(weights) < 1.5)
    left = y - x @ signs
    if np.count_nonzero(signs) < 2 or np.mean(np.abs(left - np.median(left)) < 0.003 * y.std()) < 0.9:
        return
    names = np.array([column.name for column in columns])
    added = np.flatnonzero(signs > 0)
    if len(added) == 1:
        how = f'it is about "{target}" plus {listed(names[signs < 0].tolist(), 3)}'
        yield Giveaway(str(names[added[0]]), how, _agreement(x[:, added[0]], y) > 0.65)
    elif len(added):
        largest = max(added, key=lambda place: x[:, place].std())
        yield Giveaway(str(names[largest]), f'"{target}" is the sum of {listed(names[signs != 0].tolist(), 3)}', False)
