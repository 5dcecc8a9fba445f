"""From a column's cells to its kind and its values."""

import functools
import re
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
from neurowire.data.tables.columns import categories, dates, numbers
from neurowire.data.tables.columns.categories import Variants, label_keys
from neurowire.data.tables.grid import Texts
from neurowire.data.tables.spellings import MISSING_ANYWHERE, MISSING_NUMBER, words_of
from neurowire.wording import date_text, number_text, shortened

MOST_WHOLE_CLASSES = 20  # a target of whole numbers with more values than this is a number
_SAMPLE = 600  # cells to guess from
_MANY = 20_000  # different words, past which free text is not worth tidying
_NAMED_AS_A_CODE = re.compile(r"\b(code|id|zip|zipcode|postcode|drg|icd\d*)$")
_NAMED_AS_A_DATE = re.compile(r"(?<![a-z])(?<!to[ _])(?i:date|dob|datum)(?![a-z])|[a-z]Date")


@dataclass(frozen=True, eq=False)
class TableColumn:
    name: str
    kind: Kind
    values: Array  # numbers, days since 1970, or places among `labels`; NaN where missing
    cells: Texts
    unit: str = ""
    labels: Texts = None  # for categories and text: the commonest spelling of each, in order
    strays: Array = field(default_factory=lambda: np.zeros(0, int))  # rows with text that is not of its kind
    doubt: str | None = None  # a value that can be read two ways, when nothing says which
    coded: dict[float, int] = field(default_factory=dict)  # how often each code for missing was met
    is_exact: bool = False  # whether labels that differ only in case or spacing are kept apart
    variants: Sequence[Variants] = ()  # short labels that differ only in that way

    @property
    def given(self) -> Array:
        return self.values[~np.isnan(self.values)] if self.missing else self.values

    @functools.cached_property
    def missing(self) -> int:
        return int(np.count_nonzero(np.isnan(self.values)))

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
        return np.unique(self.given, return_counts=True)

    def text(self, row: int) -> str:
        return str(self.cells[int(row)].as_py().strip())

    @property
    def is_like_classes(self) -> bool:
        return self.is_whole and 2 <= len(self.tally[0]) <= MOST_WHOLE_CLASSES

    def without(self, codes: tuple[float, ...]) -> "TableColumn":
        if self.labels is not None or not (
            coded := {code: count for code in codes if (count := int(np.count_nonzero(self.values == code)))}
        ):
            return self
        return replace(self, values=np.where(np.isin(self.values, codes), np.nan, self.values), coded=coded)

    def places_among(self, known: Sequence[Any]) -> Array:
        """For each row, its label's place among those that are known: one past the end if it is not there, or NaN."""
        places = np.append(categories.places_among(self.labels, known, self.is_exact), np.nan)
        return np.asarray(places[np.nan_to_num(self.values, nan=-1).astype(int)])

    def histogram(self, bars: int = 16) -> Array:
        if self.labels is not None:
            return -np.sort(-self.tally[1])[:bars]
        some = self.given[:: max(1, self.count // 5000)]
        low, high = np.quantile(some, [0.005, 0.995]) if len(some) else (0, 0)
        places = (some.clip(low, high) - low) / (high - low or 1)
        return np.histogram(places, min(bars, max(1, len(np.unique(some)))), (0, 1))[0]

    def describe(self) -> str:
        if not self.count:
            return "none"
        if self.labels is not None:
            commonest = self.labels.take(self.tally[0][np.argsort(-self.tally[1], kind="stable")[:4]].astype(int))
            names = ", ".join(shortened(label, 24) for label in commonest.to_pylist())
            return names + (f" and {len(self.labels) - 4:,} more" if len(self.labels) > 4 else "")
        low, high = self.given.min(), self.given.max()
        if self.kind == "date":
            return f"such as {self.doubt}" if self.doubt else f"{date_text(low)[:10]} to {date_text(high)[:10]}"
        return "{} to {}, mean {}".format(*(number_text(one, self.unit) for one in (low, high, self.given.mean())))

    def summary(self) -> dict[str, Any]:
        about: dict[str, Any] = {"name": self.name, "kind": self.kind, "missing": self.missing}
        ends = [float(self.given.min()), float(self.given.max())] if self.count else []
        if self.kind == "number":
            about |= {"mean": float(self.given.mean()) if ends else None, "unit": self.unit}
            return about | dict(zip(("min", "max"), ends or (None, None), strict=True))
        if self.kind == "date":
            days = [date_text(end)[:10] for end in ends]
            return about | dict(zip(("min", "max"), days if ends and not self.doubt else [None] * 2, strict=True))
        return (
            about
            | {"distinct": len(self.labels)}
            | ({"values": self.labels.to_pylist()} if self.kind == "category" else {})
        )


@dataclass(frozen=True)
class Wanted:
    """A column that the network needs."""

    kind: Kind
    labels: Sequence[str] = ()  # of a category: those that it knows
    measure: Number | Date | None = None  # what its training values were like, unless it only puts rows in order
    is_an_id: bool = False  # then every spelling is one of its own, and only a blank is missing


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
        self._read: tuple[tuple[ColumnChoices, bool], TableColumn] | None = None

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
        sample = self._sample
        texts = self._sample.to_pylist()
        if not texts:
            return "number" if are_among(pc.unique(_trimmed(self.cells)), MISSING_ANYWHERE).all() else None
        values = numbers.read_numbers(sample, max(".,", key=self.marks.__getitem__))[0]
        is_number = ~np.isnan(values)
        if _NAMED_AS_A_DATE.search(self.name) and ((values > 5000) & (values < 60_000)).all():
            return "date"  # a spreadsheet's count of days
        if not is_number.all() or all(len(text) == 8 for text in texts):
            is_date = ~np.isnan(np.fmax(dates.read_dates(sample, True), dates.read_dates(sample, False)))
            if is_date.mean() >= (1 if is_number.all() or all(len(text) == 7 for text in texts) else 0.7):
                return "date"
        if len(list(filter(re.compile(r"0\d+|\d{16,}").fullmatch, texts))) > 0.01 * len(texts):
            return None  # codes
        is_whole = is_number.all() and not (values % 1).any()
        if is_whole and _NAMED_AS_A_CODE.search(words_of(self.name)) and len(set(texts)) <= len(texts) / 2:
            return None
        others = Counter(text for text, good in zip(texts, is_number, strict=True) if not good)
        words = Counter(
            {text: count for text, count in others.items() if not numbers.CENSORED.fullmatch(text) or text[-1] == "+"}
        )
        is_a_scale = len(set(texts)) <= 12 and max(words.values(), default=0) > 1
        return "number" if is_number.any() and words.total() <= 0.25 * len(texts) and not is_a_scale else None

    def read(self, choices: ColumnChoices, as_in_format_2: bool = False) -> TableColumn:
        """A decimal mark or an order of days that is left as None is in doubt, if it matters."""
        choices = choices.model_copy(update={"is_input": None, "missing_codes": None})
        if not self._read or self._read[0] != (choices, as_in_format_2):
            kind = choices.kind or self.kind
            if kind in ("number", "date"):
                column = self._values(kind, choices, as_in_format_2)
            else:
                column = self._labels(kind, choices, may_find_codes=not as_in_format_2)
            self._read = (choices, as_in_format_2), column
        return self._read[1]

    def _values(self, kind: Kind, choices: ColumnChoices, as_in_format_2: bool) -> TableColumn:
        texts = _trimmed(self.cells)
        unit = ""
        given = np.asarray(pc.binary_length(texts)) > 0
        values = np.full(len(texts), np.nan)
        some = texts if given.all() else texts.filter(given)
        if kind == "number":
            values[given], unit = numbers.read_numbers(some, choices.decimal or ".", as_in_format_2)
            doubt = None if choices.decimal else self.either_number
        else:
            values[given] = dates.read_dates(some, bool(choices.day_first), choices.latest_year or dates.LATEST_YEAR)
            if np.isnan(values).all():
                values[given] = dates.from_serials(numbers.read_numbers(some, choices.decimal or ".")[0])
            if not as_in_format_2:
                values[dates.are_placeholders(texts)] = np.nan
            doubt = self.orders[1] if choices.day_first is None else None
        strays = put_in_numbers(values, texts, choices)
        return TableColumn(self.name, kind, values, self.cells, unit or self.unit, None, strays, doubt)

    def _labels(self, kind: Kind | None, choices: ColumnChoices, may_find_codes: bool) -> TableColumn:
        encoded = pc.dictionary_encode(with_labels_put_in(_trimmed(self.cells), choices))
        spellings = encoded.dictionary
        rows = np.asarray(encoded.indices)
        counts = np.bincount(rows, minlength=len(spellings))
        are_many = len(spellings) > _MANY and kind != "category" and len(spellings) > len(rows) / 2
        loose_keys = pc.ascii_lower(spellings) if are_many else label_keys(spellings)
        variants = [] if are_many else categories.short_variants(spellings, loose_keys, counts)
        is_exact = choices.exact
        if is_exact is None:
            is_exact = may_find_codes and categories.are_codes(variants, spellings, counts)
        keyed = pc.dictionary_encode(label_keys(spellings, exact=True) if is_exact else loose_keys)
        keys = np.asarray(keyed.indices)
        absent = MISSING_NUMBER if self.kind else MISSING_ANYWHERE
        absent = absent - {"-"} if pc.index(spellings, "+").as_py() >= 0 else absent
        if (
            3 < len(spellings) < 700
            and pc.all(pc.match_substring_regex(spellings, "^([A-Z]{2,4})?$")).as_py()
            and sum(len(s) == 2 for s in spellings[:50].to_pylist()) > 2
        ):
            absent = absent - {"na"}  # Namibia, or North America
        order = np.lexsort((-counts, keys))
        best = order[np.flatnonzero(np.diff(keys[order], prepend=-1))]  # each key's commonest spelling
        best = best[~are_among(spellings.take(best), absent)]
        best = best[~np.asarray(pc.is_in(spellings.take(best), pa.array(choices.missing_labels, pa.string())))]
        best = best if are_many else best[np.asarray(pc.sort_indices(spellings.take(best)))]
        places = np.full(len(keyed.dictionary), np.nan)
        places[keys[best]] = np.arange(len(best))
        values = places[keys][rows]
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
    texts = pc.utf8_trim_whitespace(cells)
    if pc.any(pc.match_substring_regex(texts[:look_at], r"^(=\"|'[-+=@\d])")).as_py():
        texts = pc.replace_substring_regex(texts, r"^(?:=\"(.*)\"|'([-+=@\d].*))$", r"\1\2")
    return texts


def are_among(texts: Texts, words: set[str]) -> Array:
    return np.asarray(pc.is_in(pc.ascii_lower(texts), pa.array(words)))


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
