"""A table that is one or more series in time. Each value is forecast from a window of those before it."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import PositiveInt, model_validator

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.examples import Examples
from neurowire.data.findings import Finding, refusal
from neurowire.data.kinds.recordings import AS_ROWS, TableSteps
from neurowire.data.preparation import Request
from neurowire.data.scaling import Scaling
from neurowire.data.series.history import SeriesHistory, SeriesTimeline
from neurowire.data.targets import Numbers, Target
from neurowire.data.targets.scale_ends import stop_at_0
from neurowire.data.targets.series_values import ROOT, SeriesValues

if TYPE_CHECKING:  # Arrow takes a while to import, so each method imports what it needs
    from neurowire.data.tables.arranging import Arranged
    from neurowire.data.tables.files.layout import Cells
    from neurowire.data.tables.table import Table

_GROWTH = 4  # how many times larger or smaller a series may become, before its unit is questioned
_CLEARLY = 2  # in the natural logarithm of a likelihood
_STEADY = 1.4  # the usual ratio of values a season apart. Past it, forecasts of roots would add up to too little


class TimeSeries(TableSteps):
    kind: str = "series"
    season: PositiveInt = 1  # in steps
    are_several: bool = False

    read_as = "series"
    noun = "step"

    @model_validator(mode="after")
    def _forecasts_its_own_columns(self) -> Self:
        if not all(isinstance(target, Numbers) and target.name in self.columns for target in self.targets):
            raise ValueError("what it forecasts is not among its columns")
        if self.season > self.shape[0]:
            raise ValueError("its season is longer than its window")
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

    @classmethod
    def of_a_table(cls, table: "Table", choices: Choices, training: Array) -> Self:
        from neurowire.data.tables.answers import target_in

        arranged = cls.arranged(table, choices)
        assert arranged.members is not None
        rows = arranged.answer_rows[training]
        season = choices.spacing.season if choices.spacing else 1
        targets = []
        for column in (table.columns[name] for name in choices.targets):
            target = target_in(column, table, choices, rows)
            if isinstance(target, Numbers) and target.is_linear:
                given = column.values[rows]
                has_roots = season > 1 and _suit_roots(given, column.values[arranged.members[training, -season]])
                target = SeriesValues.like(target, given, ROOT if has_roots else 1)
                # The training rows are only the earliest, and a falling series may since have passed 0.
                is_never_negative = stop_at_0(column.given) and not (np.delete(column.values, rows) < 0).any()
                is_a_share = column.unit == "%" and is_never_negative and not (column.values > 100).any()
                highest = 100.0 if is_a_share else None
                if not (column.values > 0).any():
                    highest = 0.0
                target = target.within(0.0 if is_never_negative else None, highest)
            targets.append(target)
        return cls.fit_table(table, choices, training, tuple(targets))

    @classmethod
    def fit_table(cls, table: "Table", choices: Choices, training: Array, targets: tuple[Target, ...]) -> Self:
        """A target whose roots are learned comes in as roots too, scaled in the same way."""
        fitted = super().fit_table(table, choices, training, targets)
        own = {one.name: one for one in targets if isinstance(one, SeriesValues) and not one.is_linear}
        channels = [
            (own[name].scaling.centre[0], own[name].scaling.scale[0], own[name].power) if name in own else (*usual, 1)
            for name, *usual in zip(fitted.columns, fitted.scaling.centre, fitted.scaling.scale, strict=True)
        ]
        centre, scale, powers = zip(*channels, strict=True)
        more = {
            "scaling": Scaling(centre=centre, scale=scale, powers=powers if own else ()),
            "season": choices.spacing.season if choices.spacing else 1,
            "are_several": bool(choices.group),
        }
        return fitted.model_copy(update=more)

    def history_in(self, table: "Table", choices: Choices) -> SeriesHistory:
        from neurowire.data.tables.series_history import history_of

        return history_of(table, choices, self.shape[0], self.scaling.undo(np.zeros(self.shape[1])))

    def examples_in(self, table: "Table", choices: Choices, arranged: "Arranged") -> tuple[Array, dict[str, Any]]:
        from neurowire.data.tables.arranging import names_of

        history = self.history_in(table, choices)
        rows = arranged.answer_rows
        timeline = SeriesTimeline(history, history.grid.places[rows], choices.horizon or 1)
        second = choices.clock and choices.clock.column
        namers = [name for name in (*choices.group_columns, choices.time, second) if name]
        each = [names_of(table, name, rows) for name in namers] or [names_of(table, None, rows)]
        names = [", ".join(parts) for parts in zip(*each, strict=True)]
        return history.examples(timeline.series, timeline.places), {"names": names, "timeline": timeline}

    @property
    def outline(self) -> object:
        """Its network starts from weights that depend on the scaling, so none is ever kept."""
        return object()

    def rules_of_thumb(self) -> dict[str, Callable[[Array], dict[str, Array]]]:
        """One mean for several series would be too easy to beat, so each has its own: that of its window."""
        rules: dict[str, Callable[[Array], Array]] = {"last": lambda values: values[:, -1]}
        if self.season > 1:
            rules["season"] = lambda values: values[:, -self.season]
        if self.are_several:
            rules["constant"] = lambda values: values.mean(axis=1)
            rules["median"] = lambda values: np.median(values, axis=1)
        return {name: functools.partial(self._for_each_target, rule) for name, rule in rules.items()}

    def _for_each_target(self, rule: Callable[[Array], Array], x: Array) -> dict[str, Array]:
        return {target.name: rule(x[..., self.columns.index(target.name)])[:, None] for target in self.targets}

    def what_comes_first(self, choices: Choices) -> list[str]:
        return [
            f"Each row is the {self.shape[0]} latest steps of a series, the oldest first, with no period left out.",
            "It gives the next step. To look further ahead, add that to the end of the row, and drop the oldest.",
            "A gap must first be filled from earlier values.",
        ]

    def read_cells(self, cells: "Cells", request: Request) -> Examples:
        """Each row gets its forecast. Blank rows at the end of a series are forecast in turn."""
        from neurowire.data.tables.scoring import new_series, new_steps

        features = self.features_of(request.trained)
        new = new_steps.read(cells, features, self.targets, request)
        history = self.history_in(new.table, request.trained)
        return new_series.examples_of(new, history, features, self.targets, request, _GROWTH)


def _suit_roots(values: Array, a_season_before: Array) -> bool:
    """They do if all are positive and fairly steady, unless the values' own changes are clearly the more even."""
    both = np.array([values, a_season_before])[:, ~np.isnan(a_season_before)]
    if not (both.size and (both > 0).all() and np.median(both.max(axis=0) / both.min(axis=0)) < _STEADY):
        return False

    def misfit(power: float) -> float:
        """Minus the logarithm of the likelihood, as Box and Cox have it."""
        changes = np.diff(both**power, axis=0)[0] / power
        spread = np.abs(changes - np.median(changes)).mean() + 1e-300
        return float(len(changes) * np.log(spread) + (1 - power) / 2 * np.log(both).sum())

    return misfit(ROOT) < misfit(1) + _CLEARLY
