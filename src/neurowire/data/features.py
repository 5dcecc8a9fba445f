"""How each of a table's columns becomes inputs for the network. Each is fitted on the training rows alone.

An example is a row of floats, one for each column: a number, days since 1970, or a place among a category's `values`
(one past the end for any other). NaN is missing. One column of a file may make several of an example's: a pair makes
two numbers, a list makes a 0 or 1 for each option, and a number such as <5 makes the 5 and a mark. Free text has its
length there, and the text itself comes after the last column.
"""

import math
import statistics
from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, FiniteFloat

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.choices import Choices, Kind
from neurowire.data.record import Record
from neurowire.data.scaling import soften
from neurowire.data.words import packing
from neurowire.data.words.terms import Terms
from neurowire.data.words.tokens import PublishedTokens
from neurowire.wording import counted, date_text, number_text

FAR = 12  # scaled units: a value beyond this is unlike anything in training
MOST_BINS = 32  # that a number's range is cut into
CYCLES = {"season": 365.2425, "weekday": 7.0, "hour": 1.0}  # in days


def _given(values: Array, subjects: Array | None) -> tuple[Array, Array | None]:
    """Without the rows whose value is missing."""
    is_given = ~np.isnan(values)
    return values[is_given], None if subjects is None else subjects[is_given]


