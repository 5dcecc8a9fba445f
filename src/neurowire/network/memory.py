"""Whether a network fits in this computer's memory."""

from collections.abc import Iterable

import psutil

from neurowire.engine.cuts import MOST_PIECES
from neurowire.engine.values import Value

BUDGET = psutil.virtual_memory().total // 2  # bytes
# Each weight has Adam's two memories, and all three are kept as they were before an edit and at two checkpoints.
_COPIES_OF_WEIGHTS = 12
# A value has its blame and a rule's notes beside it, in a full batch's tape and again in the last batch's.
_COPIES_OF_VALUES = 6


def bytes_to_train(values: Iterable[Value], batch: int) -> int:
    numbers = 0
    for value in values:
        shares = 2 * MOST_PIECES if len(value.shape) > 1 else 0  # a convolution's gradient is made in every piece
        numbers += sum(weight.size * (_COPIES_OF_WEIGHTS + shares if weight.learns else 6) for weight in value.weights)
        numbers += value.size * batch * (_COPIES_OF_VALUES if value.learns else 2)
        numbers += value.saved_size * batch * 2
    return 4 * numbers


def gigabytes(count: int) -> str:
    return f"{count / 2**30:,.1f} GB"
