import math
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from neurowire.engine.ops.activation import Activation, activate
from neurowire.engine.ops.arranging import Crop, pad
from neurowire.engine.ops.convolution import Convolution, DepthwiseConvolution, TransposedConvolution
from neurowire.engine.ops.elementwise import AddBias
from neurowire.engine.ops.masking import real_steps
from neurowire.engine.ops.windows import SlidingWindow, span
from neurowire.engine.values import Value
from neurowire.engine.weights import Shape
from neurowire.network import initializers
from neurowire.network.builder import Builder
from neurowire.network.initializers import Initializer
from neurowire.network.layer import TRAINABLE, Layer
from neurowire.network.layers.dense import ACTIVATION_HELP, STARTING_WEIGHTS, warn_of_a_step
from neurowire.network.options import RARE, choice_label
from neurowire.wording import counted

LONGEST_STRIDE = 16
WIDEST_DILATION = 65_536
Padding = Literal["valid", "same"]

_KERNEL_SIZE: Any = Field(3, ge=1, le=63, description="How far a filter sees along each side, in pixels or steps.")
_PADDING: Any = Field(
    "valid", description="Whether to add a border of zeros, so that the kernel loses nothing at the edges."
)
_STRIDES: Any = Field(
    1, ge=1, le=LONGEST_STRIDE, title="Stride", description="How far the kernel moves. 2 halves each side."
)
_DILATION: Any = Field(
    1,
    ge=1,
    le=WIDEST_DILATION,
    title="Dilation",
    description="How far apart the kernel's weights are. At 2 it skips every other value, and sees twice as far.",
    json_schema_extra=RARE,
)


class _Sliding(Layer):
    if TYPE_CHECKING:  # each subclass declares these options, in its own order
        kernel_size: int
        padding: Padding
        activation: Activation
        strides: int
        dilation_rate: int

    @property
    def span(self) -> int:
        """How far the kernel reaches along each side, with its gaps."""
        return span(self.kernel_size, self.dilation_rate)

    def summary(self, net: Builder) -> str:
        stride = f" by {self.strides}" if self.strides > 1 else ""
        gaps = f", {self.dilation_rate} apart" if self.dilation_rate > 1 else ""
        kernel = self.sides(self.kernel_size) + stride + gaps
        return f"{kernel}, {choice_label(self.activation)}"

    def margins(self, places: Shape) -> Shape:
        """How many zeros it adds along each axis, on both sides together."""
        if self.padding == "valid":
            return (0,) * len(places)
        if len(places) == 1:  # a sequence's margins must not depend on how far it has been padded
            return (self.span - 1,)
        margins = []
        for side in places:
            last_start = (side - 1) // self.strides * self.strides
            margins.append(max(0, last_start + self.span - side))
        return tuple(margins)

    def padded(self, net: Builder, inputs: list[Value]) -> tuple[list[Value], SlidingWindow]:
        places = net.common_places()
        if self.padding == "valid" and self.span > min(places):
            gaps = f" that its dilation spreads over {self.span:,}" if self.dilation_rate > 1 else ""
            raise net.problem(
                f'"{net.name}" has a {self.sides(self.kernel_size)} kernel{gaps}, but {net.what_reaches_it()}.',
                self._smaller_kernel(min(places)) | {f"Pad the {self.needs}": {"padding": "same"}},
            )
        warn_of_a_step(net, self.activation)
        same = self.padding == "same"
        margins = self.margins(places)
        inputs = [pad(real_steps(x, net.length), margins) for x in inputs]
        net.change_length(lost=0 if same else self.span - 1, stride=self.strides)
        return inputs, SlidingWindow.over(
            inputs[0], (self.kernel_size,) * len(places), self.strides, self.dilation_rate
        )

    def _smaller_kernel(self, room: int) -> dict[str, dict[str, Any]]:
        """The fix that makes it fit."""
        if self.kernel_size <= room:
            rate = (room - 1) // (self.kernel_size - 1)
            return {f"Use a dilation of {rate}": {"dilation_rate": rate}}
        fits = min(5, room - (room + 1) % 2)
        return {f"Use a {self.sides(fits)} kernel": {"kernel_size": fits, "dilation_rate": 1}}


class _Convolution(_Sliding):
    width_option = "filters"
    weighs_each_wire = True

    filters: int = Field(8, ge=1, le=4_096, description="How many patterns to look for.")
    kernel_size: int = _KERNEL_SIZE
    padding: Padding = _PADDING
    activation: Activation = Field("relu", description=ACTIVATION_HELP)
    strides: int = _STRIDES
    kernel_initializer: Initializer = STARTING_WEIGHTS
    trainable: bool = TRAINABLE
    dilation_rate: int = _DILATION

    def summary(self, net: Builder) -> str:
        return f"{counted(self.filters, 'filter')}, {super().summary(net)}"

    def build(self, net: Builder) -> Value:
        inputs, window = self.padded(net, net.inputs)
        return net.neurons(inputs, self.filters, self.activation, self.kernel_initializer, window)


