"""A table, each of whose rows is an example."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import Field, model_validator

from neurowire.arrays import Array
from neurowire.data import features
from neurowire.data.choices import Choices
from neurowire.data.examples import Examples
from neurowire.data.features import Category, Date, Feature, Flag, FreeText, Limit, Number
from neurowire.data.kinds.from_tables import FromTables
from neurowire.data.preparation import ColumnKind, Request
from neurowire.data.targets import Target
from neurowire.wording import counted

if TYPE_CHECKING:  # Arrow takes a while to import, so each method imports what it needs
    from neurowire.data.tables.arranging import Arranged
    from neurowire.data.tables.files.layout import Cells
    from neurowire.data.tables.table import Table


class TableRows(FromTables):
    """An example is a row of floats, one for each column. Each column's `Feature` turns that into inputs."""

    kind: str = "table"
    features: tuple[Feature, ...] = Field(min_length=1)

    axes = ("inputs",)
    needs_names = True
    read_as = "rows"
    noun = "row"

    @model_validator(mode="after")
    def _features_fit_the_shape(self) -> Self:
        dates = (feature for feature in self.features if isinstance(feature, Date))
        if self.shape != (len(self.input_names),) or any((date.since or 0) >= len(self.features) for date in dates):
            raise ValueError("the features do not fit the shape")
        return self

    @classmethod
    def fit_table(cls, table: "Table", choices: Choices, training: Array, targets: tuple[Target, ...]) -> Self:
        from neurowire.data.tables import answers, fitting

        fitted = fitting.features_of(table, choices, training)
        width = sum(len(feature.inputs) for feature in fitted)

        def encoded() -> Array:
            return features.encode(fitted, fitting.inputs_of(table, fitted)[training], width)

        targets = tuple(answers.with_inputs(target, table, training, encoded) for target in targets)
        return cls(rows=len(training), shape=(width,), targets=targets, features=fitted)

    def examples_in(self, table: "Table", choices: Choices, arranged: "Arranged") -> tuple[Array, dict[str, Any]]:
        """The table that goes with them shares their numbers, to spare memory."""
        from neurowire.data.tables.fitting import inputs_of

        x = inputs_of(table, self.features)
        shared = {
            feature.name: replace(table.columns[feature.name], values=x[:, place])
            for place, feature in enumerate(self.features)
            if isinstance(feature, Number | Date) and not feature.part_of
        }
        return x, {"table": replace(table, columns=table.columns | shared)}

    def suits(self, choices: Choices) -> bool:
        has_its_columns = tuple(choices.inputs) == self.source_names and not choices.pixel_range
        are_read_so = all(choices.is_read_as(one.source, features.source_kind(one)) for one in self.features)
        return super().suits(choices) and has_its_columns and are_read_so

    @property
    def column_names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @property
    def source_names(self) -> tuple[str, ...]:
        return tuple(features.by_source(self.features))

    @functools.cached_property
    def input_names(self) -> tuple[str, ...]:
        return tuple(name for feature in self.features for name in feature.inputs)

    @functools.cached_property
    def input_columns(self) -> list[int]:
        return [place for place, feature in enumerate(self.features) for _ in feature.inputs]

    @property
    def input_quantiles(self) -> dict[int, Sequence[float]] | None:
        firsts = np.searchsorted(self.input_columns, range(len(self.features))).tolist()
        known: dict[int, Sequence[float]] = {
            first: feature.quantiles
            for first, feature in zip(firsts, self.features, strict=True)
            if isinstance(feature, Number | Date) and feature.quantiles
        }
        return known or None

    @property
    def given_shape(self) -> tuple[int, ...]:
        return (len(self.features),)

    def unit(self, column: int) -> str:
        feature = self.features[column]
        return feature.unit if isinstance(feature, Number) else ""

    def column_kind(self, column: int) -> ColumnKind:
        feature = self.features[column]
        return "category" if isinstance(feature, Flag) else feature.kind

    def categories(self, column: int) -> tuple[str, ...]:
        feature = self.features[column]
        return feature.values if isinstance(feature, Category | Flag) else ()

    def words(self, column: int, value: float, digits: int = 4) -> str:
        return self.features[column].words(value, digits)

    def describe_example(self) -> str:
        return counted(len(self.source_names), "column")

    def what_comes_first(self, choices: Choices) -> list[str]:
        rows = f'The rows of each "{choices.join_by}" must first be joined'
        if choices.join == "fill":
            return [f"{rows}: keep each row, and fill its blanks from that subject's earlier rows."]
        if choices.join in ("first", "last"):
            return [f"{rows} into one, with the {choices.join} value that is given in each column."]
        return []

    def encode(self, x: Array) -> Array:
        return features.encode(self.features, x, self.shape[0])

    def undo_encoding(self) -> tuple[Array, Array]:
        """Only a number's own input has units."""
        scales = np.ones(self.shape[0])
        offsets = np.zeros(self.shape[0])
        firsts = np.searchsorted(self.input_columns, range(len(self.features)))
        for first, feature in zip(firsts, self.features, strict=True):
            if isinstance(feature, Number):
                scales[first] = feature.spread.scale
                offsets[first] = feature.spread.centre
        return scales, offsets

    def made_up(self, count: int, random: np.random.Generator) -> Array:
        columns: list[Array] = []
        for place, feature in enumerate(self.features):
            if isinstance(feature, Category):
                columns.append(random.integers(len(feature.values) + 1, size=count))
            elif isinstance(feature, Flag):
                is_taken = isinstance(feature, Limit) and isinstance(self.features[place - 1], Limit) and columns[-1]
                columns.append(np.where(is_taken, 0, random.integers(2, size=count)))  # none is both below and above
            elif isinstance(feature, FreeText):
                columns.append(np.full(count, np.nan))
            else:
                columns.append(random.uniform(feature.low, feature.high, count))
        return np.column_stack([np.round(values * 1440) / 1440 for values in columns])  # a date's whole minutes

    def read_cells(self, cells: "Cells", request: Request) -> Examples:
        from neurowire.data.tables.scoring.new_rows import new_rows

        return new_rows(cells, self.features, self, request, may_have_gaps=True)
