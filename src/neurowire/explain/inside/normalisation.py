"""Inside the blocks that shift and scale their numbers."""

import math
from typing import cast

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.normalisation import BatchNorm
from neurowire.explain.inside.block import NumberByNumber, Occasion, Position, SumLine, weights_of
from neurowire.network.layers import BatchNormalization

MOST_ROWS = 128
WORK = 2e8  # multiplications that a sample of rows may take
MOST_SAMPLED = 2000  # numbers of each channel


class RescalingNumbers(NumberByNumber):
    def read_more(self, occasion: Occasion) -> None:
        self._scales = weights_of(occasion.probe, "scale")
        self._offsets = weights_of(occasion.probe, "offset")

    def working(self, place: Position, channel: int) -> list[SumLine]:
        return [
            SumLine("", "comes in", self.given(place, channel)),
            SumLine("×", "scale", float(self._scales[channel])),
            SumLine("+", "offset", float(self._offsets[channel])),
            SumLine("=", "comes out", self.result(place, channel)),
        ]


class NormalisationNumbers(NumberByNumber):
    crowd_words: str  # what a number is measured against
    mean_words: str
    spread_words: str
    remark: str

    def read_more(self, occasion: Occasion) -> None:
        self._gammas = weights_of(occasion.probe, "gamma")
        self._betas = weights_of(occasion.probe, "beta")

    def moments(self, place: Position, channel: int) -> tuple[float, float]:
        """The mean and the variance."""
        raise NotImplementedError

    def crowd(self, place: Position, channel: int) -> tuple[Array, Array]:
        """The numbers that it is measured against, as they come in and as they come out."""
        raise NotImplementedError

    def working(self, place: Position, channel: int) -> list[SumLine]:
        mean, variance = self.moments(place, channel)
        spread = math.sqrt(max(0, variance) + cast(BatchNormalization, self.node.layer).epsilon)
        return [
            SumLine("", "comes in", self.given(place, channel)),
            SumLine("−", self.mean_words, mean),
            SumLine("÷", self.spread_words, spread),
            SumLine("×", "learned scale", float(self._gammas[channel])),
            SumLine("+", "learned shift", float(self._betas[channel])),
            SumLine("=", "comes out", self.result(place, channel)),
        ]


class BatchNormNumbers(NormalisationNumbers):
    """As it predicts, with its running averages."""

    mean_words = "running mean"
    spread_words = "running spread"
    remark = (
        "This is how it predicts. Training uses each batch’s own mean and spread, and keeps these running averages."
    )

    def read_more(self, occasion: Occasion) -> None:
        super().read_more(occasion)
        probe = occasion.probe
        self._means = weights_of(probe, "moving_mean")
        self._variances = weights_of(probe, "moving_variance")
        if not self._means.any() and (self._variances == 1).all():
            self.remark = "It changes nothing yet. Train the network, and it learns each channel’s mean and spread."
        norm = probe.last(BatchNorm)
        length = probe.signal.length if len(norm.shape) == 2 else None
        forward = probe.forward(norm.x, norm, *filter(None, [length]))
        rows = probe.sample(int(np.clip(WORK // forward.work, 1, MOST_ROWS)))
        examples = probe.data.x[rows] if probe.data and rows is not None else occasion.example[None]
        self.crowd_words = f"This channel in {len(examples)} examples" if len(examples) > 1 else "This channel"
        before, after, *lengths = forward(probe.model.preparation.for_the_engine(examples))
        if lengths:
            is_real = np.arange(norm.shape[0]) < lengths[0]
            before = before[is_real]
            after = after[is_real]
        count = before.size // norm.shape[-1]
        some = np.random.default_rng(0).choice(count, min(count, MOST_SAMPLED), replace=False)
        self._before = before.reshape(count, -1)[some]
        self._after = after.reshape(count, -1)[some]

    def moments(self, place: Position, channel: int) -> tuple[float, float]:
        return float(self._means[channel]), float(self._variances[channel])

    def crowd(self, place: Position, channel: int) -> tuple[Array, Array]:
        return self._before[:, channel], self._after[:, channel]


class LayerNormNumbers(NormalisationNumbers):
    crowd_words = "All the channels here"
    mean_words = "their mean"
    spread_words = "their spread"
    remark = "Each example is measured against itself, so it does the same in training and when predicting."

    def moments(self, place: Position, channel: int) -> tuple[float, float]:
        channels = self.inputs[0].values[place].astype(float)
        return float(channels.mean()), float(channels.var())

    def crowd(self, place: Position, channel: int) -> tuple[Array, Array]:
        return self.inputs[0].values[place], self.output.values[place]
