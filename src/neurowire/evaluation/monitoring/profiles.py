"""How each of a table's columns was spread, as shares of its rows. Nothing in a profile is one row's."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, FiniteFloat, PositiveInt, model_validator

from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.kinded import look_up
from neurowire.data.kinds import TableRows
from neurowire.data.kinds.arrays import Vectors
from neurowire.data.preparation import Preparation
from neurowire.data.record import Record

MOST_ROWS = 50_000  # that are summed up or compared. More would only show changes that are too small to matter
_CUTS = 19  # of a number's range, at every twentieth of the rows
_STEPS = 50  # into which the middle of a number's range is rounded
_CALENDAR = re.compile(r"\b(year|yr|quarter|month|week|weekday|season|day of \w+)$")
_MOST_CALENDAR_NUMBER = 53
_YEARS = 1900, 2100
Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True, eq=False)
class Observed:
    """One column of some examples."""

    name: str
    source: str  # the file's column. A pair or a list makes several
    kind: Literal["number", "category", "other"]  # of another kind, only the share that is missing is compared
    values: Array  # numbers, or places among the `labels`; NaN where missing
    labels: tuple[str, ...] = ()
    unit: str = ""


def _sources_of_a_table(preparation: TableRows) -> tuple[str, ...]:
    return tuple(feature.source for feature in preparation.features)


# For each of an example's columns, the file's column that it is read from.
_SOURCES = {
    Preparation: lambda preparation: (),
    Vectors: lambda preparation: preparation.column_names,
    TableRows: _sources_of_a_table,
}


def observed_inputs(preparation: Preparation, x: Array) -> Iterator[Observed]:
    """Pictures and sequences have none."""
    names = preparation.column_names
    for place, source in enumerate(look_up(_SOURCES, preparation)(preparation)):
        kind = preparation.column_kind(place)
        values = x.reshape(len(x), -1)[:, place].astype(float)
        if kind == "number" or kind == "category":
            yield Observed(names[place], source, kind, values, preparation.categories(place), preparation.unit(place))
        else:
            yield Observed(names[place], source, "other", values)


def observed_outcomes(preparation: Preparation, answers: Mapping[str, Array]) -> Iterator[Observed]:
    for target in preparation.targets:
        if not (target.name in answers and target.is_in_the_data and (target.answer_choices or target.is_one_value)):
            continue
        truth = target.as_truth(answers[target.name]).astype(float).ravel()
        if labels := tuple(map(str, target.answer_choices)):
            yield Observed(target.name, target.name, "category", np.where(truth < 0, len(labels), truth), labels)
        else:
            yield Observed(target.name, target.name, "number", truth, unit=target.unit)


class ColumnProfile(Record):
    name: str
    missing: Share
    cuts: tuple[FiniteFloat, ...] = ()  # of a number
    shares: tuple[Share, ...] = ()  # of the values given: at or below each cut, or in each category and then any other
    median: FiniteFloat | None = None  # rounded. A mean would give away one wild value
    likeness: Share = 1  # of one subject's rows: their intraclass correlation, or 1 where that is not known

    @model_validator(mode="after")
    def _has_a_share_for_each_cut(self) -> Self:
        if self.cuts and len(self.cuts) != len(self.shares):
            raise ValueError("its shares do not fit its cuts")
        return self

    @classmethod
    def of(cls, column: Observed, subjects: Array | None, moves_on: bool) -> Self:
        """One that `moves_on`, as a date or a running number does, is expected to have other values later."""
        is_given = ~np.isnan(column.values)
        given = column.values[is_given]
        whose = None if subjects is None else subjects[is_given]
        missing = round(float(1 - is_given.mean()), 4)
        is_shared = privacy.count_subjects(subjects, is_given) >= 2 * privacy.FEWEST_SUBJECTS
        if moves_on or not is_shared or column.kind == "other" or _is_of_the_calendar(column, given):
            return cls(name=column.name, missing=missing, likeness=_likeness(is_given, subjects))
        cuts, median = _cuts_and_median(given, whose) if column.kind == "number" else ((), None)
        shares = shares_of(column, cuts)
        sides = np.searchsorted(cuts, given) if cuts else given == shares.argmax()
        return cls(
            name=column.name,
            missing=missing,
            cuts=cuts,
            shares=tuple(shares.round(4).tolist()),
            median=median,
            likeness=_likeness(sides, whose),
        )


def shares_of(column: Observed, cuts: tuple[float, ...]) -> Array:
    given = column.values[~np.isnan(column.values)]
    if column.kind == "number":
        counts = np.searchsorted(np.sort(given), cuts, side="right")
    else:
        counts = np.bincount(given.clip(0, len(column.labels)).astype(int), minlength=len(column.labels) + 1)
    return np.asarray(counts / max(1, len(given)))


def _cuts_and_median(given: Array, subjects: Array | None) -> tuple[tuple[float, ...], float | None]:
    """Each cut lies between two values, so that a hair's change to a common value does not carry it across."""
    distinct = np.unique(given)
    if len(distinct) == 1:
        common = privacy.rounded(distinct[0])
        margin = abs(common) / 10 or 0.5
        return (common - margin, common + margin), common
    quantiles = np.quantile(given, np.arange(1, _CUTS + 1) / (_CUTS + 1), method="lower")
    width = quantiles[-1] - quantiles[0] or privacy.order_of_magnitude(given - quantiles[0])
    digits = -math.floor(math.log10(width / _STEPS))
    places = np.searchsorted(distinct, quantiles)
    below = np.union1d(places, [places[0] - 1]).clip(0, len(distinct) - 2)
    between = np.unique(((distinct[below] + distinct[below + 1]) / 2).round(digits))
    cuts = [
        cut
        for cut in between.tolist()
        if min(privacy.count_subjects(subjects, side) for side in (given <= cut, given > cut))
        >= privacy.FEWEST_SUBJECTS
    ]
    if not cuts:  # nearly all have one value, and the others are too few to speak of
        return _cuts_and_median(np.median(given, keepdims=True), None)
    return tuple(cuts), round(float(np.median(given)), digits)


