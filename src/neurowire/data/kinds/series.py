"""A table that is one series in time. Each value is forecast from a window of those before it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import model_validator

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.examples import Examples
from neurowire.data.findings import Finding, refusal
from neurowire.data.kinds.recordings import AS_ROWS, TableSteps
from neurowire.data.preparation import Request
from neurowire.data.targets import Numbers

if TYPE_CHECKING:  # Arrow takes a while to import, so each method imports what it needs
    from neurowire.data.tables.arranging import Arranged
    from neurowire.data.tables.files.layout import Cells
    from neurowire.data.tables.table import Table

_GROWTH = 4  # how many times larger or smaller a series may become, before its unit is questioned


class TimeSeries(TableSteps):
    kind: str = "series"

    read_as = "series"
    noun = "step"

    @model_validator(mode="after")
    def _forecasts_its_own_columns(self) -> Self:
        if not all(isinstance(target, Numbers) and target.name in self.columns for target in self.targets):
            raise ValueError("what it forecasts is not among its columns")
        return self

    @classmethod
    def refusals(cls, table: "Table", choices: Choices) -> list[Finding]:
        if any(table.columns[name].kind != "number" for name in choices.targets):
            return [refusal("Only numbers can be forecast.", fixes=AS_ROWS)]
        return []

    @classmethod
    def arranged(cls, table: "Table", choices: Choices) -> "Arranged":
        from neurowire.data.tables.arranging import by_window

        return by_window(table, choices)

    def steps_in(self, table: "Table", choices: Choices, members: Array) -> Array:
        """A window that reaches back before the first row repeats that row."""
        from neurowire.data.tables import sequences

        return sequences.steps(table, choices, members, np.array(self.scaling.centre), pads=False)

    def examples_in(self, table: "Table", choices: Choices, arranged: "Arranged") -> tuple[Array, dict[str, Any]]:
        x, more = super().examples_in(table, choices, arranged)
        if time := table.columns.get(choices.time or ""):
            more["moments"] = time.name, time.kind == "date", time.values[arranged.answer_rows]
        return x, more

    @property
    def outline(self) -> object:
        """Its network starts from weights that depend on the scaling, so none is ever kept."""
        return object()

    def rules_of_thumb(self) -> dict[str, Callable[[Array], dict[str, Array]]]:
        return {"last": self.last_values}

    def last_values(self, x: Array) -> dict[str, Array]:
        return {target.name: x[:, -1, [self.columns.index(target.name)]] for target in self.targets}

    def what_comes_first(self, choices: Choices) -> list[str]:
        window = f"Each row is the {self.shape[0]} latest steps of the series, the oldest first."
        return [window, *super().what_comes_first(choices)]

    def read_cells(self, cells: "Cells", request: Request) -> Examples:
        """Each row gets its forecast. Blank rows at the end are forecast in turn."""
        from neurowire.data.tables import sequences
        from neurowire.data.tables.scoring import new_steps

        trained = request.trained
        features = self.features_of(trained)
        new = new_steps.read(cells, features, self.targets, request)
        layout = sequences.of_a_series(new.table, trained)
        x = self.steps_in(new.table, trained, layout.members)
        examples = new_steps.examples_of(new, layout, x, features, self.targets, request, _GROWTH)
        return new_steps.as_a_series(examples, new, layout, features, self.columns, request)
