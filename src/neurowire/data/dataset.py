"""Examples, their right answers, and which of them are for training, validation and testing."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from neurowire.arrays import Array
from neurowire.data.series.history import SeriesTimeline
from neurowire.data.splits import Split, fold_places, home_of, split_rows
from neurowire.errors import DataError

if TYPE_CHECKING:
    from neurowire.data.tables.columns.column import TableColumn
    from neurowire.data.tables.table import Table

LABEL = "label"  # the target of data that has no column names
INPUT = "Input"  # the target of a network that rebuilds its examples


@dataclass(frozen=True, eq=False)
class Dataset:
    x: Array
    targets: Mapping[str, Array]
    split: Split
    title: str = "Your arrays"
    noun: str = "example"
    bundled: str | None = None  # its name, if it ships with the app
    columns: tuple[str, ...] = ()  # names along x's last axis, where it has them
    units: Mapping[str, str] = field(default_factory=dict)  # of columns and targets
    about: str = ""  # where it and its labels come from
    whole: str = ""  # if nothing is held out: what the rows are, as in "it is scored on …"
    original: "Dataset | None" = None  # if the user has added examples, which come last: the data without them
    only_added: bool = False
    table: "Table | None" = None  # that it was read from
    unlabelled: Array = field(default_factory=lambda: np.zeros(0, int))  # rows in no part, whose targets mean nothing
    labels: Mapping[int, tuple[Any, ...]] = field(
        default_factory=dict
    )  # given in the app: a row's answer for each target
    groups: Array | None = None  # for each row, a number that it shares with those that must stay on its side
    times: Array | None = None  # for each row, if the split is by time
    raw: object = None  # what was read from the user's file: a table's cells, or a collection
    names: Sequence[str] | None = None  # for each row: its file, its recording or its time
    identities: Callable[[Array], list[str]] | None = None  # know some rows again in a file that has changed
    timeline: SeriesTimeline | None = None  # if its rows are the steps of series
    unusual: Array | None = None  # if it rebuilds its rows: whether each is known to be unusual, to judge it by
    known_classes: Array | None = None  # if it rebuilds its rows: what each is of, to show and never to learn from

    @property
    def table_columns(self) -> Mapping[str, "TableColumn"]:
        """Those whose rows are its examples, used or not. Other kinds of data have none."""
        return self.table.columns if self.table else {}

    @functools.cached_property
    def fold_places(self) -> Array | None:
        """What an ensemble's folds are cut from. None where no network may learn from the validation rows."""
        if self.times is not None or self.whole or self.original or self.unusual is not None:
            return None
        return fold_places(len(self.x), self.groups)

    @property
    def rebuilds(self) -> bool:
        return INPUT in self.targets and np.may_share_memory(self.targets[INPUT], self.x)

    def rebuilding(self, unusual: Array | None = None) -> "Dataset":
        """With each example as its own target. Those that are known to be `unusual` are not trained on."""
        if not finite_rows(flat := (x := np.ascontiguousarray(self.x)).reshape(len(x), -1)).all():
            raise DataError("Sequences must all be as long, for a network to rebuild them.")
        split = self.split
        if unusual is not None:
            split = replace(split, training=split.training[~unusual[split.training]])
        return replace(self, x=x, targets={INPUT: flat}, split=split, unusual=unusual, unlabelled=self.unlabelled[:0])

    @property
    def parts(self) -> dict[str, Array]:
        return self.split.parts | {"unlabelled": self.unlabelled}

    def locate(self, row: int) -> tuple[str, Array, int]:
        """The name and rows of the part that holds a row, and its place there."""
        name, rows = next((part for part in self.parts.items() if row in part[1]), ("training", self.split.training))
        return name, rows, int(np.argmax(rows == row))

    def with_labels(self, labels: Mapping[int, tuple[Any, ...]]) -> "Dataset":
        """Each row trains, unless its group or its time is among those that are held out."""
        rows = np.array(list(labels), int)
        parts = self.split.parts
        for row in rows[np.isin(rows, self.unlabelled)].tolist():
            part = home_of(row, Split(**parts), self.groups, self.times)
            parts[part] = np.union1d(parts[part], [row])
        targets = {}
        for (name, values), answers in zip(self.targets.items(), zip(*labels.values(), strict=True), strict=False):
            targets[name] = values.astype(np.result_type(values, np.array(answers)))
            targets[name][rows] = answers
        return replace(
            self,
            targets=targets or self.targets,
            split=Split(**parts),
            unlabelled=np.setdiff1d(self.unlabelled, rows),
            labels={**self.labels, **labels},
        )

    @property
    def takes_examples(self) -> bool:
        """Whether the user may add their own. One made from a file's row would carry that row into the project."""
        return self.raw is None and not self.rebuilds

    @property
    def test_noun(self) -> str:
        return self.noun if self.whole else f"test {self.noun}"

    @property
    def is_logic(self) -> bool:
        """Whether it is a small table of nothing but 0 and 1, which is clearer unscaled."""
        x = (self.original or self).x
        return bool(self.whole and x.ndim == 2 and len(x) <= 16 and np.isin(x, (0, 1)).all())

    @property
    def added(self) -> tuple[Array, dict[str, Array]]:
        first = len((self.original or self).x)
        return self.x[first:], {name: values[first:] for name, values in self.targets.items()}

    def with_added(self, x: Array, targets: Mapping[str, Array], only: bool) -> "Dataset":
        """The original with these examples of the user's own to train on: as well as its rows, or `only` them."""
        original = self.original or self
        if not len(x):
            return original
        rows = len(original.x) + np.arange(len(x))
        split = replace(original.split, training=np.concatenate([original.split.training, rows]))
        if only or original.whole:
            split = Split(*[rows if only else split.training] * 3)
        return replace(
            original,
            x=np.concatenate([original.x, x.astype(original.x.dtype)]),
            targets={name: np.concatenate([values, targets[name]]) for name, values in original.targets.items()},
            split=split,
            whole="your own examples" if only else original.whole,
            original=original,
            only_added=only,
        )

    def with_example(self, example: Array, answers: Mapping[str, object]) -> "Dataset":
        """One more of the user's own examples, in place of any with the same inputs."""
        x, targets = self.added
        kept = ~_same(x, example.astype(x.dtype))
        targets = {name: np.append(values[kept], np.array([answers[name]])) for name, values in targets.items()}
        return self.with_added(np.concatenate([x[kept], example[None]]), targets, self.only_added)

    def describe(self, row: int) -> str:
        part, _, place = self.locate(row)
        if self.table:
            return f"Line {self.table.cells.lines[row]:,}, {part}"
        if self.names is not None:
            return f"{self.names[row]}, {part}"
        if row >= (first := len((self.original or self).x)):
            return f"Your {self.noun} {row - first + 1:,}"
        return (f"{self.noun} {place + 1:,}" if self.whole else f"{part} {self.noun} {place + 1:,}").capitalize()

    def is_held_out(self, example: Array) -> bool:
        """Whether it is a validation or test row, and is not also a training row."""
        original = self.original or self
        same = np.setdiff1d(np.flatnonzero(_same(original.x, example)), self.unlabelled)
        return len(same) > 0 and not np.isin(same, original.split.training).any()

    def may_learn_from(self, row: int) -> bool:
        return bool(row in self.split.training)

    @staticmethod
    def from_arrays(
        x: ArrayLike, y: ArrayLike | Mapping[str, ArrayLike] | None, validation: float, test: float
    ) -> "Dataset":
        inputs = np.array(checked_inputs(x))  # a copy, which the caller's later changes cannot reach
        require_finite(inputs, "x")
        if y is None:
            return Dataset(inputs, {}, split_rows(len(inputs), None, validation, test)).rebuilding()
        named = y if isinstance(y, Mapping) else {LABEL: y}
        targets = {str(name): np.array(checked_target(values, len(inputs))) for name, values in named.items()}
        if not targets:
            raise DataError("y names no target.")
        labels = next((values for values in targets.values() if values.dtype.kind != "f"), None)
        return Dataset(inputs, targets, split_rows(len(inputs), labels, validation, test))


