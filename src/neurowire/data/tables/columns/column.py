"""From a column's cells to its kind and its values."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neurowire.arrays import Array
from neurowire.data.choices import ColumnChoices, Kind
from neurowire.data.features import Date, Number
from neurowire.data.tables.columns import categories, dates, guessing, limits, lists, numbers, pairs, serials
from neurowire.data.tables.columns.categories import Variants, label_keys
from neurowire.data.tables.grid import Texts
from neurowire.data.tables.spellings import MISSING_ANYWHERE, MISSING_NUMBER
from neurowire.data.tables.texts import are_filled, stripped
from neurowire.wording import date_text, number_text, shortened

MOST_WHOLE_CLASSES = 20  # a target of whole numbers with more values than this is a number
_SAMPLE = 600  # cells to guess from
_MANY = 20_000  # different words, past which free text is not worth tidying


@dataclass(frozen=True, eq=False)
class TableColumn:
    name: str
    kind: Kind
    values: Array  # numbers, days since 1970, or places among `labels`; NaN where missing
    cells: Texts
    unit: str = ""
    labels: Texts = None  # unless it is numbers or dates: the commonest spelling of each value, in order
    strays: Array = field(default_factory=lambda: np.zeros(0, int))  # rows with text that is not of its kind
    doubt: str | None = None  # a value that can be read two ways, when nothing says which
    coded: dict[float, int] = field(default_factory=dict)  # how often each code for missing was met
    is_exact: bool = False  # whether labels that differ only in case or spacing are kept apart
    variants: Sequence[Variants] = ()  # short labels that differ only in that way
    limits: Array | None = None  # of numbers: for each row, whether its true value is below or above the one given
    separators: str = ""  # of a list: what may come between its options
    joins_halves: bool = False  # of a list to learn from: whether options that never come apart are one
    swapped: int = 0  # of dates: how many had their day and month swapped back

    @property
    def given(self) -> Array:
        return self.values[~np.isnan(self.values)] if self.missing else self.values

    @functools.cached_property
    def missing(self) -> int:
        return int(np.count_nonzero(np.isnan(self.values)))

    @property
    def gaps(self) -> int:
        """How many values to show as missing. A blank in a list only means that nothing was ticked."""
        return 0 if self.kind == "list" else self.missing

    @property
    def count(self) -> int:
        return len(self.values) - self.missing

    @functools.cached_property
    def is_whole(self) -> bool:
        return self.kind == "number" and all(
            (some == np.floor(some)).all() for some in (np.nan_to_num(self.values[:99]), self.tally[0])
        )

    @functools.cached_property
    def tally(self) -> tuple[Array, Array]:
        """Its distinct values, in order, and how often each comes."""
        if self.labels is None:
            return np.unique(self.given, return_counts=True)
        counts = np.bincount(self.given.astype(int))
        return np.flatnonzero(counts).astype(float), counts[counts > 0]

    @functools.cached_property
    def ticks(self) -> lists.Ticks:
        """Of a list: those in each of its labels."""
        return lists.Ticks.in_cells(self.labels, self.separators, self.joins_halves)

    def counts_in(self, rows: Array | None = None) -> Array:
        """How many of these rows have each label or, in a list, each option."""
        places, tallied = self.tally if rows is None else replace(self, values=self.values[rows]).tally
        counts = np.zeros(len(self.labels), int)
        counts[places.astype(int)] = tallied
        if self.kind != "list":
            return counts
        return np.bincount(self.ticks.places, counts[self.ticks.cells], len(self.ticks.options)).astype(int)

    def every_tick(self) -> tuple[Array, Array]:
        """Of a list: the row and the option of each."""
        starts = np.searchsorted(self.ticks.cells, np.arange(len(self.labels) + 1))
        by_label = pa.LargeListArray.from_arrays(starts, self.ticks.places)
        by_row = by_label.take(pa.array(np.nan_to_num(self.values).astype(int), mask=np.isnan(self.values)))
        return np.asarray(pc.list_parent_indices(by_row)), np.asarray(by_row.flatten())

    def has_any_of(self, is_wanted: Array) -> Array:
        """Of a list: for each row, whether it has one of the options that this mask marks."""
        has_one = np.zeros(len(self.labels), bool)
        has_one[self.ticks.cells[is_wanted[self.ticks.places]]] = True
        return self._for_each_row(has_one, False)

    @functools.cached_property
    def sides(self) -> list["TableColumn"]:
        """Of a pair: each of its numbers, as a column."""
        return [
            TableColumn(self.name, "number", self._for_each_row(values, np.nan), self.cells)
            for values in pairs.read_pairs(self.labels)
        ]

    def is_beyond(self, sign: str) -> Array:
        """For each row, whether its number is only a limit, with this sign before it."""
        if self.limits is None:
            return np.zeros(len(self.values), bool)
        return np.asarray((self.limits == limits.MARKS[sign]) & ~np.isnan(self.values))

    def as_a_list(self, separators: str, joins_halves: bool = False) -> "TableColumn":
        return replace(self, kind="list", separators=separators, joins_halves=joins_halves, variants=())

    def as_pairs(self) -> "TableColumn":
        is_stray = self._for_each_row(np.isnan(pairs.read_pairs(self.labels)[0]), False)
        rows = np.flatnonzero(is_stray)
        strays = rows[~are_among(trimmed(self.cells.take(rows)), MISSING_NUMBER)]
        return replace(self, kind="pair", values=np.where(is_stray, np.nan, self.values), strays=strays, variants=())

    def _for_each_row(self, by_label: Array, if_missing: float) -> Array:
        return np.asarray(np.append(by_label, if_missing)[np.nan_to_num(self.values, nan=-1).astype(int)])

    def text(self, row: int) -> str:
        return str(self.cells[int(row)].as_py().strip())

    @property
    def is_like_classes(self) -> bool:
        return self.is_whole and 2 <= len(self.tally[0]) <= MOST_WHOLE_CLASSES

    @property
    def are_written_as_numbers(self) -> bool:
        """Whether most of its cells could be amounts. A date such as 20240131 is too long to count."""
        cells = trimmed(self.cells.take(np.flatnonzero(~np.isnan(self.values))[:_SAMPLE]))
        return bool(np.count_nonzero(pc.match_substring_regex(cells, r"^\d{1,7}([.,]\d+)?$")) > 0.7 * len(cells))

    def without(self, codes: tuple[float, ...]) -> "TableColumn":
        coded = {code: count for code in codes if (count := int(np.count_nonzero(self.holds(code))))}
        return replace(self, values=np.where(self.holds(*coded), np.nan, self.values), coded=coded) if coded else self

    def holds(self, *codes: float) -> Array:
        """For each row, whether it has one of these numbers. A pair may have it on either side."""
        if self.kind == "pair":
            return np.asarray(self.sides[0].holds(*codes) | self.sides[1].holds(*codes))
        return np.isin(self.values, codes if self.labels is None else ())

    def places_among(self, known: Sequence[Any]) -> Array:
        """For each row, its label's place among those that are known: one past the end if it is not there, or NaN."""
        return self._for_each_row(categories.places_among(self.labels, known, self.is_exact), np.nan)

    def histogram(self, bars: int = 16) -> Array:
        if self.kind == "pair":
            return self.sides[0].histogram(bars)
        if self.labels is not None:
            return -np.sort(-self.counts_in())[:bars]
        some = self.given[:: max(1, self.count // 5000)]
        low, high = np.quantile(some, [0.005, 0.995]) if len(some) else (0, 0)
        places = (some.clip(low, high) - low) / (high - low or 1)
        return np.histogram(places, min(bars, max(1, len(np.unique(some)))), (0, 1))[0]

    def describe(self) -> str:
        if not self.count:
            return "none"
        if self.kind == "pair":
            return " / ".join(side.describe() for side in self.sides)
        if self.kind == "list":
            return _commonest(self.ticks.options, self.counts_in())
        if self.labels is not None:
            return _commonest(self.labels, self.counts_in())
        low, high = self.given.min(), self.given.max()
        if self.kind == "date":
            return f"such as {self.doubt}" if self.doubt else f"{date_text(low)[:10]} to {date_text(high)[:10]}"
        return "{} to {}, mean {}".format(*(number_text(one, self.unit) for one in (low, high, self.given.mean())))

    def summary(self) -> dict[str, Any]:
        about: dict[str, Any] = {"name": self.name, "kind": self.kind, "missing": self.gaps}
        ends = [float(self.given.min()), float(self.given.max())] if self.count else []
        if self.kind == "number":
            about |= {"mean": float(self.given.mean()) if ends else None, "unit": self.unit}
            return about | dict(zip(("min", "max"), ends or (None, None), strict=True))
        if self.kind == "date":
            days = [date_text(end)[:10] for end in ends]
            return about | dict(zip(("min", "max"), days if ends and not self.doubt else [None] * 2, strict=True))
        if self.kind == "pair":
            sides = (side.summary() for side in self.sides)
            return about | {"parts": [{key: side[key] for key in ("mean", "min", "max")} for side in sides]}
        if self.kind == "list":
            return about | {"distinct": len(self.ticks.options), "values": self.ticks.options.to_pylist()}
        return (
            about
            | {"distinct": len(self.labels)}
            | ({"values": self.labels.to_pylist()} if self.kind == "category" else {})
        )


def _commonest(names: Texts, counts: Array) -> str:
    shown = names.take(np.argsort(-counts, kind="stable")[:4]).to_pylist()
    more = f" and {len(names) - 4:,} more" if len(names) > 4 else ""
    return ", ".join(shortened(name, 24) for name in shown) + more


@dataclass(frozen=True)
class Wanted:
    """A column that the network needs."""

    kind: Kind
    labels: Sequence[str] = ()  # of a category or a list: those that it knows
    measure: Number | Date | None = None  # what its training values were like, unless it only puts rows in order
    is_an_id: bool = False  # then every spelling is one of its own, and only a blank is missing
    separators: str = ""  # of a list


class ColumnReader:
    """Looks at a column once, and can then read it in any way."""

    def __init__(self, name: str, unit: str, cells: Texts) -> None:
        self.name = name
        self.unit = unit
        self.cells = cells
        some = cells if len(cells) <= _SAMPLE else cells.take(np.linspace(0, len(cells) - 1, _SAMPLE).astype(int))
        sample = self._given(_trimmed(some))
        if len(sample) < min(len(cells), _SAMPLE) / 10:  # it is sparse, so look further
            sample = self._given(_trimmed(cells))[:_SAMPLE]
        self._sample = sample
        self.marks, self.either_number = numbers.decimal_marks(sample[:: 3 if len(sample) > 300 else 1].to_pylist())
        self._column: TableColumn  # as it was last read
        self._ways: list[
            tuple[ColumnChoices, bool]
        ] = []  # that give it: as it was asked for, and with its guesses settled

    @staticmethod
    def _given(texts: Texts) -> Texts:
        return texts.filter(~are_among(texts, MISSING_NUMBER))

    @functools.cached_property
    def orders(self) -> tuple[Counter[bool], str | None]:
        return (
            dates.day_orders(_trimmed(self.cells))
            if dates.day_orders(self._sample) != ({}, None)
            else (Counter(), None)
        )

    @functools.cached_property
    def kind(self) -> Kind | None:
        """None for words, which are categories or free text by how many different ones there are."""
        if not len(self._sample):
            return "number" if are_among(pc.unique(_trimmed(self.cells)), MISSING_ANYWHERE).all() else None
        return guessing.Sample(self.name, self._sample, max(".,", key=self.marks.__getitem__)).kind

    def read(self, choices: ColumnChoices, as_in_format_2: bool = False) -> TableColumn:
        """A decimal mark or an order of days that is left as None is in doubt, if it matters."""
        choices = choices.model_copy(update={"is_input": None, "missing_codes": None})
        if (choices, as_in_format_2) not in self._ways:
            self._column = self._as_asked(choices, as_in_format_2)
            found = {"kind": self._column.kind, "exact": self._column.is_exact or choices.exact}
            self._ways = [(choices, as_in_format_2), (choices.model_copy(update=found), as_in_format_2)]
        return self._column

    def _as_asked(self, choices: ColumnChoices, as_in_format_2: bool) -> TableColumn:
        kind = choices.kind or self.kind
        if kind == "number":
            return self._numbers(choices, as_in_format_2)
        if kind == "date":
            return self._dates(choices, as_in_format_2)
        column = self._labels(kind, choices, as_in_format_2)
        if kind == "list":
            return column.as_a_list(lists.separators_in(column.labels), joins_halves=True)
        return column.as_pairs() if kind == "pair" else column

    def _numbers(self, choices: ColumnChoices, as_in_format_2: bool) -> TableColumn:
        texts = _trimmed(self.cells)
        given = are_filled(texts)
        values = np.full(len(texts), np.nan)

        def read(texts: Texts) -> str:
            some = texts if given.all() else texts.filter(given)
            values[given], unit = numbers.read_numbers(some, choices.decimal or ".", as_in_format_2)
            return unit

        unit = read(texts)
        bare, marks = without_limits(texts, given & np.isnan(values), choices, as_in_format_2)
        if marks is not None:
            unit = read(bare)
        strays = put_in_numbers(values, texts, choices)
        doubt = None if choices.decimal else self.either_number
        return TableColumn(
            self.name, "number", values, self.cells, unit or self.unit, None, strays, doubt, limits=marks
        )

    def _dates(self, choices: ColumnChoices, as_in_format_2: bool) -> TableColumn:
        texts = _trimmed(self.cells)
        swapped = None if as_in_format_2 or choices.exact else dates.half_swapped(texts)
        mended = texts if swapped is None else dates.swapped_back(texts, swapped)
        given = are_filled(texts)
        values = np.full(len(texts), np.nan)
        some = mended if given.all() else mended.filter(given)
        latest_year = choices.latest_year or dates.LATEST_YEAR
        values[given] = dates.read_dates(some, bool(choices.day_first), latest_year, as_in_format_2)
        unread = given & np.isnan(values)
        if np.isnan(values).all():
            values[given] = serials.from_serials(numbers.read_numbers(some, choices.decimal or ".")[0])
        elif unread.any() and not as_in_format_2:
            values[unread] = serials.near(
                values, numbers.read_amounts(texts.filter(unread), choices.decimal or ".").values
            )
        if not as_in_format_2:
            values[dates.are_placeholders(texts)] = np.nan
        strays = put_in_numbers(values, texts, choices)
        doubt = self.orders[1] if choices.day_first is None else None
        count = 0 if swapped is None else int(swapped.sum())
        return TableColumn(self.name, "date", values, self.cells, self.unit, None, strays, doubt, swapped=count)

    def _labels(self, kind: Kind | None, choices: ColumnChoices, as_in_format_2: bool) -> TableColumn:
        encoded = pc.dictionary_encode(with_labels_put_in(_trimmed(self.cells), choices))
        spellings = encoded.dictionary
        rows = np.asarray(encoded.indices)
        counts = np.bincount(rows, minlength=len(spellings))
        are_many = len(spellings) > _MANY and kind != "category" and len(spellings) > len(rows) / 2
        loose_keys = pc.ascii_lower(spellings) if are_many else label_keys(spellings)
        variants = [] if are_many else categories.short_variants(spellings, loose_keys, counts)
        has_parts = kind in ("list", "pair")  # "1 2" is not "12", and a list's options are tidied one by one
        is_exact = choices.exact
        if is_exact is None:
            is_exact = not (as_in_format_2 or has_parts) and categories.are_codes(variants, spellings, counts)
        keyed = pc.dictionary_encode(label_keys(spellings, exact=True) if is_exact or has_parts else loose_keys)
        keys = np.asarray(keyed.indices)
        are_values = self.kind in ("number", "date") or (as_in_format_2 and self.kind == "category")
        absent = MISSING_NUMBER if are_values else MISSING_ANYWHERE
        absent = absent - {"-"} if pc.index(spellings, "+").as_py() >= 0 else absent
        if (
            3 < len(spellings) < 700
            and pc.all(pc.match_substring_regex(spellings, "^([A-Z]{2,4})?$")).as_py()
            and sum(len(s) == 2 for s in spellings[:50].to_pylist()) > 2
        ):
            absent = absent - {"na"}  # Namibia, or North America
        best = categories.commonest_spellings(keys, counts)
        best = best[~are_among(spellings.take(best), absent)]
        best = best[~np.asarray(pc.is_in(spellings.take(best), pa.array(choices.missing_labels, pa.string())))]
        best = best if are_many else best[np.asarray(pc.sort_indices(spellings.take(best)))]
        places = np.full(len(keyed.dictionary), np.nan)
        places[keys[best]] = np.arange(len(best))
        values = places[keys].take(rows)
        labels = spellings.take(best)
        if kind is None:
            share = len(labels) / max(1, int(np.count_nonzero(~np.isnan(values))))
            words = np.mean([len(label.split()) for label in labels[:200].to_pylist()] or [0])
            kind = "text" if (share > 0.5 and len(labels) > 20) or (words >= 5 and share > 0.15) else "category"
        return TableColumn(self.name, kind, values, self.cells, labels=labels, is_exact=is_exact, variants=variants)


def _trimmed(cells: Texts) -> Texts:
    return trimmed(cells, look_at=200)


def trimmed(cells: Texts, look_at: int | None = None) -> Texts:
    """Without spaces around them, or the marks that keep a cell as text, if the first `look_at` cells have any."""
    texts = stripped(cells)
    if pc.any(pc.match_substring_regex(texts[:look_at], r"^(=\"|'[-+=@\d])")).as_py():
        texts = pc.replace_substring_regex(texts, r"^(?:=\"(.*)\"|'([-+=@\d].*))$", r"\1\2")
    return texts


def are_among(texts: Texts, words: set[str]) -> Array:
    return np.asarray(pc.is_in(pc.ascii_lower(texts), pa.array(words)))


def without_limits(
    texts: Texts, unread: Array, choices: ColumnChoices, as_in_format_2: bool
) -> tuple[Texts, Array | None]:
    """As `limits.without_signs`, but for the texts that the user has said how to read."""
    if as_in_format_2:
        return texts, None
    if choices.instead:
        unread = unread & ~np.asarray(pc.is_in(texts, pa.array(list(choices.instead))))
    return limits.without_signs(texts, unread)


def put_in_numbers(values: Array, texts: Texts, choices: ColumnChoices) -> Array:
    """Writes the numbers that the user has given for some texts. Gives the rows whose text is still not understood."""
    for text, number in choices.instead.items():
        if not isinstance(number, str):
            values[np.asarray(pc.equal(texts, text))] = number
    unread = np.flatnonzero(np.isnan(values))
    return unread[~are_among(texts.take(unread), MISSING_NUMBER)]


def with_labels_put_in(texts: Texts, choices: ColumnChoices) -> Texts:
    for text, label in choices.instead.items():
        texts = pc.if_else(pc.equal(texts, text), label if isinstance(label, str) else f"{label:g}", texts)
    return texts
