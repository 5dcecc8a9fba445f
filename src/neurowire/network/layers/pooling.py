import math

from pydantic import Field

from neurowire.engine.ops.arranging import Reshaped
from neurowire.engine.ops.convolution import DepthwiseConvolution
from neurowire.engine.ops.masking import real_steps, summed
from neurowire.engine.ops.pooling import AdaptiveAverage, MaxPool, SharesAbove, Upsample
from neurowire.engine.ops.windows import SlidingWindow
from neurowire.engine.values import Value
from neurowire.engine.weights import Shape
from neurowire.network.builder import Builder
from neurowire.network.layer import Layer
from neurowire.network.options import RARE
from neurowire.wording import counted


class _Pooling(Layer):
    pool_size: int = Field(2, ge=1, le=64, description="The side of each patch, in pixels or steps.")
    strides: int = Field(
        0,
        ge=0,
        le=64,
        title="Stride",
        description="How far apart the patches are. 0 is their own size.",
        json_schema_extra=RARE,
    )

    @property
    def stride(self) -> int:
        return self.strides or self.pool_size

    def patches(self, net: Builder) -> tuple[Value, Shape]:
        side = self.pool_size
        places = net.common_places()
        fits = min(places)
        if side > fits:
            raise net.problem(
                f'"{net.name}" pools {self.sides(side)} patches, but {net.what_reaches_it()}.',
                {f"Pool {self.sides(fits)} patches": {"pool_size": fits}},
            )
        x = real_steps(net.joined(), net.length)
        net.change_length(lost=side - 1, stride=self.stride)
        return x, (side,) * len(places)


class _Largest(_Pooling):
    def summary(self, net: Builder) -> str:
        return f"Largest of each {self.sides(self.pool_size)} patch"

    def build(self, net: Builder) -> Value:
        x, patch = self.patches(net)
        return MaxPool(x, patch, (self.stride,) * len(patch))


class _Average(_Pooling):
    def summary(self, net: Builder) -> str:
        return f"Mean of each {self.sides(self.pool_size)} patch"

    def build(self, net: Builder) -> Value:
        x, patch = self.patches(net)
        return DepthwiseConvolution(x, SlidingWindow.over(x, patch, self.stride), 1 / math.prod(patch))


class _GlobalAverage(Layer):
    def summary(self, net: Builder) -> str:
        return "Mean of each channel"

    def build(self, net: Builder) -> Value:
        x = net.joined()
        return summed(real_steps(x, net.length, "mean"), 1 if net.length else 1 / math.prod(x.shape[:-1]))


class _GlobalLargest(Layer):
    def summary(self, net: Builder) -> str:
        return "Largest in each channel"

    def build(self, net: Builder) -> Value:
        x = real_steps(net.joined(), net.length, "largest")
        return Reshaped(MaxPool(x, x.shape[:-1]), x.shape[-1:])


class _UpSampling(Layer):
    size: int = Field(2, ge=1, le=16, description="How many times to repeat each pixel or step, along each side.")

    def summary(self, net: Builder) -> str:
        return f"Repeats each {self.size} times"

    def build(self, net: Builder) -> Value:
        net.change_length(repeats=self.size)
        return Upsample(net.joined(), self.size)


class MaxPool2D(_Largest):
    """Shrinks a picture by keeping the strongest value in each small square, so that a slight shift matters less."""

    title = "Max pooling"
    group = "Pictures"
    rank = 11
    needs = "picture"


class AveragePooling2D(_Average):
    """Shrinks a picture by taking the mean of each small square."""

    title = "Average pooling"
    group = "Pictures"
    rank = 14
    needs = "picture"


class GlobalAveragePooling2D(_GlobalAverage):
    """One number for each feature map: how much of its pattern there is in the whole picture."""

    title = "Global average"
    group = "Pictures"
    rank = 15
    needs = "picture"


class GlobalMaxPooling2D(_GlobalLargest):
    """One number for each feature map: how strongly its pattern occurs anywhere in the picture."""

    title = "Global max"
    group = "Pictures"
    rank = 16
    needs = "picture"


class UpSampling2D(_UpSampling):
    """Enlarges a picture by repeating its pixels."""

    title = "Upsampling"
    group = "Pictures"
    rank = 17
    needs = "picture"


class MaxPool1D(_Largest):
    """Shortens a sequence by keeping the strongest value of every few steps."""

    title = "Max pooling 1D"
    group = "Sequences"
    rank = 24
    needs = "sequence"


class AveragePooling1D(_Average):
    """Shortens a sequence by taking the mean of every few steps."""

    title = "Avg pooling 1D"
    group = "Sequences"
    rank = 25
    needs = "sequence"


class GlobalAveragePooling1D(_GlobalAverage):
    """One number for each channel: its mean over the whole sequence."""

    title = "Global avg 1D"
    group = "Sequences"
    rank = 26
    needs = "sequence"


class GlobalMaxPooling1D(_GlobalLargest):
    """One number for each channel: its largest value at any step."""

    title = "Global max 1D"
    group = "Sequences"
    rank = 27
    needs = "sequence"


class GlobalSharePooling1D(Layer):
    """For each channel, the share of the sequence that it spends above each of several fixed levels. After a
    convolution, that tells how often each pattern occurs, both faintly and strongly.
    """

    title = "Global share 1D"
    group = "Sequences"
    rank = 28
    needs = "sequence"

    levels: int = Field(16, ge=1, le=64, description="How many levels each channel is compared with.")

    def summary(self, net: Builder) -> str:
        return f"Time above {counted(self.levels, 'level')}"

    def build(self, net: Builder) -> Value:
        x = net.joined()
        shape = x.shape[-1], self.levels
        levels = net.weight("levels", shape, "lecun_uniform", learns=False)
        sharpness = net.weight("sharpness", shape, "ones", learns=False)
        return SharesAbove(x, net.length, levels, sharpness)


class AdaptiveAveragePooling1D(Layer):
    """Cuts a sequence of any length into a fixed number of equal parts, and takes the mean of each. What is left is
    its outline, which keeps when things happened.
    """

    title = "Outline 1D"
    group = "Sequences"
    rank = 25
    needs = "sequence"

    output_size: int = Field(8, ge=1, le=4_096, title="Parts", description="How many steps it gives.")

    def summary(self, net: Builder) -> str:
        return f"Means of {counted(self.output_size, 'part')}"

    def build(self, net: Builder) -> Value:
        outline = AdaptiveAverage(net.joined(), net.length, self.output_size)
        net.length = None  # they are now all of one length
        return outline


class UpSampling1D(_UpSampling):
    """Lengthens a sequence by repeating its steps."""

    title = "Upsampling 1D"
    group = "Sequences"
    rank = 29
    needs = "sequence"
