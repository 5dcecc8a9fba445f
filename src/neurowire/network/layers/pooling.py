from pydantic import Field

from neurowire.engine.primitives import max_pool
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import Layer


class MaxPool2D(Layer):
    """Shrinks a picture by keeping the strongest value in each small square, so that a slight shift matters less."""

    title = "Max pooling"
    group = "Pictures"
    rank = 11
    needs_picture = True

    pool_size: int = Field(2, ge=1, le=64, description="The side of each square, in pixels.")

    def summary(self, net: Builder) -> str:
        return f"Largest of each {self.pool_size}×{self.pool_size}"

    def build(self, net: Builder) -> Value:
        side, (height, width) = self.pool_size, net.common_places()
        if side > (fits := min(height, width)):
            raise net.problem(
                f'"{net.name}" pools {side}×{side} squares, but the picture reaching it from "{net.source_name}" '
                f"is only {height}×{width}.",
                {f"Pool {fits}×{fits} squares": {"pool_size": fits}},
            )
        return max_pool(net.joined(), side)
