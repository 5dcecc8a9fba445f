"""How each of a table's columns becomes inputs for the network. Each is fitted on the training rows alone.

An example is a row of floats, one for each column: a number, days since 1970, or a place among a category's `values`
(one past the end for any other). NaN is missing.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, FiniteFloat

from neurowire import waiting
from neurowire.data.dataset import Array
from neurowire.data.record import Record
from neurowire.data.wording import date_text, number_text

LINEAR = 4  # scaled units, past which a value grows only as its logarithm
CYCLES = {"season": 365.2425, "weekday": 7.0, "hour": 1.0}  # in days


class Spread(Record):
    centre: FiniteFloat
    scale: FiniteFloat = Field(gt=0)

    @classmethod
    def fit(cls, given: Array) -> Self:
        """The mean and standard deviation, with wild values first pulled in to three times the middle 80%'s width."""
        if not len(given := given[:: max(1, len(given) // 50_000)]):
            return cls(centre=0, scale=1)
        low, high = np.quantile(given, [0.1, 0.9], method="nearest")
        if low == high:  # nearly all the same, so the others set the scale
            others = np.abs(given[given != low] - low)
            return cls(centre=low, scale=np.median(others) if len(others) else max(1, abs(low)))
        tamed = given.clip(low - 3 * (high - low), high + 3 * (high - low))
        return cls(centre=tamed.mean(), scale=tamed.std() or high - low)

    def softened(self, values: Array) -> Array:
        """0 where missing."""
        scaled = (values - self.centre) / self.scale
        scaled[np.isnan(scaled)] = 0
        if (far := np.abs(scaled) > LINEAR).any():
            scaled[far] = np.copysign(LINEAR + np.log1p(np.abs(scaled[far]).clip(max=1e30) - LINEAR), scaled[far])
        return scaled


class _Feature(Record):
    name: str
    marks_missing: bool = False  # with an input of its own, if any training row was

    @property
    def inputs(self) -> list[str]:
        return [*self._parts(), *[f"{self.name}: missing"] * self.marks_missing]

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
    low: FiniteFloat
    high: FiniteFloat

    @classmethod
    def fit(cls, name: str, values: Array, **more: object) -> Self:
        given = values[~np.isnan(values)]
        low, high = (given.min(), given.max()) if len(given) else (0, 0)
        return cls(
            name=name, marks_missing=len(given) < len(values), spread=Spread.fit(given), low=low, high=high, **more
        )


class Number(_Measure):
    kind: Literal["number"] = "number"
    unit: str = ""

    def _parts(self) -> list[str]:
        return [self.name]

    def _encode(self, x: Array, values: Array) -> list[Array]:
        return [self.spread.softened(values)]

    def _words(self, value: float, digits: int) -> str:
        return number_text(value, self.unit, max(digits, len(f"{abs(value):.0f}")))

    def is_unusual(self, values: Array) -> Array:
        margin = (self.high - self.low) / 2
        return np.asarray((values < self.low - margin) | (values > self.high + margin))


class Date(_Measure):
    """When it is, held within the training rows' span, and its place in each cycle that they cover."""

    kind: Literal["date"] = "date"
    cycles: tuple[Literal["season", "weekday", "hour"], ...] = Field((), max_length=3)
    since: int | None = Field(None, ge=0)  # the place of another date, from which the time to this one is an input
    gap: Spread = Spread(centre=0, scale=1)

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
        return [self.name, *waves, *[f"{self.name}: time since"] * (self.since is not None)]

    def _encode(self, x: Array, values: Array) -> list[Array]:
        turns = [(2 * np.pi * (values / CYCLES[cycle] % 1)).astype(np.float32) for cycle in self.cycles]
        waves = [np.nan_to_num(wave(turn)) for turn in turns for wave in (np.sin, np.cos)]
        gaps = [] if self.since is None else [self.gap.softened(values - x[:, self.since])]
        return [self.spread.softened(values.clip(self.low, self.high)), *waves, *gaps]

    def _words(self, value: float, digits: int) -> str:
        return date_text(value if "hour" in self.cycles else math.floor(value))

    def is_unusual(self, values: Array) -> Array:
        margin = max(self.high - self.low, 2 * 366)  # new rows are nearly always later
        return np.asarray((values < self.low - margin) | (values > self.high + margin))


class Category(_Feature):
    """An input for each value: 1 for the row's own, and 0 for the others."""

    kind: Literal["category"] = "category"
    values: tuple[str, ...] = Field(min_length=1, max_length=10_000)

    def _parts(self) -> list[str]:
        return [f"{self.name}: {value}" for value in self.values]

    def _encode(self, x: Array, values: Array) -> list[Array]:
        return [np.arange(len(self.values))[:, None] == np.round(values)]

    def _words(self, value: float, digits: int) -> str:
        return self.values[round(value)] if 0 <= round(value) < len(self.values) else "another"

    def is_unusual(self, values: Array) -> Array:
        return np.asarray(values >= len(self.values))


Feature = Annotated[Number | Date | Category, Field(discriminator="kind")]


def encode(features: Sequence[Feature], x: Array, width: int) -> Array:
    encoded, rows = np.empty((len(x), width), np.float32), max(512, 2**18 // width)  # a cache's worth at a time
    for start in range(0, len(x), rows):
        waiting.give_way()
        some = np.asfortranarray(x[start : start + rows], np.float64)
        parts = [part for place, feature in enumerate(features) for part in feature.encode(some, place)]
        encoded[start : start + rows] = np.vstack(parts, dtype=np.float32).T
    return encoded
