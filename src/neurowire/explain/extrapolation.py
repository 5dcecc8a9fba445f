"""Whether an example of the user's own lies far from all that the network has learned from."""

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.explain.decision_maps import column_range

_FAR = 0.5  # beyond either end of a column's range, as a share of that range
_MOST_COLUMNS = 64  # that are checked, since this runs while a slider is dragged


def caution_about(example: Array, data: Dataset, preparation: Preparation) -> str:
    """In words, about the first column that is far out. It is empty if none is, and for a sequence."""
    if example.ndim > 1:
        return ""
    columns = min(_MOST_COLUMNS, len(preparation.column_names))  # any texts are packed after them
    for column, value in enumerate(example[:columns].tolist()):
        if preparation.column_kind(column) not in ("number", "date"):
            continue
        low, high = column_range(data, column)
        if max(low - value, value - high) > _FAR * (high - low):
            usual = " to ".join(preparation.words(column, end) for end in (low, high))
            return (
                f'"{preparation.column_names[column]}" is far outside its usual {usual}, so do not trust this answer.'
            )
    return ""
