"""Scores for each value of a category column."""

from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.evaluation.predictions import Predictions

MOST_GROUPS = 40


@dataclass(frozen=True, eq=False)
class Subgroup:
    name: str
    places: Array  # among the predictions
    said: Predictions


def columns(data: Dataset | None) -> list[str]:
    """Those that can be grouped by, whether or not the network uses them: categories, and numbers with few values."""
    found = data.table_columns.values() if data else ()
    return [one.name for one in found if (one.kind == "category" or one.is_like_classes) and len(one.tally[0]) > 1]


def subgroups(said: Predictions, data: Dataset, name: str) -> list[Subgroup]:
    """The largest first. Past the most that are shown, the rest are one group."""
    column = data.table_columns[name]
    values, codes, counts = np.unique(column.values[said.rows], return_inverse=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    found = {}
    for place in order[:MOST_GROUPS]:
        value = values[place]
        label = (
            "(missing)"
            if np.isnan(value)
            else f"{value:g}"
            if column.labels is None
            else column.labels[int(value)].as_py()
        )
        found[label] = np.flatnonzero(codes == place)
    found |= {"(the rest)": np.flatnonzero(np.isin(codes, order[MOST_GROUPS:]))} if len(order) > MOST_GROUPS else {}
    return [Subgroup(label, places, said.only(places)) for label, places in found.items()]
