"""Finding the column that says whom each row is about: the one within whose values the rows are far more alike."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data import likeness
from neurowire.data.tables import identifiers
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.spellings import words_of
from neurowire.metrics.statistics import ranks_of

_FEWEST_VALUES = 6
_ENOUGH_VALUES = 10  # with fewer, it is likelier to be a region or a type
_FEWEST_PAIRS = 8
_MANY_VALUES = 20
_FEW_ROWS = 15  # for each value
_MOST_CANDIDATES = 24
_MOST_WITNESSES = 48
_SAMPLE = 3000  # rows
_STEADY = 0.85  # the likeness of a column that hardly changes within a value

# Behaviour cannot tell a person with a sex and a birth year from a postcode with a region and an income. Names help.
_LIFELONG = re.compile(r"\b(sex[eo]?|gender|male|female|dob|yob|birth ?(year|date|day)|(year|date) of birth|born)\b")
_AGE = re.compile(r"\bage\b")
_SHARED = re.compile(r"\b(zip|zipcode|post ?code|postal|icd\d*|drg|diag\w*|ward|product|sku)\b")


@dataclass(frozen=True)
class _Witness:
    """What another column says about the rows that share a candidate's value."""

    words: str  # of its name
    likeness: float  # the intraclass correlation: 0 by chance, and 1 if it never changes within a value
    is_steady: bool


@dataclass(frozen=True)
class _Candidate:
    column: TableColumn
    values: int
    rows: int
    pairs: int
    witnesses: list[_Witness]
    fixes_the_answer: bool

    @property
    def strength(self) -> float:
        return self._mean(self.witnesses)

    def _mean(self, witnesses: list[_Witness]) -> float:
        """A visit's number is less alike than chance within a subject, which is no sign against one."""
        floor = -1 / np.sqrt(self.pairs)
        return float(np.mean([max(floor, one.likeness) for one in witnesses])) if witnesses else 0

    def _are_alike(self, witnesses: list[_Witness], least: float) -> bool:
        return self._mean(witnesses) >= max(least, min(0.8, 3 / float(np.sqrt(self.pairs))))

    @property
    def is_beyond_doubt(self) -> bool:
        """Whether its rows are so alike that neither its name nor its numbering can speak against it."""
        changing = [one for one in self.witnesses if one.likeness < 1]
        least = 0.5 if self.fixes_the_answer else 0.75
        return self.values >= _ENOUGH_VALUES and len(changing) >= 2 and self._are_alike(changing, least)

    @property
    def is_a_subject(self) -> bool:
        lifelong = [one for one in self.witnesses if _LIFELONG.search(one.words)]
        ages = [one for one in self.witnesses if _AGE.search(one.words)]
        traits = sum(one.is_steady for one in self.witnesses)
        has_few_rows = self.values >= _MANY_VALUES and self.rows <= _FEW_ROWS * self.values
        is_plain_words = identifiers.are_plain_words(self.column)
        if any(one.likeness < 0.7 for one in lifelong) or _SHARED.search(words_of(self.column.name)):
            return False
        if identifiers.holds_diagnoses(self.column) and not identifiers.is_named_as_an_id(self.column):
            return traits >= 2 or any(one.is_steady for one in ages)  # a tumour's site may well tell the sex
        if any(one.is_steady for one in lifelong + ages) and (traits >= 2 or not is_plain_words):
            return self.values >= _ENOUGH_VALUES or traits >= 2
        if self.values < _ENOUGH_VALUES and not self.fixes_the_answer:
            return False

        # What never changes within a value may have been looked up from it, as a product's price is.
        changing = [one for one in self.witnesses if one.likeness < 1]
        if is_plain_words:
            return (has_few_rows or self.fixes_the_answer) and self._are_alike(changing, 0.4)
        if self._are_alike(changing, 0.25 if has_few_rows else 0.4):
            return True
        if any(one.likeness < 0.2 for one in ages) and not identifiers.is_named_as_an_id(self.column):
            return False
        if identifiers.looks_like_an_id(self.column) and self.rows <= 25 * self.values:
            return True
        if has_few_rows:
            return traits >= 2 or self.fixes_the_answer
        return self.fixes_the_answer and (traits >= 1 or self._are_alike(changing, 0.2))


