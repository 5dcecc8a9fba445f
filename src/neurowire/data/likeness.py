"""Measuring whether examples that share a key are more alike than others, and whether equal ones are true copies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neurowire.arrays import Array

FEWEST_PATTERNS = 20  # with fewer different examples, each is a case to be learned and none can be spared


class Pairs(NamedTuple):
    """Places of examples. Each of `first` has a partner in both of the others."""

    first: Array
    same: Array  # with its key
    neighbour: Array  # with the next key in order


def pairs_of(keys: Array) -> Pairs:
    """Neighbours are the fair comparison: people aged 50 are like each other, but are just as like those aged 51."""
    shuffled = np.random.default_rng(0).permutation(len(keys))
    order = shuffled[np.argsort(keys[shuffled], kind="stable")]
    _, starts, units, sizes = np.unique(keys[order], return_index=True, return_inverse=True, return_counts=True)
    places = np.flatnonzero(np.diff(units) == 0)
    own = units[places]
    beside = np.where(own + 1 < len(sizes), own + 1, own - 1)
    return Pairs(order[places], order[places + 1], order[starts[beside] + places % sizes[beside]])


def row_keys(columns: Sequence[Array], rows: int) -> Array:
    """A 64-bit hash of each row's values."""
    keys = np.zeros(rows, np.uint64)
    for values in columns:
        keys ^= np.where(np.isnan(values), np.inf, values).astype(np.float64, copy=False).view(np.uint64)
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    return keys


def numbered_as_they_come(keys: Array) -> Array:
    """A number for each key, from 0, in the order in which they first appear."""
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(firsts))[places])


def count_different(keys: Array) -> int:
    return int(np.count_nonzero(np.diff(np.sort(keys)))) + 1


def are_true_copies(columns: Sequence[Array], patterns: int) -> bool:
    """Whether there are far fewer different rows than these columns would make by chance.

    Three yes-or-no columns make eight patterns however they are shuffled, so their repeats are natural.
    """
    if patterns < FEWEST_PATTERNS:
        return False
    random = np.random.default_rng(0)
    shuffled = [random.permutation(values) for values in columns[:64]]
    return count_different(row_keys(shuffled, len(columns[0]))) >= 1.5 * patterns


def joined(count: int, a: Array, b: Array) -> Array:
    """For each of so many things, the first that it is linked to, however indirectly, by the pairs in `a` and `b`."""
    firsts = np.arange(count)
    while (firsts[a] != firsts[b]).any():
        lower = np.minimum(firsts[a], firsts[b])
        np.minimum.at(firsts, np.concatenate([firsts[a], firsts[b]]), np.tile(lower, 2))
        while (firsts[firsts] != firsts).any():
            firsts = firsts[firsts]
    return firsts
