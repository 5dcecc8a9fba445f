"""Inside a convolution: each kernel, and the arithmetic at any one place."""

from typing import cast

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.convolution import Convolution
from neurowire.engine.ops.elementwise import AddBias
from neurowire.explain import weight_matrix
from neurowire.explain.inside.block import BlockNumbers, HandWeight, Occasion, Patch, Position, SumLine, weights_of
from neurowire.explain.inside.curves import gives
from neurowire.network.layers import Conv2D, Conv2DTranspose
from neurowire.wording import counted

CLEAR_LIKENESS = 0.6  # the cosine between a kernel and a pattern, from which the kernel is said to like it


class ConvolutionNumbers(BlockNumbers):
    def read_more(self, occasion: Occasion) -> None:
        probe = occasion.probe
        self.layer = cast(Conv2D, self.node.layer)
        (sums,) = probe.read(occasion.example, probe.last(Convolution))
        self.sums = sums[: len(self.output.values)]
        self.margins = self.layer.margins(self.inputs[0].places)
        self.mixes: Array | None = None
        self.read_weights(occasion)

    def read_weights(self, occasion: Occasion) -> None:
        probe = occasion.probe
        blocks = weight_matrix.blocks(probe.model, probe.node)
        # (*window, channels, filters)
        self.kernels = np.concatenate([probe.model[block.owner] for block in blocks], axis=-2)
        self.biases = weights_of(probe, None)
        self._bias_owner: tuple[int, str | None] = probe.node, None
        self._blocks = [(block, channel) for block in blocks for channel in range(block.shape[-2])]

    def kernel(self, source: int, filter_: int) -> Array:
        """The weights that one filter has for one of the channels that come in."""
        return self.kernels[..., source, filter_]

    def whole_kernel(self, filter_: int) -> Array:
        """(*window, channels): how much each number of a patch counts in the filter's sum."""
        return self.kernels[..., filter_]

    def weight(self, cell: Position, source: int, filter_: int) -> HandWeight:
        block, channel = self._blocks[source]
        place = int(np.ravel_multi_index((*cell, channel, filter_), block.shape))
        return HandWeight(block.owner, place, float(self.kernel(source, filter_)[cell]))

    def bias(self, filter_: int) -> HandWeight:
        return HandWeight(self._bias_owner, filter_, float(self.biases[filter_]))

    def patch(self, place: Position, channel: int) -> Patch:
        """The same in every channel that comes in."""
        layer = self.layer
        start = tuple(at * layer.strides - margin // 2 for at, margin in zip(place, self.margins, strict=True))
        return Patch(0, start, (layer.kernel_size,) * len(place), layer.dilation_rate)

    def shares(self, place: Position, filter_: int) -> Array:
        """What each channel that comes in adds to the sum."""
        products = self.patch(place, filter_).within(self.inputs[0].values) * self.whole_kernel(filter_)
        return np.asarray(products.reshape(-1, products.shape[-1]).sum(axis=0))

    def strongest(self, channel: int) -> tuple[Position, int]:
        """By the sums, which still differ where the activation gives 0."""
        sums = np.nan_to_num(self.sums[..., channel])
        return tuple(map(int, np.unravel_index(sums.argmax(), sums.shape))), channel

    def working(self, place: Position, channel: int) -> list[SumLine]:
        return [
            SumLine("", "sum", float(self.shares(place, channel).sum())),
            SumLine("+", "bias", float(self.biases[channel])),
            SumLine("=", "", float(self.sums[(*place, channel)])),
            SumLine("", gives(self.layer.activation), self.result(place, channel)),
        ]


class SeparableNumbers(ConvolutionNumbers):
    """Each channel has one kernel, whatever the filter. A filter then mixes the channels with a weight for each."""

    def read_weights(self, occasion: Occasion) -> None:
        probe = occasion.probe
        self.kernels = weights_of(probe, "depthwise_kernel")
        self.mixes = weights_of(probe, "pointwise_kernel")[0, 0]  # (channels, filters)
        self.biases = weights_of(probe, "bias")
        self._bias_owner = probe.node, "bias"
        block = probe.model.lowered.owned[probe.node, "depthwise_kernel"]
        self._blocks = [(block, channel) for channel in range(block.shape[-2])]

    def kernel(self, source: int, filter_: int) -> Array:
        return super().kernel(source, 0)

    def whole_kernel(self, filter_: int) -> Array:
        assert self.mixes is not None
        return np.asarray(self.kernels[..., 0] * self.mixes[:, filter_])

    def weight(self, cell: Position, source: int, filter_: int) -> HandWeight:
        return super().weight(cell, source, 0)


class TransposedNumbers(BlockNumbers):
    """Each place that comes in stamps the kernel on the result, as strongly as its value says."""

    def read_more(self, occasion: Occasion) -> None:
        probe = occasion.probe
        self._layer = cast(Conv2DTranspose, self.node.layer)
        (self._sums,) = probe.read(occasion.example, probe.last(AddBias))
        self._kernels = weights_of(probe, "kernel")  # (*window, filters, channels)
        self._biases = weights_of(probe, "bias")

    def _stamps(self, place: Position) -> list[tuple[Position, Position]]:
        """Those that reach a place: where each comes from, and the cell of the kernel that lands here."""
        layer = self._layer
        corner = layer.corner if layer.is_trimmed else (0, 0)
        stamps = []
        for cell in np.ndindex(self._kernels.shape[:2]):
            source, between = np.divmod(np.add(place, corner) - np.multiply(cell, layer.dilation_rate), layer.strides)
            if not between.any() and (source >= 0).all() and (source < self.inputs[0].places).all():
                stamps.append((tuple(source.tolist()), cell))
        return stamps

    def follow(self, place: Position, source: int, channel: int) -> tuple[Position, int]:
        """To the middle of its stamp."""
        layer = self._layer
        middle = np.multiply(place, layer.strides) + layer.span // 2 - (layer.corner if layer.is_trimmed else 0)
        return tuple(np.minimum(middle, np.subtract(self.output.places, 1)).tolist()), channel

    def patch(self, place: Position, channel: int) -> Patch | None:
        sources = np.array([source for source, _ in self._stamps(place)])
        if not len(sources):
            return None
        return Patch(0, tuple(sources.min(axis=0).tolist()), tuple((np.ptp(sources, axis=0) + 1).tolist()))

    def working(self, place: Position, channel: int) -> list[SumLine]:
        stamps = self._stamps(place)
        total = sum(float(self.inputs[0].values[source] @ self._kernels[cell][channel]) for source, cell in stamps)
        return [
            SumLine("", f"{counted(len(stamps), 'stamp')}, from every channel", float(total)),
            SumLine("+", "bias", float(self._biases[channel])),
            SumLine("=", "sum", float(self._sums[(*place, channel)])),
            SumLine("", gives(self._layer.activation), self.result(place, channel)),
        ]


def liking(kernel: Array, high: str, low: str) -> str:
    """The plain pattern that a kernel is most like, if any. `high` and `low` are words for what it looks at."""
    if kernel.size < 2 or not np.isfinite(kernel).all() or not kernel.any():
        return ""
    pattern, likes, if_negative = max(_patterns(len(kernel), kernel.ndim), key=lambda one: abs(_cosine(kernel, one[0])))
    likeness = _cosine(kernel, pattern)
    if abs(likeness) < CLEAR_LIKENESS:
        return ""
    if likeness < 0:
        return f"This kernel likes {(if_negative or likes).format(high=low, low=high)}."
    return f"This kernel likes {likes.format(high=high, low=low)}."


def _patterns(side: int, axes: int) -> list[tuple[Array, str, str]]:
    """Each with the words for it, and those for its opposite if they need more than swapping `high` and `low`."""
    slope = np.linspace(-1, 1, side)
    middle = np.abs(slope).mean() - np.abs(slope)
    if axes == 1:
        return [
            (np.ones(side), "{high} all the way along", ""),
            (slope, "{low} and then {high}: a rise", "{low} and then {high}: a fall"),
            (middle, "{high} between {low}: a peak", "{high} between {low}: a dip"),
        ]
    down, across = np.meshgrid(slope, slope, indexing="ij")
    level_line, upright_line = np.meshgrid(middle, middle, indexing="ij")
    return [
        (np.ones((side, side)), "{high} all over", ""),
        (down, "{high} below and {low} above: a level edge", ""),
        (across, "{high} on the right and {low} on the left: an upright edge", ""),
        (down + across, "{high} at the bottom right and {low} at the top left: a slanting edge", ""),
        (down - across, "{high} at the bottom left and {low} at the top right: a slanting edge", ""),
        (level_line, "a level line of {high}", ""),
        (upright_line, "an upright line of {high}", ""),
        (level_line + upright_line, "a spot of {high}", ""),
    ]


def _cosine(kernel: Array, pattern: Array) -> float:
    return float((kernel * pattern).sum() / (np.linalg.norm(kernel.astype(float)) * np.linalg.norm(pattern) or 1))
