"""Predicting from a plain array as the user has it. The tape scales the numbers, on every core, as it reads them.

For a single example there is so little arithmetic to do that every call into NumPy counts.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data.kinded import look_up
from neurowire.data.kinds import Pictures, ScaledArrays, TokenIds
from neurowire.data.preparation import EXAMPLES, Preparation
from neurowire.engine.ops.sources import ScaledSource, Source
from neurowire.engine.recording import Recording
from neurowire.engine.tape import Tape
from neurowire.engine.values import Value, in_order
from neurowire.model.forward import Forward
from neurowire.model.member import Member
from neurowire.network.builder import Answer


def _scaled(preparation: ScaledArrays) -> Source | None:
    scaling = preparation.scaling
    if scaling.softens or scaling.powers:
        return None
    return ScaledSource(EXAMPLES, preparation.shape, scaling.centre, scaling.scale)


# For each kind of data: a source that encodes its examples, if there is no more to that than scaling them.
SOURCES: dict[type, Callable[[Any], Source | None]] = {
    Preparation: lambda preparation: None,
    Pictures: lambda preparation: Source(EXAMPLES, preparation.shape),
    TokenIds: lambda preparation: None,
    ScaledArrays: _scaled,
}


class Shortcut:
    def __init__(self, source: Source, answers: Sequence[Answer], member: Member) -> None:
        self._answers = answers
        self._weights = member.weights
        self._wanted = [answer.value for answer in answers]
        usual = (value for value in in_order(self._wanted) if isinstance(value, Source))
        self._instead: dict[Value, Value] = dict.fromkeys(usual, source)
        self._forwards: dict[np.dtype[Any], Forward]  # for each type of number that it takes
        if isinstance(source, ScaledSource):
            self._forwards = {np.dtype(kind): Forward(self._wanted, self._weights, self._instead) for kind in "df"}
            self._wild = source.wild
        else:
            self._forwards = {np.dtype(np.uint8): member.answers}
            self._wild = np.zeros(1, np.int64)
        shape = source.shape
        self._example = np.zeros((1, *shape), np.result_type(*self._forwards))  # which the tape for one example reads
        shapes = [shape, shape[:2]] if shape[2:] == (1,) else [shape]  # a grey picture may lack its channel
        self._views = {given: self._example.reshape(1, *given) for given in shapes}

    @classmethod
    def of(cls, preparation: Preparation, answers: Sequence[Answer], member: Member) -> "Shortcut | None":
        if preparation.has_lengths or preparation.channels_first or not preparation.has_answers:
            return None
        source = look_up(SOURCES, preparation)(preparation)
        return cls(source, answers, member) if source else None

    def __call__(self, x: Array) -> list[Array] | None:
        """Each Output's decoded answers, or None if the examples need the checks and conversions of the usual way."""
        example = self._views.get(x.shape[1:])
        if example is None or x.dtype not in self._forwards or not len(x):
            return None
        if len(x) == 1:
            example[...] = x
            take_a_step, reports = self._for_one_example
            take_a_step()
            results: Iterable[Array] = map(np.ndarray.copy, reports)
        else:
            examples = np.require(x, requirements=["C", "ALIGNED"]).reshape(len(x), *self._example.shape[1:])
            results = self._forwards[x.dtype]({EXAMPLES: examples})
        if self._wild.item():
            self._wild[0] = 0
            return None
        return list(map(Answer.decode, self._answers, results))

    @cached_property
    def _for_one_example(self) -> tuple[Callable[[], None], list[Array]]:
        data = {EXAMPLES: self._example}
        recording = Recording(self._wanted, self._weights, data, 1, instead=self._instead, stand_by=True)
        assert isinstance(recording.tape, Tape)
        return recording.tape.one_step_at_a_time(), [report[0] for report in recording.reports]