class Spread(Record):
    centre: FiniteFloat
    scale: FiniteFloat = Field(gt=0)

    @classmethod
    def fit(cls, values: Array, subjects: Array | None = None) -> Self:
        """The mean and standard deviation, with wild values first pulled in to three times the middle 80%'s width."""
        given, subjects = _given(values, subjects)
        if privacy.are_personal(given, subjects):
            return cls(centre=0, scale=privacy.order_of_magnitude(given))
        every = slice(None, None, max(1, len(given) // 50_000))
        low, high = np.quantile(given[every], [0.1, 0.9], method="nearest")
        if low == high:
            return cls._around(float(low), given, subjects)
        given = given[every]
        tamed = given.clip(low - 3 * (high - low), high + 3 * (high - low))
        return cls(centre=tamed.mean(), scale=tamed.std() or high - low)

    @classmethod
    def _around(cls, usual: float, given: Array, subjects: Array | None) -> Self:
        """Nearly all the values are the `usual` one, so the others set the scale. Both numbers are rounded."""
        differs = given != usual
        distances = np.abs(given[differs] - usual)
        if not len(distances):
            return cls(centre=privacy.rounded(usual), scale=max(1, privacy.rounded(abs(usual))))
        if privacy.are_personal(distances, None if subjects is None else subjects[differs]):
            scale = privacy.order_of_magnitude(distances)
        else:
            scale = privacy.rounded(np.median(distances))
        is_shared = privacy.count_subjects(subjects, ~differs) >= privacy.FEWEST_SUBJECTS
        centre = usual if is_shared else privacy.rounded(usual, 1)
        return cls(centre=centre, scale=max(scale, privacy.rounded(abs(usual - centre), 1)))

    def softened(self, values: Array) -> Array:
        """0 where missing."""
        scaled = (values - self.centre) / self.scale
        scaled[np.isnan(scaled)] = 0
        soften(scaled)
        return scaled


class _Feature(Record):
    name: str
    marks_missing: bool = False  # with an input of its own, if any training row was
    part_of: str = ""  # the file's column, if it makes several

    @property
    def source(self) -> str:
        """The file's column that it is read from."""
        return self.part_of or self.name

    @property
    def inputs(self) -> list[str]:
        return [*self._parts(), *([f"{self.name}: missing"] if self.marks_missing else [])]

    def encode(self, x: Array, place: int) -> list[Array]:
        """Arrays of one or more inputs, each with its rows last."""
        return [*self._encode(x, x[:, place]), *([np.isnan(x[:, place])] if self.marks_missing else ())]

    def words(self, value: float, digits: int = 4) -> str:
        return "missing" if math.isnan(value) else self._words(value, digits)

    def _parts(self) -> list[str]:
        raise NotImplementedError

    def _encode(self, x: Array, values: Array) -> list[Array]:
        raise NotImplementedError

    def _words(self, value: float, digits: int) -> str:
        raise NotImplementedError


class _Measure(_Feature):
    spread: Spread
    low: FiniteFloat  # the usual range, whose ends are no subject's own
    high: FiniteFloat
    quantiles: tuple[FiniteFloat, ...] = Field((), max_length=MOST_BINS + 1)  # evenly spaced, of its scaled values

    @classmethod
    def fit(cls, name: str, values: Array, subjects: Array | None = None, **more: object) -> Self:
        given, subjects = _given(values, subjects)
        spread = Spread.fit(given, subjects)
        if privacy.are_personal(given, subjects):
            measures = {"low": -4 * spread.scale, "high": 4 * spread.scale}
        else:
            measures = cls._measures(given, subjects)
        quantiles = privacy.shared_quantiles(spread.softened(given.astype(float)), subjects, MOST_BINS)
        marks_missing = len(given) < len(values)
        return cls(name=name, marks_missing=marks_missing, spread=spread, quantiles=quantiles, **measures, **more)

    @staticmethod
    def _measures(given: Array, subjects: Array | None) -> dict[str, float]:
        return dict(zip(("low", "high"), privacy.usual_range(given, subjects), strict=True))

    @property
    def range_words(self) -> str:
        return f"{self.words(self.low)} to {self.words(self.high)}"

    @property
    def median(self) -> float:
        """Roughly. It is the centre, where the rows were too few for quantiles."""
        return self.spread.centre + self.spread.scale * statistics.median(self.quantiles or [0])

    @property
    def plausible(self) -> tuple[float, float]:
        """The range outside which a value is unusual."""
        raise NotImplementedError

    def is_unusual(self, values: Array) -> Array:
        lowest, highest = self.plausible
        return np.asarray((values < lowest) | (values > highest))


class Number(_Measure):
    kind: Literal["number"] = "number"
    unit: str = ""
    typical: FiniteFloat = Field(0, ge=0)  # the median size of the values that are not 0, or 0 if that is not known
    side: Literal[0, 1] | None = None  # which of a pair's numbers it is
    is_0_or_1: bool = False  # in every training row

    @staticmethod
    def _measures(given: Array, subjects: Array | None) -> dict[str, float]:
        is_known = privacy.count_subjects(subjects, given != 0) >= 2 * privacy.FEWEST_SUBJECTS
        typical = privacy.rounded(typical_size(given), 1) if is_known else 0
        is_0_or_1 = bool(((given == 0) | (given == 1)).all())
        low, high = privacy.usual_range(given, subjects)
        if (given == np.round(given)).all():
            low, high = math.floor(low), math.ceil(high)
        return {"low": low, "high": high, "typical": typical, "is_0_or_1": is_0_or_1}

    @classmethod
    def around(cls, name: str, centre: float, scale: float, unit: str) -> Self:
        """A column of which only the centre and the scale are known."""
        reach = FAR * scale / 2
        spread = Spread(centre=centre, scale=scale)
        return cls(name=name, unit=unit, spread=spread, low=centre - reach, high=centre + reach)

    def _parts(self) -> list[str]:
        return [self.name]

    def _encode(self, x: Array, values: Array) -> list[Array]:
        return [self.spread.softened(values)]

    def _words(self, value: float, digits: int) -> str:
        return number_text(value, self.unit, max(digits, len(f"{abs(value):.0f}")))

    @property
    def plausible(self) -> tuple[float, float]:
        margin = (self.high - self.low) / 2
        far = 3 * self.spread.scale  # few rows give a narrow range
        lowest = min(self.low - margin, self.spread.centre - far)
        highest = max(self.high + margin, self.spread.centre + far)
        stays_clear_of_0 = self.high / 50 < self.low < self.high
        if stays_clear_of_0:  # the margin misses a tiny value, where it reaches below 0
            lowest = max(lowest, self.low / 3)
        return lowest, highest


def typical_size(values: Array) -> float:
    sizes = np.abs(values[values != 0])
    return float(np.median(sizes[:: max(1, len(sizes) // 5000)]))


class Date(_Measure):
    """When it is, held within the training rows' span, and its place in each cycle that they cover."""

    kind: Literal["date"] = "date"
    cycles: tuple[Literal["season", "weekday", "hour"], ...] = Field((), max_length=3)
    since: int | None = Field(None, ge=0)  # the place of another date, from which the time to this one is an input
    gap: Spread = Spread(centre=0, scale=1)
    language: str = Field("", pattern=r"^([a-z]{2}(_[A-Z]{2})?)?$")  # of the months' names, unless that was English

    @staticmethod
    def cycles_in(values: Array) -> tuple[str, ...]:
        """Those that it goes round, at enough different places, with enough rows to learn them from."""
        given = values[~np.isnan(values)][:: max(1, len(values) // 5000)]
        span = np.ptp(given) if len(given) >= 100 else 0
        days_apart = np.median(np.diff(np.unique(given))) if span else np.inf
        return tuple(
            name
            for name, days in CYCLES.items()
            if span > 0.8 * days and (days_apart < days / 2 or (days == 1 and np.ptp(given % 1) > 0.1))
        )

    def _parts(self) -> list[str]:
        waves = [f"{self.name}: {cycle} ({wave})" for cycle in self.cycles for wave in ("sin", "cos")]
        return [self.name, *waves, *([f"{self.name}: time since"] if self.since is not None else [])]

    def _encode(self, x: Array, values: Array) -> list[Array]:
        turns = [(2 * np.pi * (values / CYCLES[cycle] % 1)).astype(np.float32) for cycle in self.cycles]
        waves = [np.nan_to_num(wave(turn)) for turn in turns for wave in (np.sin, np.cos)]
        gaps = [] if self.since is None else [self.gap.softened(values - x[:, self.since])]
        return [self.spread.softened(values.clip(self.low, self.high)), *waves, *gaps]

    def _words(self, value: float, digits: int) -> str:
        return date_text(value if "hour" in self.cycles else math.floor(value))

    @property
    def plausible(self) -> tuple[float, float]:
        margin = max(self.high - self.low, 2 * 366)  # new rows are nearly always later
        return self.low - margin, self.high + margin


class Category(_Feature):
    """An input for each value: 1 for the row's own, and 0 for the others."""

    kind: Literal["category"] = "category"
    values: tuple[str, ...] = Field(min_length=1, max_length=10_000)
    commonest: str = ""  # of those, in the training rows. Format 2 did not keep it

    def _parts(self) -> list[str]:
        return [f"{self.name}: {value}" for value in self.values]

    def _encode(self, x: Array, values: Array) -> list[Array]:
        return [np.arange(len(self.values))[:, None] == np.round(values)]

    def _words(self, value: float, digits: int) -> str:
        return self.values[round(value)] if 0 <= round(value) < len(self.values) else "another"

    def is_unusual(self, values: Array) -> Array:
        return np.asarray(values >= len(self.values))


class Flag(_Feature):
    """One input, which is 1 for yes and 0 for no."""

    values: ClassVar[tuple[str, ...]] = ("no", "yes")

    def _parts(self) -> list[str]:
        return [self.name]

    def _encode(self, x: Array, values: Array) -> list[Array]:
        return [values > 0.5]

    def _words(self, value: float, digits: int) -> str:
        return "yes" if value > 0.5 else "no"


class TickedOption(Flag):
    """Whether a list has one of its options."""

    kind: Literal["option"] = "option"
    option: str
    separators: str = Field(pattern=r"^[;|\n,/+ .]+$")


class Limit(Flag):
    """Whether the true value lies beyond the number that is given, as it does for <5 and >60."""

    kind: Literal["limit"] = "limit"
    sign: Literal["<", ">"]


class FreeText(_Feature):
    """Its one input says whether it is missing. Its words go to the blocks that read them."""

    kind: Literal["text"] = "text"
    terms: Terms
    tokens: PublishedTokens | None = None  # if a pretrained model reads it too
    room: int = Field(ge=packing.BYTES_EACH, le=packing.MOST_ROOM, multiple_of=packing.BYTES_EACH)  # in bytes

    @classmethod
    def fit(cls, name: str, texts: Sequence[str], subjects: Array | None, room: int, choices: Choices) -> Self:
        texts = packing.cut(texts, room)
        return cls(
            name=name,
            marks_missing=not all(texts),
            terms=Terms.fit(texts, subjects, 1 if choices.keep_rare else privacy.FEWEST_SUBJECTS),
            tokens=PublishedTokens.fit(texts) if choices.pretrained else None,
            room=room,
        )

    def hold(self, texts: Sequence[str]) -> tuple[Array, Array]:
        """As an example has them: each one's length in letters, and the text itself."""
        texts = packing.cut(texts, self.room)
        return np.array([len(text) or math.nan for text in texts], float), packing.packed(texts, self.room)

    def is_full(self, text: str) -> bool:
        """Whether one more word might not be read."""
        has_too_many_tokens = bool(self.tokens and self.tokens.are_cut([text])[0])
        return has_too_many_tokens or len(text.encode()) > self.room - packing.BYTES_EACH

    @property
    def inputs(self) -> list[str]:
        return [f"{self.name}: missing"]

    def encode(self, x: Array, place: int) -> list[Array]:
        return [np.isnan(x[:, place]) & self.marks_missing]

    def _words(self, value: float, digits: int) -> str:
        return counted(round(value), "letter")


Feature = Annotated[Number | Date | Category | TickedOption | Limit | FreeText, Field(discriminator="kind")]


def text_spans(features: Sequence[Feature]) -> dict[int, slice]:
    """For each column of free text, the part of an example that holds the text."""
    spans = {}
    start = len(features)
    for place, feature in enumerate(features):
        if isinstance(feature, FreeText):
            spans[place] = slice(start, start + feature.room // packing.BYTES_EACH)
            start = spans[place].stop
    return spans


def by_source(features: Sequence[Feature]) -> dict[str, list[Feature]]:
    """For each of the file's columns, those that it makes."""
    found: dict[str, list[Feature]] = {}
    for feature in features:
        found.setdefault(feature.source, []).append(feature)
    return found


def source_kind(feature: Feature) -> Kind:
    """Of the file's column that it is read from."""
    if isinstance(feature, TickedOption):
        return "list"
    if isinstance(feature, Limit):
        return "number"
    return "pair" if isinstance(feature, Number) and feature.side is not None else feature.kind


def encode(features: Sequence[Feature], x: Array, width: int) -> Array:
    encoded, rows = np.empty((len(x), width), np.float32), max(512, 2**18 // width)  # a cache's worth at a time
    for start in range(0, len(x), rows):
        waiting.give_way()
        some = np.asfortranarray(x[start : start + rows], np.float64)
        parts = [part for place, feature in enumerate(features) for part in feature.encode(some, place)]
        encoded[start : start + rows] = np.vstack(parts, dtype=np.float32).T
    return encoded
