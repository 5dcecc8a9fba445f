from typing import ClassVar

from pydantic import Field

from neurowire.engine.ops import recurrent
from neurowire.engine.ops.arranging import side_by_side
from neurowire.engine.ops.masking import Reversed, last_step
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import TRAINABLE, Layer
from neurowire.wording import counted

BACKWARD = "backward_"  # begins the name of each weight that reads from the end


class _Recurrent(Layer):
    group = "Sequences"
    needs = "sequence"
    width_option = "units"
    cell: ClassVar[type[recurrent.Recurrent]]

    units: int = Field(32, ge=1, le=4_096, title="Neurons", description="How many numbers it remembers.")
    return_sequences: bool = Field(
        False,
        title="Every step",
        description="Give the state at every step, as another sequence layer needs, not just the last.",
    )
    trainable: bool = TRAINABLE
    bidirectional: bool = Field(
        False,
        title="Both ways",
        description="Also read from the end to the start, with as many neurons again. It then gives both results.",
    )

    def summary(self, net: Builder) -> str:
        ways = " each way" if self.bidirectional else ""
        return f"{counted(self.units, 'neuron')}{ways}, {'every' if self.return_sequences else 'last'} step"

    def build(self, net: Builder) -> Value:
        x = net.joined()
        forwards = self._read(net, x, "")
        if not self.bidirectional:
            return forwards
        backwards = self._read(net, Reversed(x, net.length), BACKWARD)
        return side_by_side([forwards, Reversed(backwards, net.length) if self.return_sequences else backwards])

    def _read(self, net: Builder, x: Value, way: str) -> Value:
        width = self.cell.GATES * self.units
        size = f"of {self.units}"  # part of each weight's key, because resizing would mix up the gates
        w, u = (
            net.weight(way + name, (inputs, width), "glorot_uniform", (inputs, width), tag=size)
            for name, inputs in (("kernel", x.shape[-1]), ("recurrent_kernel", self.units))
        )
        # An LSTM's second gate says how much to keep. Starting it open lets the gradient reach early steps.
        opened = slice(self.units, 2 * self.units) if self.cell is recurrent.LSTMRecurrence else None
        biases = [net.weight(f"{way}bias", (width,), ones=opened, tag=size)]
        if self.cell is recurrent.GRURecurrence:
            biases.append(net.weight(f"{way}recurrent_bias", (width,), tag=size))
        y = self.cell(x, w, u, biases, every_step=self.return_sequences or net.length is not None)
        return y if self.return_sequences else last_step(y, net.length)


class LSTM(_Recurrent):
    """Reads a sequence step by step, with gates that learn what to remember, what to keep and what to say."""

    title = "LSTM"
    rank = 20
    cell = recurrent.LSTMRecurrence
    gates = "input gate", "forget gate", "candidate", "output gate"


class GRU(_Recurrent):
    """Reads a sequence step by step, with gates that learn how much of its state to keep. Lighter than an LSTM."""

    title = "GRU"
    rank = 21
    cell = recurrent.GRURecurrence
    gates = "update gate", "reset gate", "candidate"


class SimpleRNN(_Recurrent):
    """A row of tanh neurons that each also hear the whole row's values from the step before. It forgets quickly."""

    title = "Simple RNN"
    rank = 22
    cell = recurrent.SimpleRecurrence
