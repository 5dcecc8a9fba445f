from typing import Any, Literal

from pydantic import Field

from neurowire.engine.ops.activation import Activation
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.initializers import Initializer
from neurowire.network.layer import TRAINABLE, Layer
from neurowire.network.options import choice_label
from neurowire.wording import counted

ACTIVATION_HELP = "What a neuron does to its weighted sum. Without one (linear), layers can only draw straight lines."
STARTING_WEIGHTS: Any = Field(
    "auto",
    title="Starting weights",
    description="Automatic follows the activation. Choosing another starts this block's weights afresh.",
)


def hidden_neurons(net: Builder, count: int, activation: Activation, initializer: Initializer) -> Value:
    warn_of_a_step(net, activation)
    return net.neurons(net.inputs, count, activation, initializer)


def warn_of_a_step(net: Builder, activation: Activation) -> None:
    if activation == "step":
        words = "A step has no slope, so no blame gets through it. Its weights can be set by hand, but cannot learn."
        net.warn(words, {"Use a sigmoid": {"activation": "sigmoid"}})


class Dense(Layer):
    """A row of neurons. Each weighs all of its inputs, adds its bias and applies the activation."""

    title = "Dense layer"
    group = "Basics"
    weighs_each_wire = True
    rank = 3
    width_option = "units"

    units: int = Field(32, ge=1, le=65_536, title="Neurons", description="How many neurons.")
    activation: Activation = Field("relu", description=ACTIVATION_HELP)
    kernel_initializer: Initializer = STARTING_WEIGHTS
    trainable: bool = TRAINABLE

    def summary(self, net: Builder) -> str:
        return f"{counted(self.units, 'neuron')}, {choice_label(self.activation)}"

    def build(self, net: Builder) -> Value:
        return hidden_neurons(net, self.units, self.activation, self.kernel_initializer)


class Neuron(Layer):
    """One neuron. It multiplies each input by that wire's weight, adds its bias, and applies the activation."""

    title = "Neuron"
    group = "Basics"
    weighs_each_wire = True
    rank = 2
    is_round = True
    merges = True

    activation: Literal["linear", "sigmoid", "tanh", "relu", "leaky_relu", "gelu", "step", "not"] = Field(
        "tanh", description=ACTIVATION_HELP
    )
    kernel_initializer: Initializer = STARTING_WEIGHTS
    trainable: bool = TRAINABLE

    @property
    def width(self) -> int:
        return 1

    def summary(self, net: Builder) -> str:
        return choice_label(self.activation)

    def build(self, net: Builder) -> Value:
        return hidden_neurons(net, 1, self.activation, self.kernel_initializer)
