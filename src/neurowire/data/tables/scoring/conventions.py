"""Whether a new file writes its dates and its decimals as the training file did.

It is read as the training file was, unless the whole of it plainly follows the other convention. A row or two cannot
change how the others are read.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from neurowire.arrays import Array

Way = TypeVar("Way")
_FEWEST_ROWS = 3  # that it takes to show a way
_MOST_UNSURE = 4  # rows that could be read either way, for each that shows one


@dataclass(frozen=True, eq=False)
class Evidence(Generic[Way]):
    """What some cells show, each on its own. Each array has a place for each row."""

    only: Mapping[Way, Array]  # for each way, the rows that can be read in no other
    either: Array  # the rows that mean one thing in one way, and another in the other

    @classmethod
    def pooled(cls, columns: Iterable["Evidence[Way]"]) -> "Evidence[Way]":
        columns = list(columns)
        only = {way: np.logical_or.reduce([one.only[way] for one in columns]) for way in columns[0].only}
        shows_a_way = np.logical_or.reduce(list(only.values()))
        return cls(only, np.logical_or.reduce([one.either for one in columns]) & ~shows_a_way)

    def rows_for(self, way: Way) -> int:
        return int(np.count_nonzero(self.only[way]))

    @property
    def rows(self) -> int:
        return sum(map(self.rows_for, self.only))

    @property
    def plain_way(self) -> Way | None:
        """The way that nearly all of them follow, if enough show it to speak for those that do not."""
        way = max(self.only, key=self.rows_for)
        count = self.rows_for(way)
        unsure = int(np.count_nonzero(self.either))
        is_unopposed = count > self.rows * 0.75 and self.has_only_slips_from(way)
        is_enough = not unsure or (count >= _FEWEST_ROWS and unsure <= _MOST_UNSURE * count)
        return way if is_unopposed and is_enough else None

    def has_only_slips_from(self, way: Way) -> bool:
        """A row or two, or one in fifty. More suggest two sources, and then an unsure row could be from either."""
        return self.rows - self.rows_for(way) <= max(1 if self.rows < 12 else 2, self.rows / 50)


def settled(own: Evidence[Way], whole: Evidence[Way], trained: Way | None, hint: Way | None) -> Way | None:
    """How to read a column, or None if that is in doubt.

    `whole` is what all such columns show together. `trained` is None if the training file never showed its way. A
    `hint` is what the file's form suggests, such as a decimal comma between semicolons.
    """
    if own.plain_way is not None and own.rows >= _FEWEST_ROWS:
        return own.plain_way
    if whole.plain_way is not None:
        return whole.plain_way
    if trained is None:
        return hint if hint is not None and whole.rows == whole.rows_for(hint) else None
    is_questioned = hint not in (None, trained) and not whole.rows_for(trained)
    if not own.either.any() or (whole.has_only_slips_from(trained) and not is_questioned):
        return trained
    return None