def checked_inputs(x: ArrayLike) -> Array:
    """Bytes stay bytes, and other numbers stay as precise as they came."""
    try:
        array = _padded(x) if isinstance(x, list | tuple) or getattr(x, "dtype", None) == np.object_ else np.asarray(x)
        if array.dtype.kind not in "uif":
            array = array.astype(np.float64, casting="unsafe" if array.dtype.kind in "bO" else "safe")
    except (TypeError, ValueError):
        raise DataError(
            "x must hold only numbers, with the same count in every row, or at every step of a sequence."
        ) from None
    if not 1 <= array.ndim <= 4 or array.size == 0:
        raise DataError(
            f"x has the shape {array.shape}. It needs at least one row, not empty, as (rows, features), "
            "(rows, steps, features) or (rows, height, width, channels)."
        )
    return array[:, None] if array.ndim == 1 else array


def _padded(rows: Any) -> Array:
    """Sequences of unequal length are filled out with steps of NaN."""
    if not len(rows) or np.ndim(rows[0]) != 2 or len({len(row) for row in rows}) == 1:
        return np.array(list(rows))
    padded = np.full((len(rows), max(map(len, rows)), np.shape(rows[0])[1]), np.nan)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = np.reshape(row, (len(row), padded.shape[2]))
    return padded


