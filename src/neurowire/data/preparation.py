"""What every kind of data must answer. The kinds themselves are in `kinds/`."""

import functools
import math
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset, checked_inputs, checked_target, finite_rows
from neurowire.data.examples import Examples
from neurowire.data.kinded import Kinded
from neurowire.data.targets import SavedTarget, Target
from neurowire.errors import DataError
from neurowire.wording import number_text, shape_text, with_unit

if TYPE_CHECKING:  # Arrow takes a while to import
    from neurowire.data.features import FreeText
    from neurowire.data.tables.files.layout import Cells

EXAMPLES, LENGTHS = "x", "lengths"  # the names under which the engine finds them
ColumnKind = Literal["number", "date", "category", "text"]
Axis = Literal["inputs", "steps", "height", "width", "channels"]


class Request(NamedTuple):
    """How some new examples are to be read."""

    trained: Choices  # how the training data was
    asked: Choices  # the user's options for these
    with_answers: bool
    predict: Callable[[Array], dict[str, Array]]  # for a kind whose later examples depend on earlier answers


class Preparation(Kinded):
    """How the user's examples become the network's, as it was fitted on the training rows. Its class is its kind."""

    rows: PositiveInt  # that it was fitted on: one epoch
    shape: tuple[PositiveInt, ...]  # of one example, as the network receives it
    targets: tuple[SavedTarget, ...] = Field(min_length=1)
    is_fixed: bool = False  # whether an imported network's weights depend on it, so that it must not be fitted again
    channels_first: bool = False  # whether arrays are given so, as an imported network's may be

    axes: ClassVar[tuple[Axis, ...]]  # what each axis of `shape` means
    values_are: ClassVar[str] = "numbers in their own units"
    needs_names: ClassVar[bool] = False  # whether even a plain array is read as named columns
    can_be_jittered: ClassVar[bool] = False  # whether shifting, turning or flipping an example keeps its answer
    has_wild_values: ClassVar[bool] = False  # whether it was typed by people, so that a target may hold slips

    @model_validator(mode="after")
    def _suits_its_shape(self) -> Self:
        if len(self.shape) != len(self.axes):
            raise ValueError("the shape does not fit the kind of data")
        for target in self.targets:
            target.require_suits(self.shape)
        return self

    # Fitting

    @abstractmethod
    def refitted(self, data: Dataset, choices: Choices) -> tuple[Dataset, Self]:
        """On the training rows of a fold, with the same targets. The examples may depend on it, and so come too."""

    def suits(self, choices: Choices) -> bool:
        """Whether it could have been fitted on data that was read with these choices."""
        return choices.read_as is None

    @property
    def outline(self) -> object:
        """Equal for two preparations, if a network that was designed for one can be kept for the other."""
        return self.axes, self.shape[2:], [target.outline for target in self.targets]

    # Its targets

    def find_target(self, name: str) -> Target | None:
        """No name means the first."""
        return next((target for target in self.targets if name in ("", target.name)), None)

    def target(self, name: str) -> Target:
        return next(target for target in self.targets if target.name == name)

    @property
    def awaits_data(self) -> bool:
        return self.targets[0].awaits_data

    @property
    def has_answers(self) -> bool:
        """Whether its data has right answers of its own, which a user could give."""
        return self.targets[0].is_in_the_data

    def rules_of_thumb(self) -> dict[str, Callable[[Array], dict[str, Array]]]:
        """Ways to answer that need no learning, and that a network must beat."""
        return {}

    # Its named inputs

    @property
    def column_names(self) -> tuple[str, ...]:
        """Along the last axis of an example as it is given. Pictures have none."""
        return ()

    @property
    def source_names(self) -> tuple[str, ...]:
        """The columns that a file must have. One of them may make several of an example's."""
        return self.column_names

    @functools.cached_property
    def input_names(self) -> tuple[str, ...]:
        """What the network receives. A table's column may become several."""
        return self.column_names

    @functools.cached_property
    def input_columns(self) -> list[int]:
        """The column that each input comes from."""
        return list(range(self.shape[-1]))

    @property
    def value_columns(self) -> list[int]:
        """The column that each value belongs to, along the last axis of an example as it is given."""
        return list(range(len(self.column_names)))

    @property
    def texts(self) -> dict[int, "FreeText"]:
        """Its columns of free text, by their places."""
        return {}

    def find_text(self, name: str) -> tuple[int, "FreeText"] | None:
        """With its column. No name means the first."""
        return next(((column, text) for column, text in self.texts.items() if name in ("", text.name)), None)

    def arrays_of(self, column: int) -> tuple[str, ...]:
        """Those from `for_the_engine` that hold this column alone."""
        return ()

    @property
    def input_quantiles(self) -> dict[int, Sequence[float]] | None:
        """For each input that is a measure, by its place: how its training values are spread. None if not known."""
        return None

    @property
    def given_shape(self) -> tuple[int, ...]:
        """Of an example before it is prepared."""
        return self.shape

    @property
    def token_count(self) -> int:
        """How many different ids its examples may hold. 0 if they are quantities, and not ids."""
        return 0

    def tokens_in(self, array: str) -> int:
        """The same, for one of the arrays from `for_the_engine`."""
        return self.token_count if array == EXAMPLES else 0

    def unit(self, column: int) -> str:
        return ""

    def column_kind(self, column: int) -> ColumnKind:
        return "number"

    def categories(self, column: int) -> tuple[str, ...]:
        """The values that a column of that kind knows. An example holds a place among them."""
        return ()

    def words(self, column: int, value: float, digits: int = 4) -> str:
        return number_text(value, self.unit(column), digits)

    def value_words(self, example: Array, column: int, digits: int = 4) -> str:
        """What one example has in a column."""
        return self.words(column, example[column], digits)

    def axis_label(self, column: int) -> str:
        return with_unit(self.column_names[column], self.unit(column))

    def describe_example(self) -> str:
        """On the Input's card."""
        return f"{shape_text(self.shape)} numbers"

    def describe_array(self) -> str:
        """For an export: the examples that it takes."""
        shape = (self.shape[-1], *self.shape[:-1]) if self.channels_first else self.shape
        return f"an array of {self.values_are}, shaped (rows, {', '.join(map(str, shape))})"

    def what_comes_first(self, choices: Choices) -> list[str]:
        """For an export: the sentences about what must be done to an example before it goes in."""
        return []

    # Encoding

    @abstractmethod
    def encode(self, x: Array) -> Array:
        """Examples as the engine reads them: (rows, *shape), in bytes or float32."""

    @abstractmethod
    def undo_encoding(self) -> tuple[Array, Array] | None:
        """For each input, the scale and the offset that bring it back to its own units. None if it has no units."""

    def as_given(self, rebuilt: Array) -> Array:
        """An example that a network has rebuilt, in the form that a real one has."""
        return rebuilt

    @abstractmethod
    def made_up(self, count: int, random: np.random.Generator) -> Array:
        """Examples within the training range, to try an export on."""

    def for_the_engine(self, x: Array) -> dict[str, Array]:
        return {EXAMPLES: self.encode(x)}

    @property
    def has_lengths(self) -> bool:
        """Whether `for_the_engine` gives each example's length too."""
        return False

    def stretched(self, x: Array) -> Self:
        """For examples that may be of other lengths than training's."""
        return self

    def checked(self, x: Any) -> Array:
        """Examples from the user, as an array of numbers."""
        return self.turned(checked_inputs(x))

    def turned(self, x: Array) -> Array:
        """Arrays from the user, with their channels last."""
        is_turned = self.channels_first and x.ndim == len(self.shape) + 1 and x.shape[1] == self.shape[-1]
        return np.moveaxis(x, 1, -1) if is_turned else x

    def reshaped(self, x: Array) -> Array:
        """To (rows, *shape), from anything that differs only by being flat or by axes of 1."""
        given = [size for size in x.shape[1:] if size != 1]
        wanted = [size for size in self.shape if size != 1]
        if given not in (wanted, [math.prod(self.shape)]):
            raise DataError(
                f"Each example is {shape_text(x.shape[1:])}, but this network takes {shape_text(self.shape)}. "
                f"The whole array needs the shape (rows, {', '.join(map(str, self.shape))}), even for one row."
            )
        return x.reshape(len(x), *self.shape)

    # Reading new examples, with their notes

    def read_cells(self, cells: "Cells", request: Request) -> Examples:
        raise DataError("it is a table, and this network takes pictures or sequences.")

    def read_pictures(self, path: Path, request: Request) -> Examples:
        raise DataError("it holds pictures, and this network was not trained on pictures of bytes.")

    def read_array_file(self, x: Array, y: Array | None, request: Request) -> Examples:
        return self.read_arrays(x, y, request.with_answers)

    def read_arrays(self, x: Any, y: Any = None, with_answers: bool = False) -> Examples:
        x = self.checked(x)
        usable = finite_rows(x)
        if not usable.any():
            raise DataError("Every row holds a value that is missing (NaN) or infinite.")
        far = np.flatnonzero(usable)[self.are_unusual(x if usable.all() else x[usable])]
        notes = {row: ["a value is far outside the range of the training data"] for row in far.tolist()}
        notes |= {row: ["not scored: a value is missing (NaN) or infinite"] for row in np.flatnonzero(~usable).tolist()}
        answers = self.given_answers(y, len(x)) if with_answers else {}
        return Examples(x, usable, notes, {"index": range(len(x))}, answers)

    def are_unusual(self, x: Array) -> Array:
        """Which examples hold a value far outside the training rows'."""
        self.stretched(x).encode(x[:1])  # which checks their shape
        return np.zeros(len(x), bool)

    def given_answers(self, y: Any, rows: int) -> dict[str, Array]:
        named = y if isinstance(y, Mapping) else {self.targets[0].name: y}
        return {name: checked_target(values, rows) for name, values in named.items() if values is not None}


DataKind = type[Preparation]
