"""Arrays of numbers, which are standardised along their last axis."""

from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import model_validator

from neurowire.arrays import Array
from neurowire.data.builtin.worked import is_worked
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset, lengths_of
from neurowire.data.examples import Examples
from neurowire.data.features import FAR, Number
from neurowire.data.preparation import EXAMPLES, LENGTHS, Preparation, Request
from neurowire.data.scaling import Scaling
from neurowire.data.targets import Target
from neurowire.wording import shape_text

if TYPE_CHECKING:  # Arrow takes a while to import
    from neurowire.data.tables.files.layout import Cells


class ScaledArrays(Preparation):
    scaling: Scaling
    columns: tuple[str, ...] = ()  # names along the last axis, where the data has them
    units: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _scales_each_channel(self) -> Self:
        if len(self.scaling.scale) != self.shape[-1]:
            raise ValueError("the scaling does not fit the shape")
        if not len(self.units) == len(self.columns) in (0, self.shape[-1]):
            raise ValueError("the columns do not fit the shape")
        return self

    @classmethod
    def fit(cls, data: Dataset, targets: tuple[Target, ...]) -> Self:
        rows = data.split.training
        width = data.x.shape[-1]
        is_unscaled = data.is_logic or is_worked(data)
        return cls(
            rows=len(rows),
            shape=data.x.shape[1:],
            targets=targets,
            scaling=Scaling.as_is(width) if is_unscaled else Scaling.fit(data.x[rows], spare_zeros=True),
            columns=data.columns,
            units=tuple(data.units.get(column, "") for column in data.columns),
        )

    def refitted(self, data: Dataset, choices: Choices) -> tuple[Dataset, Self]:
        return data, self.fit(data, self.targets)

    @property
    def input_scaling(self) -> Scaling:
        return self.scaling

    @property
    def column_names(self) -> tuple[str, ...]:
        return self.columns or tuple(f"x{place + 1}" for place in range(self.shape[-1]))

    def unit(self, column: int) -> str:
        return self.units[column] if self.units else ""

    def describe_array(self) -> str:
        channels = f", with the channels {list(self.columns)!a}" if self.columns else ""
        return super().describe_array() + channels

    def number_at(self, column: int) -> Number:
        """What little is known of a column's training values."""
        centre = self.scaling.centre[column]
        return Number.around(self.column_names[column], centre, self.scaling.scale[column], self.unit(column))

    def encode(self, x: Array) -> Array:
        return self.scaling.apply(self.reshaped(x))

    def undo_encoding(self) -> tuple[Array, Array]:
        return np.array(self.scaling.scale), np.array(self.scaling.centre)

    def made_up(self, count: int, random: np.random.Generator) -> Array:
        return self.scaling.undo(random.random((count, *self.shape)))

    def are_unusual(self, x: Array) -> Array:
        if self.awaits_data:
            return super().are_unusual(x)
        unsoftened = self.model_copy(update={"scaling": self.scaling.model_copy(update={"softens": False})})
        encoded = unsoftened.stretched(x).encode(x).reshape(len(x), -1)
        return np.asarray(np.abs(encoded).max(axis=1) > FAR)


class Vectors(ScaledArrays):
    """A row of numbers for each example."""

    kind: str = "vectors"
    axes = ("inputs",)

    def read_cells(self, cells: "Cells", request: Request) -> Examples:
        from neurowire.data.tables.scoring.new_rows import new_rows

        numbers = tuple(map(self.number_at, range(self.shape[0])))
        return new_rows(cells, numbers, self, request, may_have_gaps=False)


class Sequences(ScaledArrays):
    """Steps, each with the same channels."""

    kind: str = "sequences"
    ragged: bool = False  # whether they are of unequal length, of which `shape` has the longest

    axes = "steps", "channels"

    @classmethod
    def fit(cls, data: Dataset, targets: tuple[Target, ...]) -> Self:
        ragged = bool(np.isnan(data.x[:, -1]).any())
        return super().fit(data, targets).model_copy(update={"ragged": ragged})

    def what_comes_first(self, choices: Choices) -> list[str]:
        return ["A shorter sequence is filled out at its end with NaN."] if self.ragged else []

    def encode(self, x: Array) -> Array:
        if not self.ragged:
            return super().encode(x)
        if x.shape[2:] == self.shape[1:] and x.shape[1] < self.shape[0]:
            padding = (0, 0), (0, self.shape[0] - x.shape[1]), (0, 0)
            x = np.pad(x.astype(np.float64), padding, constant_values=np.nan)
        return np.nan_to_num(super().encode(x), copy=False)

    @property
    def has_lengths(self) -> bool:
        return self.ragged

    def for_the_engine(self, x: Array) -> dict[str, Array]:
        arrays = {EXAMPLES: self.encode(x)}
        if self.ragged:
            arrays[LENGTHS] = lengths_of(x.reshape(len(x), -1, self.shape[1]))[:, None].astype(np.float32)
        return arrays

    def stretched(self, x: Array) -> Self:
        if x.ndim != 3 or x.shape[2] != self.shape[1]:
            return self
        are_padded = x.dtype.kind == "f" and bool(np.isnan(x[:, -1, 0]).any())
        fits = x.shape[1] <= self.shape[0] if self.ragged else x.shape[1] == self.shape[0] and not are_padded
        return self if fits else self.model_copy(update={"shape": x.shape[1:], "ragged": self.ragged or are_padded})


class NumericPictures(ScaledArrays):
    """Pictures whose pixels are any numbers, and not bytes."""

    kind: str = "numeric pictures"
    axes = "height", "width", "channels"
    can_be_jittered = True

    @property
    def column_names(self) -> tuple[str, ...]:
        return ()

    def describe_example(self) -> str:
        return f"{shape_text(self.shape)} pixels"
