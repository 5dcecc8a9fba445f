"""Sharing whole groups of rows out between parts, so that each part has its share of the rows and of each class."""

from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array

_LARGE = 0.02  # of its class's rows: such a group is placed on its own, before the small ones fill what room is left


def parts_of(groups: Array, labels: Array | None, shares: Sequence[float], seed: int) -> Array:
    """For each row, its place among `shares`. Where a class cannot be in every part, the earlier parts have it."""
    units = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(units)
    classes = np.zeros(len(units), int) if labels is None else np.unique(labels, return_inverse=True)[1]
    classes = np.argsort(np.argsort(np.bincount(classes), kind="stable"))[classes]  # the rarest is 0
    strata = np.full(len(sizes), classes.max())  # a group counts as its rarest class
    np.minimum.at(strata, units, classes)

    random = np.random.default_rng(seed)
    order = random.permutation(np.unique(units, return_index=True)[1].argsort())
    order = order[np.argsort(strata[order], kind="stable")]
    parts = np.zeros(len(sizes), int)
    room = np.where(np.array(shares) > 0, 0, -np.inf)  # what one class leaves over is carried to the next
    for members in np.split(order, np.flatnonzero(np.diff(strata[order])) + 1):
        room += sizes[members].sum() * np.array(shares)
        parts[members] = _placed(sizes[members], room, random)
    _spread_classes(parts, sizes, units, classes, len(units) * np.array(shares))
    return np.asarray(parts[units])


def _placed(sizes: Array, room: Array, random: np.random.Generator) -> Array:
    """The part for each of these groups. It takes their rows from `room`."""
    parts = np.zeros(len(sizes), int)
    is_large = sizes > _LARGE * sizes.sum()
    large = np.flatnonzero(is_large)
    for unit in large[np.argsort(-sizes[large], kind="stable")]:
        chances = np.where(room >= sizes[unit], room, 0)
        parts[unit] = random.choice(len(room), p=chances / chances.sum()) if chances.any() else room.argmax()
        room[parts[unit]] -= sizes[unit]
    small = sizes[~is_large]
    if len(small):
        ends = np.cumsum(room.clip(0))
        parts[~is_large] = np.searchsorted(ends / ends[-1], (np.cumsum(small) - small / 2) / small.sum())
        room -= np.bincount(parts[~is_large], small, len(room))
    return parts


def _spread_classes(parts: Array, sizes: Array, units: Array, classes: Array, wanted: Array) -> None:
    """Moves a group to each part that lacks a class, where another part can spare one. Another may go back for it."""
    count = classes.max() + 1
    holders, held = np.divmod(np.unique(units * count + classes), count)  # each group, with each of its classes
    tally = np.zeros((len(wanted), count), int)  # the groups that hold each class in each part
    np.add.at(tally, (parts[holders], held), 1)

    def move(unit: int, part: int) -> None:
        own = held[holders == unit]
        tally[parts[unit], own] -= 1
        tally[part, own] += 1
        parts[unit] = part

    def spare(from_part: int) -> Array:
        """Groups that are not the last of any class in a part up to this one."""
        homes = parts[holders]
        is_needed = (tally[homes, held] == 1) & (homes <= from_part)
        return np.asarray(np.bincount(holders, is_needed, len(sizes)) == 0)

    for part in np.flatnonzero(wanted).tolist():
        for lacking in np.flatnonzero(tally[part] == 0):
            filled = sizes[parts == part].sum()
            offered = holders[held == lacking]
            offered = offered[spare(part)[offered]]
            if tally[part, lacking] or not len(offered):
                continue
            unit = offered[sizes[offered].argmin()]
            home = parts[unit]
            limit = max(1.1 * wanted[part], wanted[part] + np.median(sizes))
            returns = np.flatnonzero((parts == part) & spare(part))
            misses = np.abs(filled + sizes[unit] - sizes[returns] - wanted[part])
            is_a_swap = len(returns) and misses.min() < abs(filled + sizes[unit] - wanted[part])
            returned = sizes[returns[misses.argmin()]] if is_a_swap else 0
            if part == 0 or not filled or filled + sizes[unit] - returned <= limit:
                move(unit, part)
                if is_a_swap:
                    move(returns[misses.argmin()], home)
