"""Which explanations suit each kind of data."""

from dataclasses import dataclass
from typing import Literal

from neurowire.data.kinded import look_up
from neurowire.data.kinds import NumericPictures, Pictures, RunningText, Sequences, TableRows, TextRows, Vectors
from neurowire.data.preparation import Preparation


@dataclass(frozen=True)
class Explanations:
    why: Literal["each column", "whole channels", "heat map", "nothing"]
    has_a_map: bool = False  # of the answer, across two columns
    marks_words: bool = False  # in the example's texts
    has_steps: bool = False  # through which an answer and a recurrent block's state can be followed


_ROWS = Explanations("each column", has_a_map=True)
_PICTURES = Explanations("heat map")
BY_DATA: dict[type, Explanations] = {
    TableRows: _ROWS,
    TextRows: Explanations("each column", marks_words=True),
    Vectors: _ROWS,
    Sequences: Explanations("whole channels", has_steps=True),
    RunningText: Explanations("nothing"),
    Pictures: _PICTURES,
    NumericPictures: _PICTURES,
}


def explanations_of(preparation: Preparation) -> Explanations:
    return look_up(BY_DATA, preparation)
