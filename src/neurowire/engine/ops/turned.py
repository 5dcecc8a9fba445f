"""Predicting for a single picture or sequence, with its channels innermost.

The processor's vectors usually run along the batch. One example leaves them only a picture's lines, which are short. So
its values are *turned*: laid out (height, width, channels), for the vectors to run along the channels. Each number is
made from the same terms in the same order, so turning changes no digit.
"""

import copy
import dataclasses
import functools
import math
from collections.abc import Mapping, Sequence

from numpy.lib.stride_tricks import as_strided

from neurowire.engine.kernels import moving, normalising, products
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.kernels.lanes import LANES
from neurowire.engine.ops.activation import Activate
from neurowire.engine.ops.arranging import Crop, Place, by_channel
from neurowire.engine.ops.convolution import Convolution, DepthwiseConvolution
from neurowire.engine.ops.elementwise import Sum
from neurowire.engine.ops.normalisation import ScaleAndShift
from neurowire.engine.ops.pooling import MaxPool, Upsample
from neurowire.engine.ops.sources import Source
from neurowire.engine.ops.weighted_sum import multiply, start_from_bias
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value, in_order
from neurowire.engine.weights import Weight

PLACES = 240  # of a convolution at a time, so that their sums stay in cache. It is whole tiles on any processor
# For each number, in multiplications that take as long:
_POOLING = 4 * LANES  # one at a time, as it is if it is not turned
_TURNING = 10


class Turned(Value):
    """The numbers of a `plain` value. To the rest of the engine it has one channel, and one more axis of places."""

    def __init__(self, plain: Value, inputs: Sequence[Value]) -> None:
        super().__init__((*plain.shape, 1), inputs)
        self.plain = plain

    def forward(self, piece: Piece) -> None:
        piece.run(moving.transpose(_by_place(piece[self]), by_channel(piece[self.inputs[0]])))


class TurnedBack(Value):
    def __init__(self, x: Value) -> None:
        super().__init__(x.shape[:-1], [x])

    def forward(self, piece: Piece) -> None:
        piece.run(moving.transpose(by_channel(piece[self]), _by_place(piece[self.inputs[0]])))


class TurnedConvolution(Turned):
    """forward:   y = patches.T @ w + b"""

    plain: Convolution

    def forward(self, piece: Piece) -> None:
        y = Grid.of(_by_place(piece[self]))
        bias = piece.context.weights[self.plain.bias]
        patches = [self._patches(piece[x]) for x in self.inputs]
        for first in range(0, len(y.rows), PLACES):
            some = slice(first, first + PLACES)
            start_from_bias(piece, y.only(some), bias)
            for x, (_, w) in zip(patches, self.plain.terms, strict=True):
                multiply(piece, y.only(some), x.only(some), piece.weight(w), add=True)

    def _patches(self, x: Floats) -> Grid:
        """A row for each place, which holds what the window covers there."""
        window = self.plain.window
        _, *sides, channel, example = x.strides
        shape = (*window.places, *window.size, x.shape[-2], 1)
        strides = [side * window.stride for side in sides] + [side * window.dilation for side in sides]
        return Grid.of(x, as_strided(x, shape, (*strides, channel, example)), row_axes=len(sides))


class TurnedScaleAndShift(Turned):
    plain: ScaleAndShift

    def forward(self, piece: Piece) -> None:
        y = _by_place(piece[self])
        x = _by_place(piece[self.inputs[0]])
        piece.run(normalising.rescale_turned(y, x, self.plain.form(piece), self.plain.floor))


class ChannelsAsExamples(Turned):
    """An operation that treats all channels alike cannot tell a turned value from a batch with one channel."""

    def forward(self, piece: Piece) -> None:
        as_a_batch = Piece(dataclasses.replace(piece.context, instead={}), 0)
        as_a_batch.phases = piece.phases
        for plain, value in zip((self.plain, *self.plain.inputs), (self, *self.inputs), strict=True):
            as_a_batch[plain] = piece[value][..., 0]
        self.plain.forward(as_a_batch)


def turned(wanted: Sequence[Value], instead: Mapping[Value, Value]) -> dict[Value, Value]:
    """`instead`, with each convolution turned if that is faster, and then all that can follow it as it is."""
    values = in_order(wanted, instead=instead)
    pooled = {instead.get(value.x, value.x) for value in values if isinstance(value, MaxPool)}
    twins: dict[Value, Value] = {}

    @functools.cache
    def twin_of(x: Value) -> Value:
        if x in twins:
            return twins[x]
        if isinstance(x, Source):  # the data is that way round already
            source = copy.copy(x)
            source.shape = (*x.shape, 1)
            return source
        if _is_padding(x):  # what it pads is smaller, and may be a source
            return ChannelsAsExamples(x, [twin_of(instead.get(x.inputs[0], x.inputs[0]))])
        return Turned(x, [x])

    for value in values:
        inputs = [instead.get(x, x) for x in value.inputs]
        follows = any(x in twins for x in inputs)
        if isinstance(value, Convolution) and _is_faster_turned(value, follows, value in pooled):
            twins[value] = TurnedConvolution(value, [twin_of(x) for x in inputs])
        elif follows and isinstance(value, ScaleAndShift):
            twins[value] = TurnedScaleAndShift(value, [twin_of(inputs[0])])
        elif follows and _treats_channels_alike(value):
            twins[value] = ChannelsAsExamples(value, [twin_of(x) for x in inputs])
    back: dict[Value, Value] = {value: TurnedBack(twin) for value, twin in twins.items()}
    return {value: back.get(stand_in, stand_in) for value, stand_in in instead.items()} | back


def _is_faster_turned(convolution: Convolution, follows_a_turned_one: bool, is_pooled: bool) -> bool:
    """By the time that one number of its result would take each way, counted in multiplications."""
    window = convolution.window
    places = math.prod(window.places)
    if places == 1:  # it is a dense layer, whose vectors run along the neurons anyway
        return False
    width = window.places[-1]
    if window.stride > 1:
        waste = products.waste(1)
    elif width < places and width < 2 * LANES:  # in one run, with the places that hang over the edge
        waste = products.waste(places) * (width + convolution.reach) / width
    else:
        waste = products.waste(width)
    terms = convolution.work / convolution.size
    usual = terms * waste + (_POOLING if is_pooled else 0)
    turning = -_TURNING if follows_a_turned_one else _TURNING
    return terms * products.waste(convolution.shape[-1]) + turning < usual


def _is_padding(value: Value) -> bool:
    return isinstance(value, Place) and len(value.parts) == 1 and value.inputs[0].shape[-1] == value.shape[-1]


def _treats_channels_alike(value: Value) -> bool:
    if isinstance(value, Activate):
        return not value.activation.endswith("softmax")
    if isinstance(value, DepthwiseConvolution):
        return not isinstance(value.w, Weight)
    return isinstance(value, Sum | MaxPool | Upsample | Crop) or _is_padding(value)


def _by_place(array: Floats) -> Floats:
    """A row for each place, and a column for each channel."""
    return array.reshape(-1, array.shape[-2])
