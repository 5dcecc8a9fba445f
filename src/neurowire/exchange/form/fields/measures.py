"""The fields for a number, a pair of numbers and a date."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from neurowire.arrays import Array
from neurowire.data.choices import ColumnChoices
from neurowire.data.features import Date, Limit, Number
from neurowire.data.tables.columns import units
from neurowire.errors import DataError
from neurowire.exchange.form import reading
from neurowire.exchange.form.fields.field import Typed, TypedField
from neurowire.exchange.form.reading import MESSAGES
from neurowire.wording import date_text, number_text, with_unit


def _rounded_median(number: Number) -> float:
    """To about a tenth of its spread, so that it reads as a person would type it."""
    return round(number.median, -math.floor(math.log10(number.spread.scale / 3))) + 0.0


def _plausible(number: Number) -> tuple[float, float]:
    """A slip of the finger can make a negative age, which the usual margin would let through."""
    lowest, highest = number.plausible
    return (max(0, lowest) if number.low >= 0 else lowest), highest


def _is_outside(value: float, ends: tuple[float, float]) -> bool:
    return not ends[0] <= value <= ends[1]


def _digits(value: float) -> str:
    return f"{value:.10g}"


def _far_outside(usual: str) -> str:
    return f"is far outside its usual {usual}"


@dataclass(frozen=True)
class AmountField(TypedField):
    """Its places hold the number, and then a mark for each of its `limits`."""

    number: Number
    limits: Sequence[Limit]
    choices: ColumnChoices

    kind = "number"

    @property
    def label(self) -> str:
        is_named = units.squeezed(self.name).endswith(units.squeezed(f"({self.number.unit})"))
        return self.name if is_named else with_unit(self.name, self.number.unit)

    @property
    def hint(self) -> str:
        """Without quantiles, too little is known to say what is usual."""
        usual = [f"usually {self.number.range_words}"] if self.number.quantiles else []
        signs = " or ".join(limit.sign for limit in self.limits)
        return "; ".join([*usual, f"it may start with {signs}"] if signs else usual)

    @property
    def needs_only_digits(self) -> bool:
        return not self.limits and self.number.low >= 0

    @property
    def typical(self) -> Sequence[float]:
        return self.with_number(_rounded_median(self.number))

    @property
    def may_be_missing(self) -> bool:
        return self.number.marks_missing or "" in self._stand_ins

    @property
    def _units(self) -> reading.Units:
        """A name such as weight_kg may say what the cells do not."""
        last_word = re.split(r"[ _(\[]", self.name.rstrip(")]"))[-1]
        unit = self.number.unit or (last_word if last_word != self.name and units.is_known(last_word) else "")
        return units.conversions_to(unit) if unit else {}

    @property
    def _stand_ins(self) -> dict[str, float]:
        """The numbers that the user has said some words stand for."""
        given = self.choices.instead.items()
        return {reading.tidied(text): number for text, number in given if not isinstance(number, str)}

    def with_number(self, value: float, sign: str = "") -> list[float]:
        return [value, *(float(limit.sign == sign) for limit in self.limits)]

    def read(self, typed: str) -> Typed:
        text = reading.tidied(typed)
        if text in self._stand_ins or not text:
            return Typed(self.with_number(self._stand_ins.get(text, math.nan)))
        text, sign = reading.without_limit(text)
        value, is_converted = reading.read_amount(text, self._units, _plausible(self.number))
        if value in (self.choices.missing_codes or ()):
            return Typed(self.with_number(math.nan), MESSAGES["code"])
        values = self.with_number(value, sign)
        if sign and not any(values[1:]):
            return Typed(values, MESSAGES["limit"])
        return Typed(values, MESSAGES["converted"].format(self.number.words(value)) if is_converted else "")

    def _sign(self, values: Array) -> str:
        return "".join(limit.sign for limit, mark in zip(self.limits, values[1:], strict=True) if mark > 0.5)

    def as_typed(self, values: Array) -> str:
        return self._sign(values) + _digits(values[0])

    def words(self, values: Array) -> str:
        return self._sign(values) + self.number.words(values[0])

    def warning(self, values: Array) -> str:
        return _far_outside(self.number.range_words) if _is_outside(values[0], _plausible(self.number)) else ""

    def for_the_page(self) -> dict[str, Any]:
        return {
            "unit": self.number.unit,
            "units": list(self._units.items()),
            "standIns": list(self._stand_ins.items()),
            "missingCodes": self.choices.missing_codes or (),
            "signs": [limit.sign for limit in self.limits],
            "plausible": [_plausible(self.number)],
            "unusual": _far_outside(self.number.range_words),
        }


@dataclass(frozen=True)
class PairField(TypedField):
    sides: Sequence[Number]
    choices: ColumnChoices

    kind = "pair"

    @property
    def _usual(self) -> str:
        return " / ".join(side.range_words for side in self.sides)

    @property
    def hint(self) -> str:
        return f"two numbers, such as {self.typical_typed}"

    @property
    def typical(self) -> Sequence[float]:
        return [_rounded_median(side) for side in self.sides]

    @property
    def may_be_missing(self) -> bool:
        return self.sides[0].marks_missing

    def read(self, typed: str) -> Typed:
        text = reading.tidied(typed)
        if not text:
            return Typed([math.nan, math.nan])
        found = re.match(reading.PATTERNS["pair"], text)
        if not found:
            raise DataError(MESSAGES["pair"])
        halves = zip(found.groups(), self.sides, strict=True)
        values = [reading.read_amount(half, {}, _plausible(side))[0] for half, side in halves]
        if set(values) & set(self.choices.missing_codes or ()):
            return Typed([math.nan, math.nan], MESSAGES["code"])
        return Typed(values)

    def as_typed(self, values: Array) -> str:
        return "/".join(map(_digits, values))

    def words(self, values: Array) -> str:
        return "/".join(map(number_text, values))

    def warning(self, values: Array) -> str:
        is_unusual = any(_is_outside(value, _plausible(side)) for value, side in zip(values, self.sides, strict=True))
        return _far_outside(self._usual) if is_unusual else ""

    def for_the_page(self) -> dict[str, Any]:
        return {
            "missingCodes": self.choices.missing_codes or (),
            "plausible": [_plausible(side) for side in self.sides],
            "unusual": _far_outside(self._usual),
        }


@dataclass(frozen=True)
class DateField(TypedField):
    date: Date
    day_first: bool | None  # in the training file, if that showed it

    kind = "date"

    @property
    def hint(self) -> str:
        return f"a date, such as {self.typical_typed}"

    @property
    def typical(self) -> Sequence[float]:
        noon = 0.5 if "hour" in self.date.cycles else 0
        return [math.floor(self.date.median) + noon]

    @property
    def may_be_missing(self) -> bool:
        return self.date.marks_missing

    def read(self, typed: str) -> Typed:
        text = reading.tidied(typed)
        if not text:
            return Typed([math.nan])
        days, was_in_doubt = reading.read_date(text, self.day_first)
        return Typed([days], MESSAGES["converted"].format(date_text(days)) if was_in_doubt else "")

    def as_typed(self, values: Array) -> str:
        return date_text(values[0])

    def words(self, values: Array) -> str:
        return self.as_typed(values)

    def warning(self, values: Array) -> str:
        return _far_outside(self.date.range_words) if self.date.is_unusual(values)[0] else ""

    def for_the_page(self) -> dict[str, Any]:
        return {
            "dayFirst": self.day_first,
            "plausible": [self.date.plausible],
            "unusual": _far_outside(self.date.range_words),
        }
