"""Where an example's numbers usually lie, and whether one of the user's own is far from there."""

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.kinds.arrays import ScaledArrays
from neurowire.data.preparation import Preparation
from neurowire.explain.decision_maps import column_range

_FAR = 0.5  # beyond either end of a column's range, as a share of that range
_MOST_COLUMNS = 64  # that are checked, since this runs while a slider is dragged
_USUAL = 2.5  # scaled units on each side of the centre, which stand in for the range where there is no data


def middling_example(preparation: Preparation) -> Array:
    """It needs no data."""
    if isinstance(preparation, ScaledArrays):
        return preparation.scaling.undo(np.zeros(preparation.shape))
    return np.asarray(preparation.made_up(1, np.random.default_rng(0))[0])


def usual_range(preparation: Preparation, data: Dataset | None, column: int) -> tuple[float, float]:
    if data:
        return column_range(data, column)
    if isinstance(preparation, ScaledArrays):
        low, high = preparation.scaling.undo(np.array([[-_USUAL], [_USUAL]]))[:, column]
        return float(low), float(high)
    return 0, max(1, preparation.token_count - 1)


def is_whole(data: Dataset | None, column: int) -> bool:
    """Whether the column is known to have no fractions."""
    return bool(data and not (data.x[data.split.training[:500], column] % 1 > 0).any())


def caution_about(example: Array, data: Dataset | None, preparation: Preparation) -> str:
    """In words, about the first column that is far out. It is empty if none is, or if it has never had data."""
    for column, value in enumerate(() if preparation.awaits_data else example[:_MOST_COLUMNS].tolist()):
        low, high = usual_range(preparation, data, column)
        if max(low - value, value - high) > _FAR * (high - low):
            usual = " to ".join(preparation.words(column, end) for end in (low, high))
            return (
                f'"{preparation.column_names[column]}" is far outside its usual {usual}, so do not trust this answer.'
            )
    return ""
