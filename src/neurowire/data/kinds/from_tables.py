"""What the kinds of data that come from a table share."""

from abc import abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.data.splits import Split
from neurowire.data.targets import Numbers, Target

if TYPE_CHECKING:  # Arrow takes a while to import, so each method imports what it needs
    from neurowire.data.findings import Finding
    from neurowire.data.tables.arranging import Arranged
    from neurowire.data.tables.files.layout import Cells
    from neurowire.data.tables.table import Table


class FromTables(Preparation):
    read_as: ClassVar[str]  # its name in `Choices`
    noun: ClassVar[str]  # for one example
    has_wild_values = True

    @classmethod
    def refusals(cls, table: "Table", choices: Choices) -> list["Finding"]:
        """Why a table cannot be read as this kind."""
        return []

    @classmethod
    def arranged(cls, table: "Table", choices: Choices) -> "Arranged":
        """Which rows make each example."""
        from neurowire.data.tables.arranging import row_by_row

        return row_by_row(table, choices)

    @classmethod
    @abstractmethod
    def fit_table(cls, table: "Table", choices: Choices, training: Array, targets: tuple[Target, ...]) -> Self:
        """`training` are places among the examples."""

    @abstractmethod
    def examples_in(self, table: "Table", choices: Choices, arranged: "Arranged") -> tuple[Array, dict[str, Any]]:
        """The examples as they are given, and any more fields for their Dataset."""

    @classmethod
    def of_a_table(cls, table: "Table", choices: Choices, training: Array) -> Self:
        from neurowire.data.tables.answers import targets_in

        answer_rows = cls.arranged(table, choices).answer_rows[training]
        targets = targets_in(table, choices, answer_rows)
        targets = tuple(_within_its_scale(target, table, choices, answer_rows) for target in targets)
        return cls.fit_table(table, choices, training, targets)

    def dataset(self, table: "Table", choices: Choices, split: Split) -> Dataset:
        from neurowire.data.tables.answers import answers_of

        arranged = self.arranged(table, choices)
        answer_rows = arranged.answer_rows
        x, more = self.examples_in(table, choices, arranged)
        identified = more.get("table", table)  # which shares its numbers with `x`, and so spares memory
        return Dataset(
            x,
            {target.name: answers_of(table, target)[answer_rows] for target in self.targets},
            split,
            noun=self.noun,
            columns=self.column_names,
            unlabelled=np.flatnonzero(~arranged.labelled),
            groups=arranged.groups,
            times=arranged.times,
            raw=table.cells,
            identities=lambda rows: identified.identities(answer_rows[rows], choices.answer_columns),
            **more,
        )

    def refitted(self, data: Dataset, choices: Choices) -> tuple[Dataset, Self]:
        from neurowire.data.tables.table import Readers

        table = data.table or Readers(cast("Cells", data.raw)).read(choices)[0]
        fitted = self.fit_table(table, choices, data.split.training, self.targets)
        x, _ = fitted.examples_in(table, choices, self.arranged(table, choices))
        return replace(data, x=x), fitted

    def suits(self, choices: Choices) -> bool:
        from neurowire.data.tables.answers import column_kind_of

        answer_columns = tuple(name for target in self.targets for name in target.answer_columns)
        is_read_so = choices.read_as == self.read_as and choices.answer_columns == answer_columns
        return is_read_so and all(choices.is_read_as(one.name, column_kind_of(one)) for one in self.targets)


def _within_its_scale(target: Target, table: "Table", choices: Choices, rows: Array) -> Target:
    from neurowire.data.tables.grouping import subjects_of

    if not isinstance(target, Numbers):
        return target
    subjects = subjects_of(table, choices)
    return target.within_its_scale(
        table.columns[target.name].values[rows], None if subjects is None else subjects[rows]
    )
