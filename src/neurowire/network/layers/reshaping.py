import math

from pydantic import Field

from neurowire.engine.ops.arranging import Reshaped
from neurowire.engine.ops.masking import real_steps
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import Layer
from neurowire.network.options import Sizes


class Flatten(Layer):
    """Lays a picture or a sequence out as one row of numbers. A Dense layer does this to pictures by itself."""

    title = "Flatten"
    group = "Joining and shaping"
    rank = 43

    def summary(self, net: Builder) -> str:
        return "One row of numbers"

    def build(self, net: Builder) -> Value:
        x = real_steps(net.joined(), net.length)
        return Reshaped(x, (x.size,))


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
        return Reshaped(x, shape)
