from typing import Any

from pydantic import Field

from neurowire.engine.ops.masking import real_steps
from neurowire.engine.ops.normalisation import BatchNorm, LayerNorm, ScaleAndShift, Statistics
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import TRAINABLE, Layer
from neurowire.network.options import RARE

_EPSILON: Any = Field(
    1e-3, ge=1e-12, le=1, description="Added to the variance, so that it is never 0.", json_schema_extra=RARE
)


class BatchNormalization(Layer):
    """Gives each channel a steady mean and spread across the batch, then a learned scale and shift. Deep networks
    train faster and more surely with it.
    """

    title = "Batch norm"
    group = "Training aids"
    rank = 31

    momentum: float = Field(
        0.9, ge=0, le=0.9999, description="How slowly the running averages change. They are used when predicting."
    )
    trainable: bool = TRAINABLE
    epsilon: float = _EPSILON

    def summary(self, net: Builder) -> str:
        return "Steadies each channel"

    def build(self, net: Builder) -> Value:
        x = real_steps(net.joined(), net.length)
        gamma = net.weight("gamma", x.shape[-1:], "ones")
        beta = net.weight("beta", x.shape[-1:])
        mean = net.weight("moving_mean", x.shape[-1:], learns=False)
        variance = net.weight("moving_variance", x.shape[-1:], "ones", learns=False)
        statistics = Statistics(mean, variance, self.momentum, self.epsilon, net.length)
        return real_steps(BatchNorm(x, gamma, beta, statistics), net.length)


class LayerNormalization(Layer):
    """Gives each example a steady mean and spread across its channels, then a learned scale and shift. It suits
    sequences and small batches.
    """

    title = "Layer norm"
    group = "Training aids"
    rank = 32

    trainable: bool = TRAINABLE
    epsilon: float = _EPSILON

    def summary(self, net: Builder) -> str:
        return "Steadies each example"

    def build(self, net: Builder) -> Value:
        x = net.joined()
        if x.shape[-1] == 1:
            net.warn(f'"{net.name}" compares channels, and gets only one, so it gives the same for every example.', {})
        gamma = net.weight("gamma", x.shape[-1:], "ones")
        beta = net.weight("beta", x.shape[-1:])
        return ScaleAndShift(LayerNorm(x, self.epsilon), gamma, beta)


class Rescaling(Layer):
    """Multiplies each channel by a fixed number and adds another. It gives a network that was trained elsewhere its
    inputs on the scale that it knows.
    """

    title = "Rescaling"
    group = ""
    rank = 33

    def summary(self, net: Builder) -> str:
        return "A fixed scale and offset"

    def build(self, net: Builder) -> Value:
        x = net.joined()
        scale = net.weight("scale", x.shape[-1:], "ones", learns=False)
        offset = net.weight("offset", x.shape[-1:], learns=False)
        return ScaleAndShift(x, scale, offset)
