"""Turning the user's values into the network's, and back. It is fitted on the training rows alone."""

import functools
import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, FiniteFloat, PositiveInt, StrictBool, StrictInt, model_validator

from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.dataset import INPUT, Dataset, lengths_of
from neurowire.data.digits.mnist_style import is_like_mnist
from neurowire.data.features import Date, Feature, Number, Spread, encode
from neurowire.data.record import Record
from neurowire.data.wording import number_text, shape_text, with_unit
from neurowire.errors import DataError

MOST_CLASSES = 2_000
EXAMPLES, LENGTHS = "x", "lengths"  # the names under which the engine finds them
FAR = 12  # scaled units: a value beyond this is unlike anything in training


class Scaling(Record):
    """(value − centre) / scale, for each place along the last axis."""

    centre: tuple[FiniteFloat, ...] = Field(min_length=1)
    scale: tuple[Annotated[FiniteFloat, Field(gt=0)], ...]

    @model_validator(mode="after")
    def _same_length(self) -> Self:
        if len(self.centre) != len(self.scale):
            raise ValueError("centre and scale differ in length")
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
        scaled = np.empty(values.size, np.float32)
        # NumPy is slow along short rows, so the centre and the scale are repeated.
        rows = min(len(flat) // len(self.scale), max(1, 2**13 // len(self.scale)))
        centre = np.tile(self.centre, rows)
        inverse = np.tile(1 / np.array(self.scale), rows)
        for start in range(0, len(flat), len(inverse)):
            some = flat[start : start + len(inverse)] - centre[: len(flat) - start]
            some *= inverse[: len(some)]
            with np.errstate(over="ignore"):
                scaled[start : start + len(inverse)] = some
        return scaled.clip(-1e9, 1e9, out=scaled).reshape(values.shape)

    def undo(self, scaled: Array) -> Array:
        return np.asarray(scaled * np.array(self.scale) + np.array(self.centre))


class Target(Record):
    """What to predict: one of some classes, or numbers."""

    name: str
    unit: str = ""
    classes: tuple[StrictBool, ...] | tuple[StrictInt, ...] | tuple[str, ...] = Field((), max_length=MOST_CLASSES)
    scaling: Scaling | None = None
    role: Literal["answer", "input", "absent"] = "answer"  # an autoencoder's is its input; an imported network has none

    @model_validator(mode="after")
    def _classes_or_numbers(self) -> Self:
        if (len(self.classes) >= 2) == (self.scaling is not None) or (self.classes and self.role != "answer"):
            raise ValueError("a target has either two or more classes or a scaling")
        return self

    @classmethod
    def fit(cls, name: str, values: Array, unit: str = "") -> Self:
        if values.dtype.kind == "f":
            return cls(name=name, unit=unit, scaling=Scaling.fit(values.reshape(len(values), -1)))
        classes = np.unique(values)
        if len(classes) < 2:
            raise DataError(f'"{name}" is "{classes[0]}" in every training row, so there is nothing to learn.')
        if len(classes) > MOST_CLASSES:
            raise DataError(
                f'"{name}" has {len(classes):,} classes, and the limit is {MOST_CLASSES:,}. '
                "If it is a number to predict, give it as floats."
            )
        return cls(name=name, classes=tuple(classes.tolist()))

    @classmethod
    def of_wild_numbers(cls, name: str, values: Array, unit: str) -> Self:
        spread = Spread.fit(values)
        return cls(name=name, unit=unit, scaling=Scaling(centre=(spread.centre,), scale=(spread.scale,)))

    def refitted(self, values: Array, may_be_wild: bool) -> Self:
        if self.role != "answer":
            return self
        return (self.of_wild_numbers if may_be_wild else self.fit)(self.name, values, self.unit)

    @property
    def class_names(self) -> list[str]:
        return [str(label) for label in self.classes]

    def words_for(self, said: Array, cut: tuple[int, float] | None = None) -> tuple[str, str]:
        """One decoded answer, and how sure it is. A `cut` is a class, and the chance above which to choose it."""
        if cut and cut[1] != 0.5:
            chosen = cut[0] if said[cut[0]] > cut[1] else 1 - cut[0]
            return self.class_names[chosen], f"{said[cut[0]]:.0%} chance of {self.class_names[cut[0]]}"
        if self.role == "input":
            return "rebuilt", ""
        if self.scaling:
            return ", ".join(number_text(number, self.unit, 3) for number in said[:4]), ""
        return self.class_names[said.argmax()], f"{said.max():.0%} sure"

    def encode(self, values: Array) -> Array:
        """Scaled numbers, or each row's place among the classes: −1 for a class that training never saw."""
        if self.scaling:
            numbers = values.reshape(len(values), -1)
            if values.dtype.kind not in "iuf" or numbers.shape[1] != len(self.scaling.scale):
                raise DataError(f'"{self.name}" needs {len(self.scaling.scale)} number(s) in each row.')
            return self.scaling.apply(numbers)
        if values.ndim != 1:
            raise DataError(f'"{self.name}" needs one class in each row.')
        places = {key: place for place, label in enumerate(self.classes) for key in (label, str(label))}
        labels, rows = np.unique(values, return_inverse=True)
        codes = np.array([places.get(label, places.get(str(label), -1)) for label in labels.tolist()], np.int64)
        if (codes < 0).all():
            raise DataError(f'None of the labels (such as "{labels[0]}") is one of the classes of "{self.name}".')
        return codes[rows]

    def decode(self, answers: Array) -> Array:
        """From the output neurons to numbers in their own units, or to one probability for each class."""
        if self.scaling:
            return self.scaling.undo(answers)
        if answers.shape[1] == 1:
            yes = np.clip(answers, 0, 1)
            return np.hstack([1 - yes, yes])
        # Neurons that are not a softmax may all be negative. Shifting those rows keeps the strongest on top.
        answers = answers.astype(np.float64)
        hopeless = answers.max(axis=1, keepdims=True) <= 0
        strengths = np.maximum(answers - hopeless * answers.min(axis=1, keepdims=True), 1e-30)
        return np.asarray(strengths / strengths.sum(axis=1, keepdims=True), np.float32)


class Preparation(Record):
    rows: PositiveInt  # that it was fitted on: one epoch
    shape: tuple[PositiveInt, ...] = Field(min_length=1, max_length=3)  # of one example, channels last
    scaling: Scaling | None = None  # None for pictures of bytes, which the engine reads as 0 to 1
    targets: tuple[Target, ...] = Field(min_length=1)
    ragged: bool = False  # sequences of unequal length, of which `shape` has the longest
    columns: tuple[str, ...] = ()  # names, where the data has them
    units: tuple[str, ...] = ()
    features: tuple[Feature, ...] = ()  # a table's columns, which take the place of `scaling`, `columns` and `units`
    step_features: tuple[Feature, ...] = ()  # the columns that make a sequence's channels, to know the unusual by
    shortest: PositiveInt = 1  # of the training recordings, in steps
    is_mnist: bool = False  # whether a new picture is first cropped, scaled and centred as MNIST's digits were
    stretches: bool = False  # whether it learned from whole pictures, stretched. If not, a new one's middle is taken
    is_fixed: bool = False  # whether an imported network's weights depend on it, so that it must not be fitted again
    channels_first: bool = False  # whether arrays are given so, as an imported network's may be
    forecasts: bool = False  # whether an example is a stretch of a series, and each target a column's next value

    @model_validator(mode="after")
    def _scales_each_channel(self) -> Self:
        if self.scaling and len(self.scaling.scale) != self.shape[-1]:
            raise ValueError("the scaling does not fit the shape")
        if not len(self.units) == len(self.columns) in (0, self.shape[-1]):
            raise ValueError("the columns do not fit the shape")
        if self.features and (
            self.shape != (len(self.input_names),)
            or self.scaling
            or self.ragged
            or any(isinstance(one, Date) and (one.since or 0) >= len(self.features) for one in self.features)
        ):
            raise ValueError("the features do not fit the shape")
        if self.forecasts and not (
            len(self.shape) == 2 and all(t.scaling and t.name in self.columns for t in self.targets)
        ):
            raise ValueError("what it forecasts is not among its columns")
        if any(t.role == "input" and t.scaling and len(t.scaling.scale) != math.prod(self.shape) for t in self.targets):
            raise ValueError("what it rebuilds does not fit the shape")
        return self

    @classmethod
    def of_features(cls, features: tuple[Feature, ...], rows: int, targets: tuple[Target, ...]) -> Self:
        return cls(rows=rows, shape=(sum(len(one.inputs) for one in features),), targets=targets, features=features)

    @classmethod
    def fit(cls, data: Dataset, targets: tuple[Target, ...] = ()) -> Self:
        rows = data.split.training
        if data.rebuilds and not targets:
            return cls.fit(data, (Target.fit(INPUT, np.zeros(1)),))._rebuilding()
        targets = targets or tuple(
            Target.fit(name, values[rows], data.units.get(name, "")) for name, values in data.targets.items()
        )
        if data.x.dtype == np.uint8 and data.x.ndim > 2:
            return cls(
                rows=len(rows),
                shape=(*data.x.shape[1:], 1)[:3],
                targets=targets,
                is_mnist=is_like_mnist(data.x[rows[:200]]),
            )
        width = data.x.shape[-1]
        return cls(
            rows=len(rows),
            forecasts=data.forecasts,
            shape=data.x.shape[1:],
            scaling=Scaling.as_is(width) if data.is_logic else Scaling.fit(data.x[rows], spare_zeros=True),
            targets=targets,
            ragged=data.x.ndim == 3 and bool(np.isnan(data.x[:, -1]).any()),
            columns=data.columns,
            units=tuple(data.units.get(column, "") for column in data.columns),
        )

    def _rebuilding(self) -> Self:
        size = math.prod(self.shape)
        scaling = self.scaling or Scaling(centre=(0,), scale=(255,))
        whole = Scaling(centre=tuple(np.resize(scaling.centre, size)), scale=tuple(np.resize(scaling.scale, size)))
        return self.model_copy(update={"targets": (Target(name=INPUT, scaling=whole, role="input"),)})

    @property
    def role(self) -> str:
        return self.targets[0].role

    def turned(self, x: Array) -> Array:
        """Arrays from the user, with their channels last."""
        is_turned = self.channels_first and x.ndim == len(self.shape) + 1 and x.shape[1] == self.shape[-1]
        return np.moveaxis(x, 1, -1) if is_turned else x

    def last_values(self, x: Array, target: Target) -> Array:
        """Of a forecast's examples: (rows, 1)."""
        return x[:, -1, [self.columns.index(target.name)]]

    @property
    def column_names(self) -> tuple[str, ...]:
        """A table's or a sequence's. Pictures have none."""
        return (
            tuple(one.name for one in self.features)
            or self.columns
            or tuple(f"x{place + 1}" for place in range(self.shape[-1] * (len(self.shape) < 3)))
        )

    @functools.cached_property
    def input_names(self) -> tuple[str, ...]:
        """What the network receives. A table's column may become several."""
        return tuple(name for one in self.features for name in one.inputs) or self.column_names

    @functools.cached_property
    def input_columns(self) -> list[int]:
        """The column that each input comes from."""
        return [place for place, one in enumerate(self.features) for _ in one.inputs] or list(range(self.shape[-1]))

    @property
    def given_shape(self) -> tuple[int, ...]:
        """Of an example before it is prepared."""
        return (len(self.features),) if self.features else self.shape

    def unit(self, column: int) -> str:
        if self.features:
            return feature.unit if isinstance(feature := self.features[column], Number) else ""
        return self.units[column] if self.units else ""

    def words(self, column: int, value: float, digits: int = 4) -> str:
        return (
            self.features[column].words(value, digits)
            if self.features
            else number_text(value, self.unit(column), digits)
        )

    def axis_label(self, column: int) -> str:
        return with_unit(self.column_names[column], self.unit(column))

    def find_target(self, name: str) -> Target | None:
        """No name means the first."""
        return next((target for target in self.targets if name in ("", target.name)), None)

    def target(self, name: str) -> Target:
        return next(target for target in self.targets if target.name == name)

    def encode(self, x: Array) -> Array:
        """Examples as the engine reads them: (rows, *shape), in bytes or float32."""
        if self.features:
            return encode(self.features, x, self.shape[0])
        if self.ragged and x.shape[2:] == self.shape[1:] and (short := self.shape[0] - x.shape[1]) > 0:
            x = np.pad(x.astype(np.float64), ((0, 0), (0, short), (0, 0)), constant_values=np.nan)
        given, wanted = ([size for size in shape if size != 1] for shape in (x.shape[1:], self.shape))
        if given not in (wanted, [math.prod(self.shape)]):
            raise DataError(
                f"Each example is {shape_text(x.shape[1:])}, but this network takes {shape_text(self.shape)}. "
                f"The whole array needs the shape (rows, {', '.join(map(str, self.shape))}), even for one row."
            )
        x = x.reshape(len(x), *self.shape)
        if self.scaling:
            return np.nan_to_num(self.scaling.apply(x), copy=False) if self.ragged else self.scaling.apply(x)
        if x.dtype != np.uint8:
            lowest, highest = x.min(), x.max()
            if lowest < 0 or highest > 255 or 0 < highest <= 1 or (x != x.round()).any():
                raise DataError(
                    f"This network takes pixels as whole numbers from 0 to 255, but these run from {lowest:g} to "
                    f"{highest:g}. Scale and round them, and store them as bytes (uint8)."
                )
        return np.ascontiguousarray(x, np.uint8)

    def for_the_engine(self, x: Array) -> dict[str, Array]:
        encoded = {EXAMPLES: self.encode(x)}
        if self.ragged:
            encoded[LENGTHS] = lengths_of(x.reshape(len(x), -1, self.shape[1]))[:, None].astype(np.float32)
        return encoded

    def stretched(self, x: Array) -> "Preparation":
        """For sequences that may be of other lengths than training's."""
        if len(self.shape) == 2 and x.ndim == 3 and x.shape[2] == self.shape[1]:
            ragged = self.ragged or (x.dtype.kind == "f" and bool(np.isnan(x[:, -1, 0]).any()))
            fits = x.shape[1] <= self.shape[0] if self.ragged else x.shape[1] == self.shape[0] and not ragged
            if not fits:
                return self.model_copy(update={"shape": x.shape[1:], "ragged": ragged})
        return self

    def unusual(self, x: Array) -> Array:
        """Which rows hold a value far outside the training rows'."""
        if not self.scaling or self.role == "absent":
            self.stretched(x).encode(x[:1])  # which checks their shape
            return np.zeros(len(x), bool)
        return np.asarray(np.abs(self.stretched(x).encode(x)).reshape(len(x), -1).max(axis=1) > FAR)
