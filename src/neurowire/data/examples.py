"""Examples to score, from whatever they came in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from neurowire.arrays import Array
from neurowire.data.series.history import Origins, SeriesTimeline


@dataclass(frozen=True, eq=False)
class Examples:
    x: Array
    usable: Array  # for each: whether it can be scored
    notes: dict[int, list[str]]  # of those that are unusual, or cannot be
    carried: Mapping[str, Sequence[Any]]  # columns that go beside the predictions
    answers: Mapping[str, Array] = field(default_factory=dict)
    answered: Array | None = None  # for each, if not all are
    remarks: Sequence[str] = ()  # about the file as a whole
    homes: Array | None = None  # for each of the carried rows, its example, if they are not one for one
    points_are_decimal: bool = True  # if not, 2.851 among the carried cells may mean 2,851
    groups: Array | None = None  # with answers: for each, a number that it shares with its subject's others, or copies
    times: Array | None = None  # with answers: for each, if they follow each other in time
    timeline: SeriesTimeline | None = None  # if they are the steps of series

    @property
    def origins(self) -> Origins | None:
        """If they are the steps of series: what the usable ones are forecast from."""
        return self.timeline.only(self.usable).origins_in_a_file() if self.timeline else None