def _is_of_the_calendar(column: Observed, given: Array) -> bool:
    """Such as a year, or the name of a month. All of next month's rows will have the same one."""
    from neurowire.data.tables.spellings import words_of  # Arrow takes a while to import

    words = words_of(column.name)
    if column.kind == "number" and not (given % 1).any() and _YEARS[0] < given.min() <= given.max() < _YEARS[1]:
        return "year" in words or "yr" in words or np.ptp(given) < _MOST_CALENDAR_NUMBER
    is_a_rate = re.search(r"\b(per|a|last|past|each)\b", words)
    has_few_values = column.kind == "category" or given.max() <= _MOST_CALENDAR_NUMBER
    return bool(_CALENDAR.search(words) and has_few_values and not is_a_rate)


def _likeness(values: Array, subjects: Array | None) -> float:
    """The mean product of two different rows of one subject, over the variance."""
    if subjects is None or not np.ptp(values.astype(float)):
        return 1
    deviations = values - values.mean()
    _, places, sizes = np.unique(subjects, return_inverse=True, return_counts=True)
    pairs = int((sizes * (sizes - 1)).sum())
    if pairs < len(values) / 2:
        return 1
    products = np.square(np.bincount(places, deviations)).sum() - np.square(deviations).sum()
    return round(float(np.clip(products / pairs / deviations.var(), 0, 1)), 3)


def rows_for_a_subject(subjects: Array | None) -> float:
    """How many rows the subject of a typical row has."""
    if subjects is None:
        return 1
    sizes = np.unique(subjects, return_counts=True)[1]
    return max(1, float(np.square(sizes).sum() / sizes.sum()))


def at_most_enough(rows: Array) -> Array:
    if len(rows) <= MOST_ROWS:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False))


class TableProfile(Record):
    rows: PositiveInt
    rows_for_a_subject: FiniteFloat = Field(ge=1)
    inputs: tuple[ColumnProfile, ...]
    outcomes: tuple[ColumnProfile, ...]
