"""Inside the blocks that pass each number through a curve: an activation, or the ramps of Bins."""

from typing import cast

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.activation import Activation as ActivationName
from neurowire.engine.ops.ramps import Ramps
from neurowire.explain.activations import REACH, value_and_slope
from neurowire.explain.inside.block import BlockNumbers, NumberByNumber, Occasion, Patch, Position, SumLine
from neurowire.explain.inside.softmax import SoftmaxSteps, is_a_softmax
from neurowire.network.layers import Activation
from neurowire.network.options import choice_label


def activation_points(activation: ActivationName, total: float, leak: float | None = None) -> tuple[Array, Array]:
    """Sums and their values, over a stretch that takes in `total`."""
    reach = max(REACH, 1.15 * abs(total)) if np.isfinite(total) else REACH
    sums = np.sort(np.concatenate([np.linspace(-reach, reach, 96), [-1e-6, 1e-6]]))
    if activation == "leaky_relu" and leak is not None:
        return sums, np.maximum(sums, leak * sums)
    return sums, value_and_slope(activation, sums)[0]


def gives(activation: ActivationName) -> str:
    return "it gives" if activation == "linear" else f"{choice_label(activation)} gives"


class ActivationNumbers(NumberByNumber):
    @property
    def _layer(self) -> Activation:
        return cast(Activation, self.node.layer)

    def softmax(self, place: Position) -> SoftmaxSteps | None:
        """It shares out the channels at each place."""
        activation = self._layer.activation
        if not is_a_softmax(activation):
            return None
        return SoftmaxSteps(self.inputs[0].values[place], self.output.values[place], activation)

    def curve(self, place: Position, channel: int) -> tuple[Array, Array]:
        return activation_points(self._layer.activation, self.given(place, channel), self._layer.negative_slope)

    def working(self, place: Position, channel: int) -> list[SumLine]:
        return [
            SumLine("", "comes in", self.given(place, channel)),
            SumLine("", gives(self._layer.activation), self.result(place, channel)),
        ]


class BinsNumbers(BlockNumbers):
    def read_more(self, occasion: Occasion) -> None:
        self._ramps = occasion.probe.last(Ramps)

    def patch(self, place: Position, channel: int) -> Patch:
        return Patch.single((), int(self._ramps.sources[channel]))

    def curves(self, channel: int) -> tuple[Array, dict[int, Array]]:
        """Some values of the number that this channel follows, and what its bins, and the channel, give for them."""
        ramps = self._ramps
        source = int(ramps.sources[channel])
        bins = [int(one) for one in np.flatnonzero(ramps.sources == source)[1:]]  # the first passes the number on
        edges = [(end - ramps.lines[one, 1]) / ramps.lines[one, 0] for one in bins for end in ramps.lines[one, 2:]]
        given = self.given((), source)
        xs = np.unique([*edges, min([given, *edges]) - 0.5, max([given, *edges]) + 0.5])
        lines = {one: ramps.lines[one] for one in (*bins, channel)}
        return xs, {one: np.clip(xs * slope + offset, low, high) for one, (slope, offset, low, high) in lines.items()}

    def working(self, place: Position, channel: int) -> list[SumLine]:
        source = self.patch(place, channel).channel
        slope, offset, low, high = self._ramps.lines[channel].tolist()
        given = self.given((), source)
        lines = [SumLine("", self.inputs[0].channel_name(source), given), SumLine("×", "slope", slope)]
        result = self.result(place, channel)
        if channel < self.inputs[0].channels:
            return [*lines, SumLine("=", "passed on", result)]
        lines.append(SumLine("+", "offset", offset))
        on_the_line = given * slope + offset
        if low < on_the_line < high:
            return [*lines, SumLine("=", "it is within this bin", result)]
        held = "below this bin, so the floor" if on_the_line <= low else "above this bin, so the ceiling"
        return [*lines, SumLine("=", "on the line", on_the_line), SumLine("", held, result)]
