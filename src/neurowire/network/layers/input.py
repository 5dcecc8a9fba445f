from neurowire.data.preparation import shape_text
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import Layer


class Input(Layer):
    """Where each example enters the network. Its size comes from the data."""

    title = "Input"
    group = "Basics"
    rank = 0
    takes_wires = False

    def summary(self, net: Builder) -> str:
        shape = net.preparation.shape
        return f"{shape_text(shape)} {'pixels' if len(shape) == 3 else 'numbers'}"

    def build(self, net: Builder) -> Value:
        return net.examples
