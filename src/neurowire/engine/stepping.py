"""Reading a sequence of ids one step at a time, with a cache of keys and values.

Causal attention never looks ahead, so a new step changes nothing that was computed for the earlier ones. Only their
keys and values are needed again. So each value that has steps gets a stand-in with a single step, and attention's
stand-in keeps those keys and values.
"""

import copy
import dataclasses
from collections.abc import Sequence

import numpy as np

from neurowire.engine.kernels import attention
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.ops.activation import Activate
from neurowire.engine.ops.arranging import Reshaped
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
_EACH_STEP_ALONE = Activate, ChannelMask, InvertedDropout, LayerNorm, LookUp, ScaleAndShift, Sum


class AttentionAtOneStep(Value):
    """The column of causal `Attention` for the step at `position`. The earlier steps must have been run before it."""

    def __init__(self, whole: Attention, position: Value, weights: FlatWeights) -> None:
        super().__init__((1, whole.shape[1]), [whole.q, whole.k, whole.v, position])
        self._scale = whole.scale
        self._keys, self._values = zeros((2, whole.heads, whole.count, whole.head_size), weights.vector.dtype)

    def forward(self, piece: Piece) -> None:
        heads, steps, _ = self._keys.shape
        *sources, position = self.inputs
        y, q, k, v = (piece[value].reshape(heads, -1) for value in (self, *sources))
        shares = piece.zeros((steps,))
        at = piece[position].ravel()
        piece.run(attention.attend_to_the_past(y, q, k, v, self._keys, self._values, shares, at, self._scale))


class StepByStep:
    """Computes what `answer` would be after the last of some ids. Ids that it has read are not read again."""

    def __init__(self, answer: Value, weights: FlatWeights, steps: int, instead: dict[Value, Value]) -> None:
        self._data = {_IDS: np.zeros((steps, 1), np.float32), _POSITIONS: np.arange(steps, dtype=np.float32)[:, None]}
        self._read: list[int] = []
        self._answer: Floats | None = None  # after the last of those, if it has been computed
        self._answering = Recording([answer], weights, self._data, 1, instead=instead)
        # The steps before the last need only fill the caches, which spares them the Output's many neurons.
        caching = [value for value in in_order([answer], instead=instead) if isinstance(value, AttentionAtOneStep)]
        self._reading = Recording(caching, weights, self._data, 1, steps, instead=instead) if caching else None

    @classmethod
    def of(cls, answer: Value, examples: Source, weights: FlatWeights) -> "StepByStep | None":
        """None unless causal attention is all that mixes the steps."""
        instead = _stand_ins(answer, examples, weights)
        return None if instead is None else cls(answer, weights, examples.shape[0], instead)

    def forget(self) -> None:
        """The weights have changed."""
        self._read = []

    def catch_up(self, ids: Sequence[int], most: int) -> bool:
        """Reads at most so many more of the ids before the last. Gives whether that was all of them."""
        if self._answer is not None and self._read == list(ids):
            return True
        self._answer = None
        same = next((place for place, old in enumerate(self._read[: len(ids) - 1]) if old != ids[place]), None)
        start = min(len(self._read), len(ids) - 1) if same is None else same
        end = min(len(ids) - 1, start + most)
        self._data[_IDS][: len(ids), 0] = ids
        if self._reading and start < end:
            self._reading.run(np.arange(start, end))
        self._read = list(ids[:end])
        return end == len(ids) - 1

    def __call__(self, ids: Sequence[int]) -> Floats:
        if self._answer is None or self._read != list(ids):
            self.catch_up(ids, len(ids))
            (answer,) = self._answering.run(np.array([len(ids) - 1]))
            self._read = list(ids)
            self._answer = np.array(answer[0])
        return self._answer


def _stand_ins(answer: Value, examples: Source, weights: FlatWeights) -> dict[Value, Value] | None:
    position = Source(_POSITIONS, (1, 1))
    instead: dict[Value, Value] = {examples: Source(_IDS, (1, 1))}
    for value in in_order([answer]):
        if sequence := sequence_ending_in(value):
            instead[value] = Reshaped(sequence, value.shape)
    for value in in_order([answer], instead=instead):
        if value in instead.values():
            continue
        if len(value.shape) == 1:
            if any(len(x.shape) > 1 for x in value.inputs):
                return None
        elif stand_in := _at_one_step(value, position, weights):
            instead[value] = stand_in
        else:
            return None
    reads = {value.name for value in in_order([answer], instead=instead) if isinstance(value, Source)}
    return instead if reads <= {_IDS, _POSITIONS} else None


def _at_one_step(value: Value, position: Value, weights: FlatWeights) -> Value | None:
    if isinstance(value, Attention):
        return AttentionAtOneStep(value, position, weights) if value.causal else None
    if isinstance(value, AddPositions):
        return Sum(LookUp(position, value.table), value.x)
    if type(value) is Convolution and value.window.size == (1,) and value.window.stride == 1:
        return Convolution(value.terms, value.bias, dataclasses.replace(value.window, places=(1,)))
    if type(value) not in _EACH_STEP_ALONE:
        return None
    one = copy.copy(value)
    one.shape = (1, value.shape[-1])
    one.size = value.shape[-1]
    return one