class Conv2D(_Convolution):
    """Slides small kernels over a picture. Each filter learns one pattern, and maps where it occurs."""

    title = "Convolution"
    group = "Pictures"
    rank = 10
    needs = "picture"


class Conv1D(_Convolution):
    """Slides short kernels along a sequence. Each filter learns one pattern, and shows when it occurs."""

    title = "Convolution 1D"
    group = "Sequences"
    rank = 23
    needs = "sequence"


class SeparableConv2D(_Convolution):
    """A convolution in two cheap parts: a kernel for each channel alone, then a mix of the channels at each place."""

    title = "Separable conv"
    group = "Pictures"
    rank = 12
    weighs_each_wire = False
    needs = "picture"

    def build(self, net: Builder) -> Value:
        (x,), window = self.padded(net, [net.joined()])
        channels = x.shape[-1]
        area = math.prod(window.size)
        depthwise = net.weight(
            "depthwise_kernel", (*window.size, channels, 1), "lecun_uniform", (area, 1), sliding=True
        )
        mixing = initializers.chosen(self.kernel_initializer, self.activation)
        pointwise = net.weight(
            "pointwise_kernel", (1, 1, channels, self.filters), mixing, (channels, self.filters), sliding=True
        )
        x = DepthwiseConvolution(x, window, depthwise)
        bias = net.weight("bias", (self.filters,))
        sums = Convolution([(x, pointwise)], bias, SlidingWindow.over(x, (1, 1)))
        return activate(sums, self.activation)


class DepthwiseConv2D(_Sliding):
    """Slides a kernel over each channel of a picture alone. Networks for phones use it, because it is so cheap."""

    title = "Depthwise conv"
    group = ""
    rank = 12
    needs = "picture"

    kernel_size: int = _KERNEL_SIZE
    padding: Padding = _PADDING
    activation: Activation = Field("relu", description=ACTIVATION_HELP)
    strides: int = _STRIDES
    trainable: bool = TRAINABLE
    dilation_rate: int = _DILATION

    def build(self, net: Builder) -> Value:
        (x,), window = self.padded(net, [net.joined()])
        channels = x.shape[-1]
        area = math.prod(window.size)
        initializer = initializers.chosen("auto", self.activation)
        kernel = net.weight("kernel", (*window.size, channels, 1), initializer, (area, area), sliding=True)
        sums = AddBias(DepthwiseConvolution(x, window, kernel), net.weight("bias", (channels,)))
        return activate(sums, self.activation)


class Conv2DTranspose(_Convolution):
    """A convolution run backwards: each pixel stamps a learned pattern on a larger picture. It is how a network that
    draws turns a few numbers into many.
    """

    title = "Transposed conv"
    group = "Pictures"
    rank = 17
    weighs_each_wire = False
    needs = "picture"

    padding: Padding = Field(
        "valid", description="Keep size trims the edges, so that each side grows by exactly the stride."
    )
    strides: int = Field(
        1, ge=1, le=LONGEST_STRIDE, title="Stride", description="How far apart the stamps are. 2 doubles each side."
    )

    @property
    def is_trimmed(self) -> bool:
        return self.padding == "same" and self.span > self.strides

    @property
    def corner(self) -> Shape:
        """Of the part that is kept, if it is trimmed. An odd row is taken from the end."""
        return ((self.span - self.strides) // 2,) * 2

    def build(self, net: Builder) -> Value:
        x = net.joined()
        warn_of_a_step(net, self.activation)
        if self.kernel_size < self.strides:
            net.warn(
                f'"{net.name}" has a kernel that is smaller than its stride, so it leaves gaps between its stamps.',
                {f"Use a {self.sides(self.strides)} kernel": {"kernel_size": self.strides}},
            )
        size = self.kernel_size
        channels = x.shape[-1]
        stamps = math.ceil(size / self.strides) ** 2  # that reach one pixel
        initializer = initializers.chosen(self.kernel_initializer, self.activation)
        fans = stamps * channels, size**2 * self.filters
        kernel = net.weight("kernel", (size, size, self.filters, channels), initializer, fans, sliding=True)
        sums: Value = TransposedConvolution(x, kernel, self.strides, self.dilation_rate)
        if self.is_trimmed:
            sums = Crop(sums, self.corner, tuple(side * self.strides for side in x.shape[:-1]))
        return activate(AddBias(sums, net.weight("bias", (self.filters,))), self.activation)
