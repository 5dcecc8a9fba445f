import functools

from neurowire.engine.ops.elementwise import Sum
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import Layer
from neurowire.wording import shape_text


class Add(Layer):
    """Adds its wires together, number by number. A wire that skips some layers gives blame a short way back."""

    title = "Add"
    group = "Joining and shaping"
    rank = 40
    joins = False

    def summary(self, net: Builder) -> str:
        return "Sum of its wires"

    def build(self, net: Builder) -> Value:
        shapes = dict.fromkeys(shape_text(signal.shape) for signal in net.signals.values())
        if len(shapes) > 1:
            raise net.problem(f'"{net.name}" can only add wires of one shape, and gets {" and ".join(shapes)}.')
        return functools.reduce(Sum, (signal.alone() for signal in net.signals.values()))


class Concatenate(Layer):
    """Puts its wires side by side, as more channels. They must have the same height and width, or steps."""

    title = "Concatenate"
    group = "Joining and shaping"
    rank = 41

    def summary(self, net: Builder) -> str:
        return "Its wires, side by side"

    def build(self, net: Builder) -> Value:
        return net.joined()
