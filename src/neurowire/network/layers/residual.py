from pydantic import Field

from neurowire.network.layer import Layer, Parts
from neurowire.network.layers.activation import Activation
from neurowire.network.layers.convolution import Conv2D
from neurowire.network.layers.merging import Add
from neurowire.network.layers.normalization import BatchNormalization


class Residual(Layer):
    """A group of two convolutions whose result is added to their input. Each such block only has to learn a
    correction, so very deep networks can train.
    """

    title = "Residual block"
    group = "Pictures"
    rank = 13
    needs = "picture"

    filters: int = Field(16, ge=1, le=4_096, description="As many as the channels that reach it.")

    def parts(self) -> Parts:
        convolution = Conv2D(filters=self.filters, padding="same", activation="linear")
        blocks = {
            "in": Activation(activation="linear"),
            "conv 1": convolution,
            "norm 1": BatchNormalization(),
            "ReLU": Activation(),
            "conv 2": convolution,
            "norm 2": BatchNormalization(),
            "add": Add(),
            "out": Activation(),
        }
        return blocks, [*zip(blocks, list(blocks)[1:], strict=False), ("in", "add")]
