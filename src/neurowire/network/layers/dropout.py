from pydantic import Field

from neurowire.engine.ops.elementwise import InvertedDropout
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import Layer


class Dropout(Layer):
    """Silences a random share of its inputs at each training step, so that the network cannot lean on any one of
    them. When predicting, everything passes through.
    """

    title = "Dropout"
    group = "Training aids"
    rank = 30

    rate: float = Field(0.25, ge=0, le=0.95, description="The share to silence, from 0 to 0.95.")

    def summary(self, net: Builder) -> str:
        return f"Drops {self.rate:.0%} in training"

    def build(self, net: Builder) -> Value:
        return InvertedDropout(net.joined(), self.rate, net.salt)
