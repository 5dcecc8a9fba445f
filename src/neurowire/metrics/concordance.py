"""Harrell's concordance: of two rows, how often the one whose event came first was given the higher risk.

A pair counts only if its order is known: one row had the event while the other was still being followed. Two events at
the same time are no pair, and equal risks count as half right.
"""

import math
from typing import NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.metrics import statistics
from neurowire.metrics.dependence import Dependence

FEWEST_EVENTS = 5  # for an interval


class PairCounts(NamedTuple):
    """For each row, of the pairs that it is in."""

    right: Array
    known: Array
    events: int  # that are in any pair

    @property
    def concordance(self) -> float | None:
        return float(self.right.sum() / self.known.sum()) if self.known.any() else None

    def left_out(self) -> Array:
        """The jackknife's pseudo-values: their mean is the concordance, and its standard error is theirs."""
        whole = self.concordance or 0
        others = np.maximum(1, self.known.sum() / 2 - self.known)
        pulls = (len(self.known) - 1) * (self.right - whole * self.known) / others
        return np.asarray(whole + pulls - pulls.mean())

    @property
    def error_of_guessing(self) -> float:
        """At least this much, since each event's rank among the others is then spread evenly."""
        return math.sqrt(1 / (12 * max(1, self.events)))

    def interval(self, dependence: Dependence) -> list[float] | None:
        """Wilson's, for as many independent pairs as would give the jackknife's standard error."""
        whole = self.concordance
        if whole is None or self.events < FEWEST_EVENTS:
            return None
        error, freedom = dependence.mean_error(self.left_out())
        if not math.isfinite(error):
            return None
        worth = whole * (1 - whole) / error**2 if error > 1e-9 else self.events
        return statistics.wilson_interval(whole, worth, statistics.student_quantile(min(freedom, self.events - 1)))


def count_pairs(times: Array, events: Array, risks: Array) -> PairCounts:
    """In n log n steps, and not one for each pair."""
    turns = 2 * np.unique(times, return_inverse=True)[1] + ~events  # a censored row outlasts an event at its time
    ranks = np.unique(risks, return_inverse=True)[1]
    order = np.argsort(turns)
    turns = turns[order]
    ranks = ranks[order]
    firsts = np.flatnonzero(events[order])

    earlier = np.searchsorted(turns[firsts], turns, "left")  # for each row, the events before it
    right = earlier - _lower_among_the_first(ranks[firsts], earlier, ranks)
    known = earlier.astype(float)
    later = len(turns) - np.searchsorted(turns, turns[firsts], "right")  # for each event, the rows that outlast it
    right[firsts] += _lower_among_the_first(ranks[::-1], later, ranks[firsts])
    known[firsts] += later

    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return PairCounts(right[places], known[places], int(np.count_nonzero(later)))


def _lower_among_the_first(ranks: Array, counts: Array, limits: Array) -> Array:
    """For each count and limit: how many of the first `count` ranks are below the limit. Equal ones count as half.

    This is a wavelet matrix. Bit by bit from the top, the ranks with a 0 move in front of those with a 1. Each question
    keeps the span of those that have matched its limit so far.
    """
    spans = np.stack([np.zeros_like(counts), counts]).astype(np.int32)
    lower = np.zeros(len(limits), np.int32)
    zeros_before = np.zeros(len(ranks) + 1, np.int32)
    for bit in reversed(range(int(max(ranks.max(initial=0), limits.max(initial=0))).bit_length())):
        has_a_0 = ranks & (1 << bit) == 0
        np.cumsum(has_a_0, out=zeros_before[1:])
        zeros = zeros_before.take(spans)
        limit_has_a_1 = limits & (1 << bit) != 0
        lower += limit_has_a_1 * (zeros[1] - zeros[0])
        spans = zeros + limit_has_a_1 * (zeros_before[-1] + spans - 2 * zeros)
        ranks = np.concatenate([ranks.compress(has_a_0), ranks.compress(~has_a_0)])
    return np.asarray(lower + (spans[1] - spans[0]) / 2)
