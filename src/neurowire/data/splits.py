"""Sharing rows out between training, validation and testing."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neurowire.data.sharing import parts_of
from neurowire.errors import DataError

Rows = NDArray[Any]


@dataclass(frozen=True)
class Split:
    """Row numbers. Weights are learned from `training`, curves watch `validation`, and `test` waits for a request."""

    training: Rows
    validation: Rows
    test: Rows

    @classmethod
    def training_only(cls, rows: Rows) -> "Split":
        return cls(rows, rows[:0], rows[:0])

    @property
    def seen(self) -> Rows:
        """The rows that a network learns from or is tuned on, in order."""
        return np.union1d(self.training, self.validation)

    @property
    def parts(self) -> dict[str, Rows]:
        return dict(vars(self))

    def of(self, rows: Rows) -> "Split":
        """If these were places among `rows`."""
        return Split(*(rows[part] for part in self.parts.values()))


def depths(rows: int, labels: Rows | None, seed: int, groups: Rows | None, times: Rows | None) -> tuple[Rows, int]:
    """For each row, how many rows lie before the middle of its group, in an order that can be cut anywhere.

    The order is by time. Without one there are no groups, and the rows are shuffled so that each stretch has its share
    of each class. It then starts with a row of each class, and the second result counts those.
    """
    if groups is None and times is not None:
        groups = times
    units = np.arange(rows)
    if groups is not None:
        units = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(units)
    kept = 0
    if times is not None:
        starts = np.full(len(sizes), np.inf)
        np.fmin.at(starts, units, np.nan_to_num(times, nan=-np.inf))
        order = np.argsort(starts, kind="stable")
    else:
        classes = np.zeros(rows, int) if labels is None else np.unique(labels, return_inverse=True)[1]
        order = np.random.default_rng(seed).permutation(rows)
        order = order[np.argsort(classes[order].astype(np.min_scalar_type(classes.max())), kind="stable")]
        counts = np.bincount(classes)
        rank = np.arange(len(order)) - np.repeat(np.cumsum(counts) - counts, counts)
        through = np.where(rank == 0, 0, (rank + 0.5) / np.repeat(counts, counts))  # how far through its class
        order = order[np.argsort(through, kind="stable")]
        kept = int(sizes[order[: len(counts)]].sum())
    middles = np.empty(len(sizes))
    middles[order] = np.cumsum(sizes[order]) - sizes[order] / 2
    return middles[units], max(kept, int(sizes[order[0]]))


def split_rows(
    rows: int,
    labels: Rows | None,
    validation: float,
    test: float,
    seed: int = 0,
    groups: Rows | None = None,
    times: Rows | None = None,
) -> Split:
    if not (all(isinstance(share, Real) and share >= 0 for share in (validation, test)) and validation + test < 1):
        raise DataError(
            f"validation={validation} and test={test} must be shares of the rows that leave some to train on."
        )
    if groups is not None and times is None:  # a class with too few groups is tested rather than validated
        part = np.array([0, 2, 1])[parts_of(groups, labels, (1 - validation - test, test, validation), seed)]
    else:
        depth, kept = depths(rows, labels, seed, groups, times)
        first_test = max(kept, rows - round(test * rows))
        first_validation = max(kept, first_test - round(validation * rows))
        part = (depth > first_validation).astype(int) + (depth > first_test)
    if labels is not None and (groups is not None or times is not None):  # a class that is not learned cannot validate
        strangers = (part == 1) & ~np.isin(labels, np.unique(labels[part == 0]))
        part[strangers if groups is None else np.isin(groups, groups[strangers])] = 2
    return Split(*(np.flatnonzero(part == one) for one in range(3)))


def home_of(row: int, split: Split, groups: Rows | None, times: Rows | None) -> str:
    """The part that a newly labelled row belongs in."""
    for name, rows in split.parts.items():
        if groups is not None and groups[row] in groups[rows]:
            return name
    later = [name for name, rows in split.parts.items() if times is not None and (times[rows] <= times[row]).any()]
    return later[-1] if later else "training"


def fold_places(rows: int, groups: Rows | None) -> Rows:
    """For each row, a place from 0 to 1 that it shares with its group. Equal stretches of those make equal folds.

    They do not depend on the answers or on the split, so labelling more rows moves no row to another fold.
    """
    units = np.arange(rows) if groups is None else np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(units)
    order = np.random.default_rng(1).permutation(len(sizes))
    middles = np.empty(len(sizes))
    middles[order] = np.cumsum(sizes[order]) - sizes[order] / 2
    return middles[units] / rows


def member_splits(split: Split, places: Rows | None, members: int) -> list[Split]:
    """Each member of an ensemble is validated on one fold of the training and validation rows, and learns the rest.

    Without `places`, or with too few groups to make folds of, they all have the `split` itself.
    """
    if places is None or members == 1:
        return [split] * members
    rows = split.seen
    folds = (places[rows] * members).astype(int)
    if not np.ptp(folds):
        return [split] * members
    return [Split(rows[folds != fold], rows[folds == fold], split.test) for fold in range(members)]


def folds_of(
    rows: int, labels: Rows | None, groups: Rows | None, times: Rows | None, count: int, validates: bool
) -> list[Split]:
    """Each row is tested once. By time, a fold trains on all before it, so the first stretch is never tested."""
    if groups is not None and times is None:
        part = parts_of(groups, labels, [1 / count] * count, 0)
    else:
        depth = depths(rows, labels, 0, groups, times)[0] / rows
        part = (depth * (count + (times is not None))).astype(int) - (times is not None)
    folds = []
    for fold in range(count):
        rest = np.flatnonzero(part != fold if times is None else part < fold)
        test = np.flatnonzero(part == fold)
        if len(test) and len(rest):
            own = (None if one is None else one[rest] for one in (labels, groups, times))
            inner = split_rows(len(rest), next(own), 0.12 * validates, 0, 0, *own).of(rest)
            folds.append(Split(inner.training, inner.validation, test))
    if len(folds) < 2:
        raise DataError("There are too few rows, subjects or times to share among the folds.")
    return folds
