"""Which of the live pictures each kind of data has."""

from dataclasses import dataclass
from typing import Literal

from neurowire.data.kinded import look_up
from neurowire.data.kinds import NumericPictures, Pictures, Sequences, TableRows, Vectors
from neurowire.data.preparation import Preparation


@dataclass(frozen=True)
class LivePictures:
    explanation: Literal["each column", "whole channels", "heat map"]
    has_a_map: bool = False  # of the answer, across two columns
    has_steps: bool = False  # through which an answer and a recurrent block's state can be followed


_ROWS = LivePictures("each column", has_a_map=True)
_PICTURES = LivePictures("heat map")
BY_DATA: dict[type, LivePictures] = {
    TableRows: _ROWS,
    Vectors: _ROWS,
    Sequences: LivePictures("whole channels", has_steps=True),
    Pictures: _PICTURES,
    NumericPictures: _PICTURES,
}


def live_pictures(preparation: Preparation) -> LivePictures:
    return look_up(BY_DATA, preparation)
