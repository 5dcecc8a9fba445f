"""A table whose rows are the steps of many recordings, each with one answer."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from pydantic import PositiveInt

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.examples import Examples
from neurowire.data.features import Category, Feature
from neurowire.data.findings import Finding, refusal, setting
from neurowire.data.kinds.arrays import Sequences
from neurowire.data.kinds.from_tables import FromTables
from neurowire.data.preparation import Request
from neurowire.data.targets import Target

if TYPE_CHECKING:  # Arrow takes a while to import, so each method imports what it needs
    from neurowire.data.tables.arranging import Arranged
    from neurowire.data.tables.files.layout import Cells
    from neurowire.data.tables.table import Table

AS_ROWS = {"Take each row alone": setting(read_as="rows")}


class TableSteps(FromTables, Sequences):
    """What recordings and series share: each of their steps is a row of a table."""

    step_features: tuple[Feature, ...] = ()  # the columns that make the channels, to know the unusual by
    shortest: PositiveInt = 1  # of the training examples, in steps

    softens_spikes: ClassVar[bool] = False  # a forecast must be free to follow a trend

    @classmethod
    def fit_table(cls, table: "Table", choices: Choices, training: Array, targets: tuple[Target, ...]) -> Self:
        from neurowire.data.tables import fitting

        arranged = cls.arranged(table, choices)
        assert arranged.members is not None
        names, scaling, step_features = fitting.channels_of(table, choices, arranged.rows_of(training))
        return cls(
            rows=len(training),
            shape=(arranged.members.shape[1], len(names)),
            targets=targets,
            scaling=scaling.model_copy(update={"softens": cls.softens_spikes}),
            columns=names,
            units=tuple(table.columns[name].unit if name in table.columns else "" for name in names),
            ragged=bool((arranged.members < 0).any()),
            step_features=step_features,
            shortest=int((arranged.members[training] >= 0).sum(axis=1).min()),
        )

    def refitted(self, data: Dataset, choices: Choices) -> tuple[Dataset, Self]:
        return FromTables.refitted(self, data, choices)

    def steps_in(self, table: "Table", choices: Choices, members: Array) -> Array:
        """A place in `members` that has no row is padding."""
        from neurowire.data.tables import sequences

        return sequences.steps(table, choices, members, np.array(self.scaling.centre), pads=True)

    def examples_in(self, table: "Table", choices: Choices, arranged: "Arranged") -> tuple[Array, dict[str, Any]]:
        from neurowire.data.tables.arranging import names_of

        assert arranged.members is not None
        names = names_of(table, choices.group or choices.time, arranged.answer_rows)
        return self.steps_in(table, choices, arranged.members), {"names": names}

    def features_of(self, trained: Choices) -> tuple[Feature, ...]:
        """Format 2 kept only each channel's centre and scale."""
        from neurowire.data.tables.sequences import sources

        return self.step_features or tuple(
            Category(name=name, values=levels, marks_missing=True)
            if (levels := trained.column(name).levels)
            else self.number_at(self.columns.index(name)).model_copy(update={"marks_missing": True})
            for name in sources(trained)
        )

    def what_comes_first(self, choices: Choices) -> list[str]:
        order = "Steps must first be put in order of time, and each gap filled with the value before it."
        return [order, *super().what_comes_first(choices)]


class Recordings(TableSteps):
    kind: str = "recordings"

    read_as = "recordings"
    noun = "recording"
    softens_spikes = True

    @classmethod
    def refusals(cls, table: "Table", choices: Choices) -> list[Finding]:
        from neurowire.data.tables.sequences import are_recordings

        if not choices.group:
            return [refusal("Recordings need a column that says which one each row is in.", option="--group COLUMN")]
        if not are_recordings(table, choices.group, choices):
            words = f'To be recordings, the rows that share "{choices.group}" must be several, and have one answer.'
            return [refusal(words, fixes=AS_ROWS)]
        return []

    @classmethod
    def arranged(cls, table: "Table", choices: Choices) -> "Arranged":
        from neurowire.data.tables.arranging import by_recording

        return by_recording(table, choices)

    def suits(self, choices: Choices) -> bool:
        return FromTables.suits(self, choices) and bool(choices.group)

    def read_cells(self, cells: "Cells", request: Request) -> Examples:
        """Each row gets its recording's answer."""
        from neurowire.data.tables import sequences
        from neurowire.data.tables.scoring import new_steps

        trained = request.trained
        features = self.features_of(trained)
        new = new_steps.read(cells, features, self.targets, request)
        layout = sequences.of_recordings(new.table, trained)
        x = self.steps_in(new.table, trained, layout.members)
        examples = new_steps.examples_of(new, layout, x, features, self.targets, request)
        lengths = (self.shortest if self.ragged else self.shape[0]), self.shape[0]
        return new_steps.as_recordings(examples, new, layout, features, lengths, self.ragged, request)
