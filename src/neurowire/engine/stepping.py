"""Reading a sequence of ids a few steps at a time, with a cache of keys and values.

Causal attention never looks ahead, so a new step changes nothing that was computed for the earlier ones. Only their
keys and values are needed again. So each value that has steps gets a stand-in for the new steps alone, and attention's
stand-in keeps those keys and values.
"""

import copy
import dataclasses
import functools
import itertools
from collections.abc import Sequence

import numpy as np

from neurowire.engine.kernels import attention, moving
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.ops.activation import Activate
from neurowire.engine.ops.arranging import Reshaped, by_channel
from neurowire.engine.ops.attention import Attention
from neurowire.engine.ops.convolution import Convolution
from neurowire.engine.ops.elementwise import ChannelMask, InvertedDropout, Sum
from neurowire.engine.ops.embedding import AddPositions, LookUp
from neurowire.engine.ops.masking import sequence_ending_in
from neurowire.engine.ops.normalisation import LayerNorm, ScaleAndShift
from neurowire.engine.ops.sources import Source
from neurowire.engine.piece import Piece
from neurowire.engine.recording import Recording
from neurowire.engine.values import Value, in_order
from neurowire.engine.weights import FlatWeights, zeros

_IDS = "ids"
_POSITIONS = "positions"
_RUN = 64  # steps of a prompt that are read together, so that each weight is fetched once for them all
_SHORTEST_RUN = 8  # fewer are quicker to read one by one
_EACH_STEP_ALONE = Activate, ChannelMask, InvertedDropout, LayerNorm, LookUp, ScaleAndShift, Sum


Caches = dict[Attention, Floats]  # for each: its keys and its values, as (2, heads, steps, a head's channels)


class CachedAttention(Value):
    """Causal `Attention` for the steps at some `positions`. The steps before those must have been run already."""

    def __init__(self, whole: Attention, positions: Value, cache: Floats) -> None:
        super().__init__((positions.size, whole.shape[1]), [whole.q, whole.k, whole.v, positions])
        self._scale = whole.scale
        self._keys, self._values = cache

    def forward(self, piece: Piece) -> None:
        heads, steps, size = self._keys.shape
        *sources, positions = self.inputs
        y, q, k, v = piece.zeros((4, positions.size, heads, size))
        for by_step, source in zip((q, k, v), sources, strict=True):
            piece.run(moving.transpose(by_step.reshape(self.shape), by_channel(piece[source])))
        shares = piece.zeros((heads, steps))
        at = piece[positions].ravel()
        piece.run(attention.attend_to_the_past(y, q, k, v, self._keys, self._values, shares, at, self._scale))
        piece.run(moving.transpose(by_channel(piece[self]), y.reshape(self.shape)))


class StepReader:
    """A tape that reads so many steps. With `only_caches`, it stops at the last attention, and gives no answer."""

    def __init__(self, answer: Value, weights: FlatWeights, instead: dict[Value, Value], only_caches: bool) -> None:
        values = in_order([answer], instead=instead)
        self.steps = next(value.size for value in values if isinstance(value, Source))
        self._data = {name: np.zeros((1, self.steps), np.float32) for name in (_IDS, _POSITIONS)}
        wanted = [value for value in values if isinstance(value, CachedAttention)] if only_caches else [answer]
        self._recording = Recording(wanted, weights, self._data, 1, instead=instead)

    def __call__(self, ids: Sequence[int], start: int) -> Floats:
        """Any steps that the ids do not fill leave rubbish in the caches, which is replaced before it is needed."""
        self._data[_IDS][0, : len(ids)] = ids
        self._data[_POSITIONS][0] = start + np.arange(self.steps)
        return np.array(self._recording.run(np.zeros(1, int))[0][0])


class StepByStep:
    """Computes what `answer` would be after the last of some ids. Ids that it has read are not read again."""

    def __init__(self, answer: Value, examples: Source, weights: FlatWeights) -> None:
        """Only for an answer that it `suits`."""
        caches = _empty_caches(answer)

        def reader(steps: int, only_caches: bool) -> StepReader:
            instead = _stand_ins(answer, examples, steps, caches)
            assert instead
            return StepReader(answer, weights, instead, only_caches)

        self._reader = functools.cache(reader)
        self._has_attention = bool(caches)
        self._read: list[int] = []
        self._answer: Floats | None = None  # after the last of those, if it has been computed

    @staticmethod
    def suits(answer: Value, examples: Source) -> bool:
        """Whether causal attention is all that mixes the steps."""
        return _stand_ins(answer, examples, 1, _empty_caches(answer)) is not None

    def forget(self) -> None:
        """The weights have changed."""
        self._read = []

    def catch_up(self, ids: Sequence[int]) -> bool:
        """Reads a few more of the ids before the last. Gives whether that was all of them."""
        if self._answer is not None and self._read == list(ids):
            return True
        self._answer = None
        earlier = list(ids[:-1])
        shared = zip(self._read, earlier, strict=False)
        start = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], shared))
        end = len(earlier)
        if self._has_attention and start < end:
            reader = self._reader(_RUN if end - start >= _SHORTEST_RUN else 1, True)
            end = min(end, start + reader.steps)
            reader(earlier[start:end], start)
        self._read = earlier[:end]
        return end == len(earlier)

    def __call__(self, ids: Sequence[int]) -> Floats:
        while not self.catch_up(ids):
            pass
        if self._answer is None:
            self._answer = self._reader(1, False)(ids[-1:], len(ids) - 1)
            self._read = list(ids)
        return self._answer


def _empty_caches(answer: Value) -> Caches:
    attentions = (value for value in in_order([answer]) if isinstance(value, Attention))
    return {whole: zeros((2, whole.heads, whole.count, whole.head_size)) for whole in attentions}


def _stand_ins(answer: Value, examples: Source, steps: int, caches: Caches) -> dict[Value, Value] | None:
    """For so many new steps. The answer itself can be computed only for one."""
    positions = Source(_POSITIONS, (steps, 1))
    instead: dict[Value, Value] = {examples: Source(_IDS, (steps, 1))}
    for value in in_order([answer]):
        if sequence := sequence_ending_in(value):
            instead[value] = Reshaped(sequence, value.shape)
    for value in in_order([answer], instead=instead):
        if value in instead.values():
            continue
        if len(value.shape) == 1:
            if any(len(x.shape) > 1 for x in value.inputs):
                return None
        elif stand_in := _at_new_steps(value, positions, caches):
            instead[value] = stand_in
        else:
            return None
    reads = {value.name for value in in_order([answer], instead=instead) if isinstance(value, Source)}
    return instead if reads <= {_IDS, _POSITIONS} else None


def _at_new_steps(value: Value, positions: Value, caches: Caches) -> Value | None:
    if isinstance(value, Attention):
        return CachedAttention(value, positions, caches[value]) if value.causal else None
    if isinstance(value, AddPositions):
        return Sum(LookUp(positions, value.table), value.x)
    if type(value) is Convolution and value.window.size == (1,) and value.window.stride == 1:
        return Convolution(value.terms, value.bias, dataclasses.replace(value.window, places=(positions.size,)))
    if type(value) not in _EACH_STEP_ALONE:
        return None
    shorter = copy.copy(value)
    shorter.shape = (positions.size, value.shape[-1])
    shorter.size = positions.size * value.shape[-1]
    return shorter
