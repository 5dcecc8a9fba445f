"""Scores for each value of a category column, or for each band of a number."""

import itertools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.dataset import Dataset
from neurowire.evaluation.predictions import Predictions
from neurowire.wording import number_text

if TYPE_CHECKING:
    from neurowire.data.tables.columns.column import TableColumn

MOST_GROUPS = 40
_MISSING = "(missing)"
_SAMPLE = 20_000  # values, to find the quartiles of
_ROUND_STEPS = 5, 2, 1  # times a power of ten


@dataclass(frozen=True, eq=False)
class Subgroup:
    name: str
    places: Array  # among the predictions
    said: Predictions


def _has_few_values(column: "TableColumn") -> bool:
    return column.kind == "category" or column.is_like_classes


def columns(data: Dataset | None) -> list[str]:
    """Those that can be grouped by, whether or not the network uses them. Those that need bands come last."""
    found = [one for one in (data.table_columns.values() if data else ()) if len(one.tally[0]) > 1]
    numbers = [one for one in found if one.kind == "number" and not _has_few_values(one) and len(band_edges(one.given))]
    return [one.name for one in (*filter(_has_few_values, found), *numbers)]


def other_columns(data: Dataset | None) -> list[str]:
    """Those that are not targets."""
    return [name for name in columns(data) if data and name not in data.targets]


def band_edges(values: Array) -> Array:
    """Round numbers near the quartiles, such as 30, 50 and 60. Each band holds several of the values."""
    values = np.sort(values[:: max(1, len(values) // _SAMPLE)])
    others = values[values != np.median(values)]
    if len(others) < 2 * privacy.FEWEST_SUBJECTS:
        return np.zeros(0)
    quartiles = np.quantile(values, [0.25, 0.5, 0.75])
    if not np.ptp(quartiles):  # most values are one number, such as a cost of 0
        quartiles = np.quantile(others, [0.25, 0.5, 0.75])
    room = float(np.ptp(quartiles) / 2 or abs(quartiles[0] - np.median(values)))
    power = 10.0 ** math.floor(math.log10(room))
    step = next((multiple * power for multiple in _ROUND_STEPS if multiple * power <= room), power)
    edges = np.unique([privacy.rounded(edge, 12) for edge in np.round(quartiles / step) * step])
    below = np.searchsorted(values, edges)
    return np.asarray(edges[np.minimum(below, len(values) - below) >= privacy.FEWEST_SUBJECTS])


def _band_names(edges: Array, unit: str) -> list[str]:
    ends = [number_text(edge, unit, 12) for edge in edges]
    between = [f"{low} to under {high}" for low, high in itertools.pairwise(ends)]
    return [f"under {ends[0]}", *between, f"{ends[-1]} or more"]


def _codes(column: "TableColumn") -> Array:
    """For each row, a number for its group, or NaN."""
    if _has_few_values(column):
        return column.values
    bands = np.searchsorted(band_edges(column.given), column.values, "right")
    return np.where(np.isnan(column.values), np.nan, bands)


def _name(column: "TableColumn", code: float) -> str:
    if np.isnan(code):
        return _MISSING
    if not _has_few_values(column):
        return _band_names(band_edges(column.given), column.unit)[int(code)]
    return f"{code:g}" if column.labels is None else str(column.labels[int(code)].as_py())


def subgroups(said: Predictions, data: Dataset, name: str) -> list[Subgroup]:
    """Numbers in order, and categories with the largest first. Past the most that are shown, the rest are one."""
    column = data.table_columns[name]
    codes, groups, counts = np.unique(_codes(column)[said.rows], return_inverse=True, return_counts=True)
    order = np.arange(len(codes)) if column.kind == "number" else np.argsort(-counts, kind="stable")
    found = {_name(column, codes[group]): np.flatnonzero(groups == group) for group in order[:MOST_GROUPS]}
    if len(order) > MOST_GROUPS:
        found["(the rest)"] = np.flatnonzero(np.isin(groups, order[MOST_GROUPS:]))
    return [Subgroup(label, places, said.only(places)) for label, places in found.items()]


def count_absent(said: Predictions, data: Dataset, name: str) -> int:
    """The data's groups that have none of these rows."""
    codes = _codes(data.table_columns[name])
    return len(np.unique(codes)) - len(np.unique(codes[said.rows]))
