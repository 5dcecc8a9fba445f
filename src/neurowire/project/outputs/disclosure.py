"""What a report may show of a project's data, unless single rows are asked for: only what enough subjects share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.evaluation.subgroups import Subgroup
from neurowire.explain.attribution import MOST_VALUES, POINTS
from neurowire.wording import counted, number_text

if TYPE_CHECKING:
    from neurowire.data.choices import Choices
    from neurowire.data.tables.columns.column import TableColumn

_MOST_SHARES = 4  # of a category's values


def subjects_in(data: Dataset, choices: "Choices | None") -> Array | None:
    """For each row of its table, if it has one."""
    if not (data.table and choices):
        return None
    from neurowire.data.tables.grouping import subjects_of  # Arrow takes a while to import

    return subjects_of(data.table, choices)


def large_enough(groups: Sequence[Subgroup], subjects: Array | None) -> list[Subgroup]:
    return [one for one in groups if privacy.count_subjects(subjects, one.said.rows) >= privacy.FEWEST_SUBJECTS]


def values_to_plot(data: Dataset, preparation: Preparation, column: int, subjects: Array | None) -> Array:
    """Of one of the network's columns. There may be none."""
    values = data.x[:, column].astype(float)
    if categories := preparation.categories(column):
        is_shared = privacy.are_shared(values, subjects, len(categories) + 1)
        return np.flatnonzero(is_shared[:-1])[:MOST_VALUES].astype(float)
    rows = data.split.training[~np.isnan(values[data.split.training])]
    whose = None if subjects is None else subjects[rows]
    if privacy.are_personal(values[rows], whose):
        return np.zeros(0)
    low, high = privacy.usual_range(values[rows], whose)
    return np.linspace(low, high, POINTS) if low < high else np.zeros(0)


def describe(column: "TableColumn", subjects: Array | None) -> str:
    """A mean would give away the few values that are unlike all the others, so such a column gets no words."""
    if column.kind == "pair":
        return " / ".join(filter(None, (describe(side, subjects) for side in column.sides)))
    if column.kind == "list":
        return counted(len(column.ticks.options), "option")
    if column.kind == "category":
        return _shares(column, subjects)
    if column.labels is not None:
        return counted(len(column.tally[0]), "value")
    values, counts = column.tally
    is_given = ~np.isnan(column.values)
    rows = is_given & (column.values != values[counts.argmax()])
    if column.kind == "date" or privacy.are_personal(column.values[rows], None if subjects is None else subjects[rows]):
        return ""
    return f"mean {number_text(column.given.mean(), column.unit)}, SD {number_text(column.given.std())}"


def _shares(column: "TableColumn", subjects: Array | None) -> str:
    """Of a category's commonest values, where enough subjects have them."""
    counts = column.counts_in()
    shared = np.where(privacy.are_shared(column.values, subjects, len(counts)), counts, 0)
    commonest = np.argsort(-shared, kind="stable")[: min(_MOST_SHARES, np.count_nonzero(shared))]
    shares = [f"{column.labels[int(place)].as_py()} ({counts[place] / column.count:.0%})" for place in commonest]
    if others := len(column.tally[0]) - len(shares):
        shares.append(counted(others, "other value" if shares else "value"))
    return ", ".join(shares)
