"""The 90% range that goes with each predicted number. `training/ranges/` fits it."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Self

import numpy as np
from pydantic import Field, FiniteFloat, NonNegativeInt, model_validator

from neurowire.arrays import Array
from neurowire.data.preparation import Preparation
from neurowire.data.record import Record
from neurowire.data.scaling import raised
from neurowire.data.series.history import Origins, usual_change

COVERAGE = 0.9
FARTHEST_INPUT = 3  # scaled units, past which an input changes a range no further
MOST_STRETCH = 3  # as a natural logarithm
Distance = Annotated[FiniteFloat, Field(ge=0)]
Ends = tuple[Array, Array]  # the low ends and the high ones


class Limits(Record):
    """Of the values that are possible."""

    lowest: FiniteFloat | None = None
    highest: FiniteFloat | None = None

    def confine(self, said: Array, low: Array, high: Array) -> Ends:
        """A range always holds its own prediction."""
        if self.lowest is not None:
            low = np.maximum(low, self.lowest)
        if self.highest is not None:
            high = np.minimum(high, self.highest)
        return np.minimum(low, said), np.maximum(high, said)


class NumberRange(Limits):
    """How far a range reaches `below` and `above` a prediction. That is known `at` a few, and joined by lines."""

    at: tuple[FiniteFloat, ...] = Field(min_length=1)
    below: tuple[Distance, ...]
    above: tuple[Distance, ...]
    slopes: tuple[FiniteFloat, ...] = ()  # for each input, if some make the errors larger or smaller

    @model_validator(mode="after")
    def _is_a_curve(self) -> Self:
        if not len(self.at) == len(self.below) == len(self.above) or any(a > b for a, b in pairwise(self.at)):
            raise ValueError("its points do not make a curve")
        return self

    def around(self, said: Array, inputs: Array | None) -> Ends:
        """`inputs` are the encoded examples, which only `slopes` need."""
        below = np.interp(said, self.at, self.below)
        above = np.interp(said, self.at, self.above)
        if self.slopes:
            assert inputs is not None
            stretch = stretch_of(inputs.clip(-FARTHEST_INPUT, FARTHEST_INPUT) @ np.array(self.slopes))
            below *= stretch
            above *= stretch
        return self.confine(said, said - below, said + above)


def stretch_of(logarithms: Array) -> Array:
    """How many times wider than usual each example's range is."""
    return np.asarray(np.exp(logarithms.clip(-MOST_STRETCH, MOST_STRETCH)))


class ForecastRange(Limits):
    """It is measured by how much the series has lately been changing, so one serves series of every size."""

    reaches: tuple[Distance, ...] = Field(min_length=1)  # to each side: one step ahead, then two, and so on
    channel: NonNegativeInt  # of the target, in a window
    season: int = Field(ge=1)
    power: float = Field(ge=0.1, le=1)  # that values are raised to, before anything is measured
    own_share: float = Field(ge=0, le=1)  # how much a window's own changes count, against the `typical_change`
    typical_change: FiniteFloat = Field(gt=0)

    def yardsticks(self, windows: Array) -> Array:
        own = usual_change(raised(windows[..., self.channel], self.power), self.season)
        own = np.where(own > 0, own, self.typical_change)
        return np.asarray(own**self.own_share * self.typical_change ** (1 - self.own_share))

    def around(self, said: Array, origins: Origins) -> Ends:
        """Past the last of the `reaches`, it widens as a random walk does."""
        measured = np.minimum(origins.ahead, len(self.reaches))
        reach = np.take(self.reaches, measured - 1) * np.sqrt(origins.ahead / measured)
        reach *= self.yardsticks(origins.windows)[origins.homes]
        middle = raised(said, self.power)
        return self.confine(said, raised(middle - reach, 1 / self.power), raised(middle + reach, 1 / self.power))


class Ranges(Record):
    """For one set of weights, by the targets' names."""

    numbers: dict[str, tuple[NumberRange, ...]] = Field(default_factory=dict)  # one for each number of a target
    forecasts: dict[str, ForecastRange] = Field(default_factory=dict)
    caution: str = ""  # if they rest on little
    why_none: str = ""  # if a target that could have one has none

    @property
    def exist(self) -> bool:
        return bool(self.numbers or self.forecasts)

    @property
    def remarks(self) -> list[str]:
        return [remark for remark in (self.why_none, self.caution) if remark]

    def around(
        self, preparation: Preparation, said: Mapping[str, Array], x: Array, origins: Origins | None = None
    ) -> dict[str, Ends]:
        """Shaped like what was `said` of `x`. Without `origins`, a forecast is for the step after its example."""
        ends = {}
        inputs = None
        for name, each in self.numbers.items():
            if inputs is None and any(one.slopes for one in each):
                inputs = preparation.encode(x)
            low = np.empty(said[name].shape)
            high = np.empty(said[name].shape)
            for place, one in enumerate(each):
                low[:, place], high[:, place] = one.around(said[name][:, place], inputs)
            ends[name] = low, high
        for name, forecast in self.forecasts.items():
            if origins is None:
                windows = x if x.ndim == len(preparation.shape) + 1 else preparation.reshaped(x)
                origins = Origins(windows, np.arange(len(x)), np.ones(len(x), int))
            low, high = forecast.around(said[name][:, 0], origins)
            ends[name] = low[:, None], high[:, None]
        return ends

    def suit(self, preparation: Preparation, counts: Mapping[str, int]) -> bool:
        """`counts` says how many numbers each target that is predicted has."""
        for name, each in self.numbers.items():
            shapes = {(len(one.slopes),) for one in each if one.slopes}
            if len(each) != counts.get(name) or shapes - {preparation.shape}:
                return False
        channels = preparation.shape[1] if len(preparation.shape) == 2 else 0
        return all(counts.get(name) == 1 and one.channel < channels for name, one in self.forecasts.items())


def range_columns(name: str, ends: Ends, shape: tuple[int, ...]) -> dict[str, Array]:
    """For a target, in the shape of its column of predictions."""
    low, high = ends
    return {f"low_{name}": low.reshape(shape), f"high_{name}": high.reshape(shape)}
