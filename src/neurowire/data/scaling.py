"""Standardising numbers: taking away a centre, and dividing by a scale."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, FiniteFloat, model_validator

from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.record import Record
from neurowire.errors import DataError

LINEAR = 4  # scaled units, past which a softened value grows only as its logarithm


def soften(scaled: Array) -> None:
    """In place, so that one wild value cannot swamp a network."""
    far = np.abs(scaled) > LINEAR
    if far.any():
        beyond = np.abs(scaled[far]).clip(max=1e30) - LINEAR
        scaled[far] = np.copysign(LINEAR + np.log1p(beyond), scaled[far])


def raised(values: Array, power: Array | float) -> Array:
    """A negative value keeps its sign, so that every value has a root, and the root can be undone."""
    return np.asarray(np.sign(values) * np.abs(values, dtype=float) ** power)


class Scaling(Record):
    """(value − centre) / scale, for each place along the last axis."""

    centre: tuple[FiniteFloat, ...] = Field(min_length=1)
    scale: tuple[Annotated[FiniteFloat, Field(gt=0)], ...]
    softens: bool = False  # whether what is applied is then softened. `undo` takes no notice of that
    powers: tuple[Annotated[float, Field(ge=0.1, le=1)], ...] = ()  # if values are first raised to these

    @model_validator(mode="after")
    def _same_length(self) -> Self:
        if len(self.centre) != len(self.scale):
            raise ValueError("centre and scale differ in length")
        if len(self.powers) not in (0, len(self.scale)):
            raise ValueError("powers and scale differ in length")
        return self

    @classmethod
    def fit(cls, values: Array, spare_zeros: bool = False) -> Self:
        values = values.reshape(-1, values.shape[-1])
        if np.isnan(values[:, 0]).any():  # the padding of short sequences
            values = values[~np.isnan(values[:, 0])]
        with np.errstate(all="ignore"):
            centre = values.mean(axis=0, dtype=np.float64)
            scale = values.std(axis=0, dtype=np.float64)
        if not np.isfinite(scale).all():
            raise DataError("The data holds numbers that are too large to work with.")
        lowest = values.min(axis=0).astype(float)
        highest = values.max(axis=0).astype(float)
        if spare_zeros:
            # A column that is mostly 0 (a flag, a pixel near the edge) has a tiny spread, which would inflate the rest.
            sparse = np.count_nonzero(values, axis=0) < len(values) / 2
            centre[sparse] = 0
            scale[sparse] = [privacy.rounded(largest) for largest in np.maximum(highest, -lowest)[sparse]]
        # A column that never varied takes the widest scale, so that a change in it later does not swamp the others.
        constant = (lowest == highest) | (scale == 0)
        scale = np.where(constant, max(1.0, scale[~constant].max(initial=0)), scale)
        return cls(centre=tuple(centre), scale=tuple(scale))

    @classmethod
    def as_is(cls, width: int) -> Self:
        return cls(centre=(0,) * width, scale=(1,) * width)

    def apply(self, values: Array) -> Array:
        """In float64, which large offsets need, and a cache's worth at a time."""
        flat = values.reshape(-1)
        if self.powers:
            flat = raised(flat.reshape(-1, len(self.powers)), np.array(self.powers)).reshape(-1)
        scaled = np.empty(values.size, np.float32)
        # NumPy is slow along short rows, so the centre and the scale are repeated.
        rows = min(len(flat) // len(self.scale), max(1, 2**13 // len(self.scale)))
        centre = np.tile(self.centre, rows)
        inverse = np.tile(1 / np.array(self.scale), rows)
        for start in range(0, len(flat), len(inverse)):
            some = flat[start : start + len(inverse)] - centre[: len(flat) - start]
            some *= inverse[: len(some)]
            if self.softens:
                soften(some)
            with np.errstate(over="ignore"):
                scaled[start : start + len(inverse)] = some
        return scaled.clip(-1e9, 1e9, out=scaled).reshape(values.shape)

    def undo(self, scaled: Array) -> Array:
        values = np.asarray(scaled * np.array(self.scale) + np.array(self.centre))
        return raised(values, 1 / np.array(self.powers)) if self.powers else values