def _same(x: Array, example: Array) -> Array:
    """Which rows equal the example, padding and all."""
    flat = x.reshape(len(x), example.size)
    same = np.zeros(len(x), bool)
    first = flat[:, 0]
    like = flat[rows := np.flatnonzero((first == example.flat[0]) | np.isnan(first))]
    same[rows] = ((like == example.ravel()) | (np.isnan(like) & np.isnan(example.ravel()))).all(axis=1)
    return same


def lengths_of(sequences: Array) -> Array:
    """The steps in each, short of any at its end that are all NaN."""
    real = np.asarray(~np.isnan(sequences).all(axis=2))
    return np.asarray(np.where(real.any(axis=1), real.shape[1] - real[:, ::-1].argmax(axis=1), 1))


def checked_target(y: ArrayLike, rows: int) -> Array:
    """Classes as (rows,); numbers as (rows,) or, for several at once, (rows, count)."""
    try:
        array = np.asarray(y)
        if array.dtype.kind == "O":
            if any(value is None or value != value for value in array.ravel()):
                raise DataError("y has missing values. Every row needs its right answer.")
            array = np.array(array.tolist())
        if array.dtype.kind == "S":
            array = np.strings.decode(array)
    except ValueError:
        raise DataError("y must hold one answer for each row.") from None
    if array.ndim == 0 or len(array) != rows:
        raise DataError(f"x has {rows:,} rows, but y has {len(array) if array.ndim else 1:,}.")
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.dtype.kind not in "biufU" or array.size == 0 or array.ndim > (2 if array.dtype.kind == "f" else 1):
        raise DataError(
            f"y is {array.dtype} with the shape {array.shape}. It needs one class for each row "
            "(whole numbers, Booleans or text), or floats."
        )
    require_finite(array, "y")
    return array


def finite_rows(array: Array) -> Array:
    if array.dtype.kind != "f" or np.isfinite(array).all():
        return np.ones(len(array), bool)
    if array.ndim == 3:
        return np.asarray(np.isfinite(array).all(axis=2).sum(axis=1) == lengths_of(array))
    return np.asarray(np.isfinite(array.reshape(len(array), -1)).all(axis=1))


def require_finite(array: Array, name: str) -> None:
    if not (finite := finite_rows(array)).all():
        raise DataError(f"{name}[{finite.argmin()}] holds a value that is missing (NaN) or infinite.")
