"""Inside the blocks that sum up a patch, or a whole channel, in one number."""

from typing import cast

import numpy as np

from neurowire.arrays import Array
from neurowire.explain.inside.block import BlockNumbers, Occasion, Patch, Position, SumLine, weights_of
from neurowire.network.layers import AdaptiveAveragePooling1D, MaxPool2D


class PoolingNumbers(BlockNumbers):
    def patch(self, place: Position, channel: int) -> Patch:
        places = self.inputs[0].places
        if not place:  # it pools the whole channel
            return Patch(channel, (0,) * len(places), places)
        layer = cast(MaxPool2D, self.node.layer)
        return Patch(channel, tuple(at * layer.stride for at in place), (layer.pool_size,) * len(place))

    def pooled(self, place: Position, channel: int) -> Array:
        patch = self.patch(place, channel)
        return patch.within(self.inputs[0].values[..., patch.channel])

    def counted(self, place: Position, channel: int) -> Array | None:
        """Which of the pooled numbers make the result, unless they all do."""
        return None


class MaxPoolingNumbers(PoolingNumbers):
    def counted(self, place: Position, channel: int) -> Array:
        pooled = self.pooled(place, channel)
        return np.asarray(np.arange(pooled.size).reshape(pooled.shape) == pooled.argmax())

    def working(self, place: Position, channel: int) -> list[SumLine]:
        count = self.pooled(place, channel).size
        return [SumLine("", f"the largest of the {count:,}", self.result(place, channel))]


class MeanPoolingNumbers(PoolingNumbers):
    def working(self, place: Position, channel: int) -> list[SumLine]:
        pooled = self.pooled(place, channel)
        return [
            SumLine("", "their sum", float(pooled.sum())),
            SumLine("÷", "how many there are", pooled.size),
            SumLine("=", "their mean", self.result(place, channel)),
        ]


class OutlineNumbers(MeanPoolingNumbers):
    def patch(self, place: Position, channel: int) -> Patch:
        parts = cast(AdaptiveAveragePooling1D, self.node.layer).output_size
        (steps,) = self.inputs[0].places
        (part,) = place
        start = part * steps // parts
        end = -(-(part + 1) * steps // parts)
        return Patch(channel, (start,), (end - start,))


class SharePoolingNumbers(PoolingNumbers):
    """It gives one number for each level of each channel."""

    def read_more(self, occasion: Occasion) -> None:
        self._levels = weights_of(occasion.probe, "levels")  # (channels, levels)
        self._sharpness = weights_of(occasion.probe, "sharpness")

    def patch(self, place: Position, channel: int) -> Patch:
        return super().patch(place, channel // self._levels.shape[1])

    def level(self, channel: int) -> float:
        return float(self._levels.flat[channel])

    def counted(self, place: Position, channel: int) -> Array:
        return np.asarray(self.pooled(place, channel) > self.level(channel))

    def working(self, place: Position, channel: int) -> list[SumLine]:
        pooled = self.pooled(place, channel)
        above = np.clip((pooled - self.level(channel)) * self._sharpness.flat[channel] + 0.5, 0, 1)
        return [
            SumLine("", "the level", self.level(channel)),
            SumLine("", "steps above it (close ones count in part)", float(above.sum())),
            SumLine("÷", "all the steps", pooled.size),
            SumLine("=", "their share", self.result(place, channel)),
        ]
