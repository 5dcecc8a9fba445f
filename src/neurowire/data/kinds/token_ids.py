"""Sequences of whole numbers, each of which names a token and is not a quantity."""

from typing import Any, Self

import numpy as np
from pydantic import Field

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset, checked_inputs
from neurowire.data.kinds.arrays import Sequences
from neurowire.data.scaling import Scaling
from neurowire.data.targets import Target
from neurowire.errors import DataError
from neurowire.wording import counted

MOST_TOKENS = 2**20  # the engine holds ids as float32, which is exact well past this


class TokenIds(Sequences):
    """An example is (steps, 1). It is not scaled, since an Embedding looks each id up."""

    kind: str = "token ids"
    vocabulary: int = Field(ge=1, le=MOST_TOKENS)  # the ids run from 0 to one less than this

    values_are = "ids"

    @classmethod
    def fit(cls, data: Dataset, targets: tuple[Target, ...]) -> Self:
        return cls(
            rows=len(data.split.training),
            shape=data.x.shape[1:],
            targets=targets,
            scaling=Scaling.as_is(1),
            ragged=bool(np.isnan(data.x[:, -1]).any()),
            vocabulary=int(np.nanmax(data.x)) + 1,
        )

    @property
    def token_count(self) -> int:
        return self.vocabulary

    def describe_example(self) -> str:
        return counted(self.shape[0], "id")

    def checked(self, x: Any) -> Array:
        return checked_ids(x)

    def stretched(self, x: Array) -> Self:
        """Shorter sequences are padded, so that they need no other table of positions."""
        if x.shape[2:] == (1,) and x.shape[1] < self.shape[0] and not self.ragged:
            return self.model_copy(update={"ragged": True})
        return super().stretched(x)

    def made_up(self, count: int, random: np.random.Generator) -> Array:
        return random.integers(self.vocabulary, size=(count, *self.shape)).astype(float)

    def are_unusual(self, x: Array) -> Array:
        return np.asarray((self.stretched(x).encode(x) >= self.vocabulary).any(axis=(1, 2)))


def checked_ids(x: Any) -> Array:
    """As (rows, steps, 1). Rows of unequal length are filled out with NaN."""
    if isinstance(x, list | tuple) or getattr(x, "dtype", None) == np.object_:
        x = [[[one] for one in row] if _is_flat(row) else row for row in x]
    ids = checked_inputs(x)
    if ids.shape[2:] not in ((), (1,)):
        raise DataError(f"An Embedding takes one id at each step, as (rows, steps), and x has the shape {ids.shape}.")
    are_ids = np.isnan(ids) | ((ids >= 0) & (ids < MOST_TOKENS) & (ids == np.floor(ids)))
    if not are_ids.all():
        raise DataError(
            f"An Embedding takes ids, which are whole numbers from 0 to {MOST_TOKENS - 1:,}, "
            f"and x holds {ids[~are_ids][0]:g}."
        )
    ids = ids.reshape(len(ids), -1, 1)
    if (is_empty := np.isnan(ids).all(axis=(1, 2))).any():
        raise DataError(f"x[{is_empty.argmax()}] has no ids. Every row needs at least one.")
    return ids


def _is_flat(row: Any) -> bool:
    return isinstance(row, list | tuple | np.ndarray) and np.ndim(row[:1]) == 1
