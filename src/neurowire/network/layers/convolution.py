from typing import Literal

from pydantic import Field

from neurowire.engine.arranging import pad
from neurowire.engine.primitives import Activation
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.initializers import Initializer
from neurowire.network.layer import Layer, counted
from neurowire.network.layers.dense import ACTIVATION_HELP, STARTING_WEIGHTS, warn_of_a_step
from neurowire.network.options import choice_label


class Conv2D(Layer):
    """Slides small kernels over a picture. Each filter learns one pattern, and maps where it occurs."""

    title = "Convolution"
    group = "Pictures"
    rank = 10
    needs_picture = True
    width_option = "filters"

    filters: int = Field(8, ge=1, le=4_096, description="How many patterns to look for.")
    kernel_size: int = Field(3, ge=1, le=63, description="The side of the square that a filter sees, in pixels.")
    padding: Literal["valid", "same"] = Field(
        "valid", description="Whether to add a border of zeros, so that the maps are as large as the picture."
    )
    activation: Activation = Field("relu", description=ACTIVATION_HELP)
    kernel_initializer: Initializer = STARTING_WEIGHTS

    def summary(self, net: Builder) -> str:
        side = self.kernel_size
        return f"{counted(self.filters, 'filter')}, {side}×{side}, {choice_label(self.activation)}"

    def build(self, net: Builder) -> Value:
        side, (height, width) = self.kernel_size, net.common_places()
        if self.padding == "valid" and side > min(height, width):
            fits = min(5, min(height, width) - (min(height, width) + 1) % 2)
            raise net.problem(
                f'"{net.name}" has a {side}×{side} kernel, but the picture reaching it from "{net.source_name}" '
                f"is only {height}×{width}.",
                {f"Use a {fits}×{fits} kernel": {"kernel_size": fits}, "Pad the picture": {"padding": "same"}},
            )
        warn_of_a_step(net, self.activation)
        pictures = [pad(picture, side - 1 if self.padding == "same" else 0) for picture in net.inputs]
        return net.neurons(pictures, self.filters, self.activation, self.kernel_initializer, window=(side, side))
