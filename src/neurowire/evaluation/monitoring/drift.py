"""Which columns of some new rows are spread otherwise than in a project's own data.

A change is named only if it is both too large to be luck and large enough to matter.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.evaluation.monitoring.profiles import ColumnProfile, Observed, TableProfile, shares_of
from neurowire.wording import number_text

FEWEST_ROWS = 10
_CHANCE = 0.05  # at most, that luck names any column of a file. The bound is loose, so it is really far less
_LEAST_EFFECT = 0.15  # Cohen's h: as from 50% to 57%, or from 10% to 15%
_LEAST_DIFFERENCE = 0.02  # between two shares
_NOTICEABLE = 0.02  # a change of a median, as a share of the span of the cuts


class DriftedColumn(NamedTuple):
    column: str
    message: str


class _Change(NamedTuple):
    source: str
    effect: float
    chance: float  # a bound on that of so large a change by luck
    words: str


def drifted(
    profile: TableProfile, inputs: Iterable[Observed], outcomes: Iterable[Observed], rows_for_a_subject: float
) -> list[DriftedColumn]:
    """The largest change comes first."""
    pairs = [*_paired(profile.inputs, inputs), *_paired(profile.outcomes, outcomes)]
    changes: list[_Change] = []
    for before, now in pairs:
        if len(now.values) < FEWEST_ROWS:
            continue
        # Rows that share a subject tell less than so many separate people would.
        old_rows = profile.rows / (1 + (profile.rows_for_a_subject - 1) * before.likeness)
        new_rows = len(now.values) / (1 + (rows_for_a_subject - 1) * before.likeness)
        changes += filter(None, (_of_the_values(before, now, old_rows, new_rows),))
        old_rows = profile.rows / profile.rows_for_a_subject
        changes += filter(None, (_of_the_gaps(before, now, old_rows, len(now.values) / rows_for_a_subject),))
    named: dict[str, list[str]] = {}
    for change in sorted(changes, key=lambda one: -one.effect):
        if change.chance * len(pairs) < _CHANCE:
            named.setdefault(change.source, []).append(change.words)
    return [DriftedColumn(source, " ".join(words[:2])) for source, words in named.items()]


def _paired(profiles: Sequence[ColumnProfile], columns: Iterable[Observed]) -> list[tuple[ColumnProfile, Observed]]:
    by_name = {profile.name: profile for profile in profiles}
    return [(by_name[column.name], column) for column in columns if column.name in by_name]


def _largest_change(old: Array, new: Array, old_rows: float, new_rows: float) -> tuple[int, float, float] | None:
    """Of the shares whose change matters, the surest: its place, its effect, and Chernoff's bound on its chance."""
    effects = 2 * np.abs(np.arcsin(np.sqrt(new)) - np.arcsin(np.sqrt(old)))
    matters = (effects >= _LEAST_EFFECT) & (np.abs(new - old) >= _LEAST_DIFFERENCE)
    if not (matters.any() and old_rows and new_rows):
        return None
    pooled = (old * old_rows + new * new_rows) / (old_rows + new_rows)
    surprise = old_rows * _divergence(old, pooled) + new_rows * _divergence(new, pooled)
    place = int(np.argmax(np.where(matters, surprise, -1)))
    return place, float(effects[place]), 2 * math.exp(-surprise[place])


def _divergence(share: Array, expected: Array) -> Array:
    """Kullback and Leibler's, for one yes or no."""
    tiny = 1e-12
    yes = share * np.log((share + tiny) / (expected + tiny))
    no = (1 - share) * np.log((1 - share + tiny) / (1 - expected + tiny))
    return np.asarray(yes + no)


def _of_the_gaps(before: ColumnProfile, now: Observed, old_rows: float, new_rows: float) -> _Change | None:
    missing = float(np.isnan(now.values).mean())
    found = _largest_change(np.array([before.missing]), np.array([missing]), old_rows, new_rows)
    if not found:
        return None
    _, effect, chance = found
    words = (
        f'"{now.source}" is missing in {_percent(missing)} of these rows, against {_percent(before.missing)} before.'
    )
    return _Change(now.source, effect, chance, words)


def _of_the_values(before: ColumnProfile, now: Observed, old_rows: float, new_rows: float) -> _Change | None:
    if not before.shares:
        return None
    old = np.array(before.shares)
    new = shares_of(now, before.cuts)
    if len(new) != len(old):
        return None
    given = float(1 - np.isnan(now.values).mean())
    found = _largest_change(old, new, old_rows * (1 - before.missing), new_rows * given)
    if not found:
        return None
    place, effect, chance = found
    if now.kind == "number":  # neighbouring cuts share most of their rows, and so are not separate chances
        return _Change(now.source, effect, chance * math.sqrt(len(old)), _of_a_number(before, now, place, new[place]))
    if np.count_nonzero(old + new) == 2:  # either value tells the whole change, and the rarer one is the news
        place = int(np.argmin(np.where(old + new, old, np.inf)))
    value = f'"{now.labels[place]}"' if place < len(now.labels) else "a value that the model does not know"
    words = f'"{now.name}" is {value} in {_percent(new[place])} of these rows, against {_percent(old[place])} before.'
    return _Change(now.source, effect, chance * max(1, int(np.count_nonzero(old)) - 1), words)


def _of_a_number(before: ColumnProfile, now: Observed, place: int, share_below: float) -> str:
    old = before.shares[place]
    if before.cuts == (0.5,) and np.isin(now.values[~np.isnan(now.values)], (0, 1)).all():
        return f'"{now.name}" is 1 in {_percent(1 - share_below)} of these rows, against {_percent(1 - old)} before.'
    has_risen = share_below < old
    cut = number_text(before.cuts[place], now.unit)
    if has_risen:
        shares = f"{_percent(1 - share_below)} of its values are above {cut}, against {_percent(1 - old)} before."
    else:
        shares = f"{_percent(share_below)} of its values are {cut} or less, against {_percent(old)} before."
    median = float(np.nanmedian(now.values))
    least = _NOTICEABLE * (before.cuts[-1] - before.cuts[0])
    if before.median is None or (median - before.median) * (1 if has_risen else -1) <= least:
        return f'"{now.name}" is spread differently: {shares}'
    medians = "from about {} to {}".format(*(number_text(one, now.unit, 3) for one in (before.median, median)))
    return f'The middle value of "{now.name}" has {"risen" if has_risen else "fallen"} {medians}, and {shares}'


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"
