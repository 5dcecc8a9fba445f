from pydantic import Field

from neurowire.engine.ops.activation import LEAK, Activate
from neurowire.engine.ops.activation import Activation as ActivationName
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import Layer
from neurowire.network.layers.dense import ACTIVATION_HELP, warn_of_a_step
from neurowire.network.options import RARE, choice_label


class Activation(Layer):
    """An activation on its own, for after a normalisation or an Add."""

    title = "Activation"
    group = "Joining and shaping"
    rank = 42

    activation: ActivationName = Field("relu", description=ACTIVATION_HELP)
    negative_slope: float = Field(
        LEAK, ge=0, le=1, title="Leak", description="A leaky ReLU's slope below 0.", json_schema_extra=RARE
    )

    def summary(self, net: Builder) -> str:
        return choice_label(self.activation)

    def build(self, net: Builder) -> Value:
        warn_of_a_step(net, self.activation)
        x = net.joined()
        return x if self.activation == "linear" else Activate(x, self.activation, self.negative_slope)
