import functools
import math

from pydantic import Field

from neurowire.engine import arranging, primitives
from neurowire.engine.lengths import real_steps
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import Layer
from neurowire.network.layers.dense import ACTIVATION_HELP, warn_of_a_step
from neurowire.network.options import RARE, Sizes, choice_label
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
        if len(shapes := dict.fromkeys(shape_text(signal.shape) for signal in net.signals.values())) > 1:
            raise net.problem(f'"{net.name}" can only add wires of one shape, and gets {" and ".join(shapes)}.')
        return functools.reduce(primitives.Sum, (signal.alone() for signal in net.signals.values()))


class Concatenate(Layer):
    """Puts its wires side by side, as more channels. They must have the same height and width, or steps."""

    title = "Concatenate"
    group = "Joining and shaping"
    rank = 41

    def summary(self, net: Builder) -> str:
        return "Its wires, side by side"

    def build(self, net: Builder) -> Value:
        return net.joined()


class Activation(Layer):
    """An activation on its own, for after a normalisation or an Add."""

    title = "Activation"
    group = "Joining and shaping"
    rank = 42

    activation: primitives.Activation = Field("relu", description=ACTIVATION_HELP)
    negative_slope: float = Field(
        primitives.LEAK, ge=0, le=1, title="Leak", description="A leaky ReLU's slope below 0.", json_schema_extra=RARE
    )

    def summary(self, net: Builder) -> str:
        return choice_label(self.activation)

    def build(self, net: Builder) -> Value:
        warn_of_a_step(net, self.activation)
        x = net.joined()
        return x if self.activation == "linear" else primitives.Activate(x, self.activation, self.negative_slope)


class Flatten(Layer):
    """Lays a picture or a sequence out as one row of numbers. A Dense layer does this to pictures by itself."""

    title = "Flatten"
    group = "Joining and shaping"
    rank = 43

    def summary(self, net: Builder) -> str:
        return "One row of numbers"

    def build(self, net: Builder) -> Value:
        x = real_steps(net.joined(), net.length)
        return arranging.Reshaped(x, (x.size,))


class Reshape(Layer):
    """The same numbers in another shape: a row, a sequence (steps, channels) or a picture (height, width, channels)."""

    title = "Reshape"
    group = "Joining and shaping"
    rank = 44

    target_shape: Sizes = Field(
        (-1,),
        min_length=1,
        max_length=3,
        title="Shape",
        description="Up to three sizes, such as 28, 28. One may be −1, for the rest.",
    )

    def summary(self, net: Builder) -> str:
        return "To " + " × ".join(map(str, self.target_shape)).replace("-1", "the rest")

    def build(self, net: Builder) -> Value:
        x = real_steps(net.joined(), net.length)
        known = math.prod(size for size in self.target_shape if size != -1)
        shape = tuple(x.size // max(1, known) if size == -1 else size for size in self.target_shape)
        if min(shape) < 1 or math.prod(shape) != x.size or self.target_shape.count(-1) > 1:
            words = f'"{net.name}" gets {x.size:,} numbers from "{net.source_name}", which do not fill that shape.'
            raise net.problem(words, {"Make it one row": {"target_shape": (-1,)}})
        net.length = None  # the steps are no longer the sequence's
        return arranging.Reshaped(x, shape)
