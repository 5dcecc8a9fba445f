"""Which of a file's rows are ones that a project already has, going by their keys."""

from typing import NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.project.monitoring.row_keys import NO_KEY, RowKey

NEW = -1
_BY_CONTENT = [key for key in RowKey if key < RowKey.CATEGORIES]
_MOST = 0.9


class RowMatch(NamedTuple):
    old_rows: Array  # for each of the file's rows: which of the project's it is, or NEW
    has_most: bool  # whether the file has most of the project's rows, and so is a later copy of its file


def matched(old: Array, new: Array) -> RowMatch:
    """Each old row is matched once at most."""
    found = np.full(len(new), NEW)
    has_ids = _ids_can_be_trusted(old, new)
    if has_ids:
        _pair_the_rest(found, old[:, RowKey.ID], new[:, RowKey.ID])
    has_most = (
        np.count_nonzero(found != NEW) > len(old) / 2
        or _count_pairs(old[:, RowKey.WHOLE], new[:, RowKey.WHOLE]) == len(old)
        or any(_covers_most(old[:, key], new[:, key]) for key in _BY_CONTENT)
    )
    if has_most:
        # An old row that seems to have gone is more likely there, with a cell changed.
        for key in _most_telling_first(old):
            _pair_the_rest(found, old[:, key], new[:, key], is_loose=key != RowKey.WHOLE)
    elif not has_ids:
        for key in (RowKey.WHOLE, RowKey.INPUTS):
            if _match_beyond_chance(old[:, key], new[:, key]):
                _pair_the_rest(found, old[:, key], new[:, key])
    return RowMatch(found, bool(has_most))


def look_alikes(old: Array, new: Array, match: RowMatch) -> Array:
    """For each row that was not matched: an old row that it is too like to be a stranger, or else NEW.

    Such a row may be a repeat, a corrected copy or a later visit. Any number of them may be like one old row.
    """
    found = np.full(len(new), NEW)
    for key in _most_telling_first(old):
        left = np.flatnonzero((match.old_rows == NEW) & (found == NEW))
        if len(left) and _match_beyond_chance(old[:, key], new[left, key]):
            keys, places, counts = np.unique(old[:, key], return_index=True, return_counts=True)
            nearest = np.searchsorted(keys, new[left, key]).clip(max=len(keys) - 1)
            is_alike = (keys[nearest] == new[left, key]) & (counts[nearest] == 1)
            found[left[is_alike]] = places[nearest[is_alike]]
    return found


def _most_telling_first(old: Array) -> list[RowKey]:
    return sorted(_BY_CONTENT, key=lambda key: -len(np.unique(old[:, key])))


def _numbered(keys: Array) -> Array:
    """Equal keys are told apart by their order."""
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    earlier = np.empty(len(keys), np.uint64)
    earlier[order] = np.arange(len(keys)) - np.searchsorted(ordered, ordered)
    return np.asarray(keys.astype(np.uint64) << np.uint64(32) | earlier)


def _pairs(old: Array, new: Array) -> tuple[Array, Array]:
    """The places in each of the keys that they share."""
    _, in_old, in_new = np.intersect1d(_numbered(old), _numbered(new), assume_unique=True, return_indices=True)
    is_a_key = old[in_old] != NO_KEY
    return in_old[is_a_key], in_new[is_a_key]


def _count_pairs(old: Array, new: Array) -> int:
    """Far quicker than finding their places."""
    old_keys, old_counts = np.unique(old[old != NO_KEY], return_counts=True)
    new_keys, new_counts = np.unique(new, return_counts=True)
    _, in_old, in_new = np.intersect1d(old_keys, new_keys, assume_unique=True, return_indices=True)
    return int(np.minimum(old_counts[in_old], new_counts[in_new]).sum())


def _repeats(keys: Array) -> Array:
    _, places, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return np.asarray(counts[places] > 1)


def _share_repeated(keys: Array) -> float:
    counts = np.unique(keys, return_counts=True)[1]
    return float(counts[counts > 1].sum() / len(keys))


def _pair_the_rest(found: Array, old: Array, new: Array, is_loose: bool = False) -> None:
    """A loose key that several old rows share shows nothing, unless it accounts for most of those that are left."""
    is_left = np.ones(len(old), bool)
    is_left[found[found != NEW]] = False
    old_left = np.flatnonzero(is_left)
    new_left = np.flatnonzero(found == NEW)
    if not (len(old_left) and len(new_left)):
        return
    in_old, in_new = _pairs(old[old_left], new[new_left])
    is_sure = np.ones(len(in_old), bool)
    if is_loose and len(in_old) < _MOST * len(old_left):
        is_sure = ~_repeats(old)[old_left[in_old]]
    found[new_left[in_new[is_sure]]] = old_left[in_old[is_sure]]


def _ids_can_be_trusted(old: Array, new: Array) -> bool:
    """Rows may be numbered afresh in each file. So those with one ID must mostly be alike in some other way too."""
    in_old, in_new = _pairs(old[:, RowKey.ID], new[:, RowKey.ID])
    if not len(in_old):
        return False
    for key in (*_BY_CONTENT, RowKey.CATEGORIES):
        shares = np.unique(old[:, key], return_counts=True)[1] / len(old)
        by_chance = float(shares @ shares)
        if np.mean(old[in_old, key] == new[in_new, key]) > (1 + by_chance) / 2 + by_chance / np.sqrt(len(in_old)):
            return True
    return False


def _covers_most(old: Array, new: Array) -> bool:
    """Of the old rows that chance would not. Where columns have few values, other people have the same rows."""
    if len(new) < len(old) / 2 or not np.ptp(old):
        return False
    covered = _count_pairs(old, new) / len(old)
    by_chance = 1 - (1 - _share_repeated(old)) ** max(1, len(new) / len(old))
    return bool(covered > (1 + by_chance) / 2)


def _match_beyond_chance(old: Array, new: Array) -> bool:
    """A stranger's row equals an old one about as often as an old one equals another."""
    by_chance = _share_repeated(old)
    margin = 3 * np.sqrt(by_chance * (1 - by_chance) * (1 / len(new) + 2 / len(old)))
    return bool(np.isin(new, old).mean() > by_chance + margin)
