from pydantic import Field

from neurowire.engine.primitives import Activation
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import Layer, counted
from neurowire.network.options import choice_label

ACTIVATION_HELP = "What a neuron does to its weighted sum. Without one (linear), layers can only draw straight lines."


class Dense(Layer):
    """A row of neurons. Each weighs all of its inputs, adds its bias and applies the activation."""

    title = "Dense layer"
    group = "Basics"
    rank = 2
    width_option = "units"

    units: int = Field(32, ge=1, le=65_536, title="Neurons", description="How many neurons.")
    activation: Activation = Field("relu", description=ACTIVATION_HELP)

    def summary(self, net: Builder) -> str:
        return f"{counted(self.units, 'neuron')}, {choice_label(self.activation)}"

    def build(self, net: Builder) -> Value:
        return net.neurons(net.inputs, self.units, self.activation)
