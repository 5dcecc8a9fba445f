from pydantic import Field

from neurowire.network.builder import DATA, Builder, Signal
from neurowire.network.layer import Layer


class Input(Layer):
    """Where each example enters the network, whole. Its size comes from the data."""

    title = "Input"
    group = "Basics"
    rank = 0
    takes_wires = False

    def summary(self, net: Builder) -> str:
        return net.preparation.describe_example()

    def build(self, net: Builder) -> Signal:
        return Signal(net.examples, slice(0, net.examples.shape[-1]), DATA, net.length)


class Column(Layer):
    """One column of the data, as an input of its own. It is scaled, so that no column counts more for its units."""

    title = "Input column"
    group = "Basics"
    rank = 1
    takes_wires = False
    is_round = True

    column: str = Field("", description="Which column. Empty means the first.")

    def summary(self, net: Builder) -> str:
        return self.column or "The first column"

    def build(self, net: Builder) -> Signal:
        if not (names := net.preparation.input_names):
            raise net.problem("This data is pictures, which have no columns. Use an Input, or choose other data.")
        if self.column and self.column not in names:
            raise net.problem(f'The data has no column "{self.column}".')
        place = names.index(self.column) if self.column else 0
        return Signal(net.examples, slice(place, place + 1), DATA, net.length)