def find(others: Sequence[TableColumn], targets: Sequence[TableColumn], rows: Array, eligible: set[str]) -> list[str]:
    """The columns of IDs that nest, from the finest to the coarsest, which is the subject. There may be none.

    `rows` leaves out exact copies, which would make any column look like a subject. Only the `eligible` may be IDs.
    """
    named = [one for one in others if identifiers.names_repeated_people(one)]
    unnamed = [one for one in others if one.name in eligible and one not in named]
    possible = [one for one in unnamed if _could_be_ids(one)]
    likely = {one.name for one in possible if _is_numbered_like_ids(one, one is others[0])}
    possible.sort(key=lambda one: (one.name not in likely, one.labels is None, -len(one.tally[0])))
    del possible[_MOST_CANDIDATES:]
    half = _MOST_WITNESSES // 2
    witnesses = [*others[:half], *others[half :: len(others) // half + 1]] if len(others) > 2 * half else others

    def subjects_among(columns: list[TableColumn], rows: Array) -> list[TableColumn]:
        examined = filter(None, (_examined(column, witnesses, targets, rows) for column in columns))
        passed = [one for one in examined if one.is_beyond_doubt or (one.column.name in likely and one.is_a_subject)]
        passed.sort(key=lambda one: _rank(one, others.index(one.column)), reverse=True)
        return [one.column for one in passed]

    levels: list[TableColumn] = []
    found = sorted(named, key=lambda one: -len(one.tally[0])) or subjects_among(possible, rows)
    while found:
        finer = found[0]
        levels.append(finer)
        rows = rows[np.unique(finer.values[rows], return_index=True, equal_nan=False)[1]]  # one for each of its values
        found = [one for one in named if _holds(one, finer) or _hardly_repeats(finer, one)]
        found = found or subjects_among([one for one in possible if _holds(one, finer)], rows)
    return [one.name for one in levels]


def _rank(candidate: _Candidate, place: int) -> tuple[float, ...]:
    """The best joins many rows and makes them most alike. Of equals, it looks most like an ID."""
    column = candidate.column
    return (
        candidate.rows >= 1.2 * candidate.values,
        identifiers.looks_like_an_id(column),
        round(candidate.strength, 1),
        column.labels is not None,
        candidate.values,
        -place,
    )


def _hardly_repeats(finer: TableColumn, other: TableColumn) -> bool:
    return len(other.tally[0]) < 0.9 * finer.count < len(finer.tally[0])


def _holds(coarser: TableColumn, finer: TableColumn) -> bool:
    """Whether nearly every value of the finer comes with just one of the coarser."""
    count = len(finer.tally[0])
    if len(coarser.tally[0]) >= count:
        return False
    given = ~np.isnan(finer.values + coarser.values)
    both = likeness.row_keys([finer.values[given], coarser.values[given]], int(given.sum()))
    return likeness.count_different(both) <= 1.05 * count


def _could_be_ids(column: TableColumn) -> bool:
    if not identifiers.could_be_a_tag(column) or column.count <= len(column.values) / 2:
        return False
    values, counts = column.tally
    if not _FEWEST_VALUES <= len(values) <= column.count - _FEWEST_PAIRS:
        return False
    return bool(counts.max() <= max(0.1, 3 / len(values)) * column.count)  # no one subject has more of a table


def _is_numbered_like_ids(column: TableColumn, is_first: bool) -> bool:
    values, _ = column.tally
    if column.labels is not None or identifiers.looks_like_an_id(column):
        return True
    if identifiers.is_named_as_a_measure(column) or values[0] < 0:
        return False
    span = values[-1] - values[0]
    if span < 1.25 * len(values):  # counted out one by one, from a start such as 1 or 1001
        return bool(is_first or values[0] <= 1 or (values[0] >= 100 and not 1800 < values[0] < 2100))
    if np.mean(values % 5 == 0) > 0.6:  # amounts are rounded
        return False
    low, high = np.quantile(values, [0.25, 0.75])
    is_evenly_spread = span > 200 and (len(values) < _MANY_VALUES or high - low > 0.35 * span)
    return bool(is_first or is_evenly_spread or (values[0] >= 1000 and span > 200))


def _sample(column: TableColumn, rows: Array) -> Array:
    """Rows of a run of neighbouring values, so that a long table's sample still has pairs."""
    values, counts = column.tally
    repeated = values[counts > 1]
    own = column.values[rows]
    start = max(0, len(repeated) // 2 - _SAMPLE // 6)
    window = repeated[start : start + _SAMPLE // 3]
    rows = rows[(own >= window[0]) & (own <= window[-1])] if len(window) < len(repeated) else rows[~np.isnan(own)]
    if len(rows) > _SAMPLE and counts.mean() < 2:  # keep each row that has a partner, and the one next to it in order
        places = np.searchsorted(values, window)
        rows = rows[np.isin(column.values[rows], values[np.minimum([places, places + 1], len(values) - 1)])]
    return np.random.default_rng(0).choice(rows, _SAMPLE, replace=False) if len(rows) > _SAMPLE else rows


def _examined(
    column: TableColumn, others: Sequence[TableColumn], targets: Sequence[TableColumn], rows: Array
) -> _Candidate | None:
    sample = _sample(column, rows)
    pairs = likeness.pairs_of(column.values[sample])
    count = min(len(column.tally[0]), likeness.count_different(column.values[rows]))
    if len(pairs.first) < _FEWEST_PAIRS or count < _FEWEST_VALUES:
        return None
    strangers = np.random.default_rng(1).integers(len(sample), size=len(pairs.first))
    telling = [one for one in others if one is not column and not _only_names(one, column)]
    witnesses = [_witness(one, sample, pairs, strangers) for one in telling]
    is_a_code = column.labels is not None or any(_counts_visits(one, column, sample, pairs) for one in telling)
    if is_a_code:  # they may have been given out class by class
        pairs = pairs._replace(neighbour=strangers)
    answers = [_witness(one, sample, pairs, strangers) for one in targets]
    fixes_the_answer = any(one and one.is_steady for one in answers)
    return _Candidate(column, count, len(rows), len(pairs.first), list(filter(None, witnesses)), fixes_the_answer)


def _counts_visits(other: TableColumn, column: TableColumn, sample: Array, pairs: likeness.Pairs) -> bool:
    """Whether the column's values have the same few of the other's, once each, as subjects have their days."""
    if other.kind not in ("number", "date") or not 3 <= len(other.tally[0]) <= 1.5 * column.count / len(
        column.tally[0]
    ):
        return False
    return bool((np.abs(other.values[sample[pairs.first]] - other.values[sample[pairs.same]]) > 0).all())


def _only_names(other: TableColumn, column: TableColumn) -> bool:
    """Whether it may be the same thing in other words, as a code's description is, or a name for each row."""
    return other.labels is not None and len(other.tally[0]) >= 0.9 * len(column.tally[0])


def _witness(column: TableColumn, sample: Array, pairs: likeness.Pairs, strangers: Array) -> _Witness | None:
    """None if neighbouring values hardly differ in it either, so that it can show nothing."""
    values = column.values.take(sample)
    if column.labels is None:
        values = ranks_of(values)
    gaps = values.take(pairs.first) - values.take([pairs.same, pairs.neighbour, strangers])
    gaps = gaps.compress(~np.isnan(gaps).any(axis=0), axis=1)
    differing = np.count_nonzero(gaps[1])
    if differing < _FEWEST_PAIRS / 2:
        return None
    within, between, anywhere = (gaps**2 if column.labels is None else gaps != 0).mean(axis=1)
    if between < 0.15 * anywhere:
        return None
    alike = float(1 - within / between)
    return _Witness(words_of(column.name), alike, bool(alike >= _STEADY and differing >= _FEWEST_PAIRS))
