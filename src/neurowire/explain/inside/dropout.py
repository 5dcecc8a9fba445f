"""Inside dropout: what it does to an example in a training step, and when predicting."""

from dataclasses import replace
from typing import cast

import numpy as np

from neurowire.engine.ops.elementwise import InvertedDropout
from neurowire.engine.ops.sources import Source
from neurowire.engine.recording import Recording
from neurowire.explain.inside.block import NumberByNumber, Occasion, Position, SumLine
from neurowire.network.layers import Dropout


class DropoutNumbers(NumberByNumber):
    def read_more(self, occasion: Occasion) -> None:
        probe = occasion.probe
        model = probe.model
        self.rate = cast(Dropout, self.node.layer).rate
        given = self.inputs[0].values
        # Ones go through with the same mask, which shows what was dropped even where the example is 0.
        rows = {"given": np.ascontiguousarray([given, np.ones_like(given)], np.float32)}

        def record() -> Recording:
            dropout = InvertedDropout(Source("given", given.shape), self.rate, probe.node)
            return Recording([dropout], model.weights, rows, 1, training=True)

        tape = probe.keep(("dropout", given.shape), record)
        seed = model.members[model.shown].seed(model.settings.seed)
        trained, mask = (tape.run(np.array([row]), None, occasion.step, seed, rows)[0][0].copy() for row in (0, 1))
        self.in_training = replace(self.output, values=trained)
        self.dropped = mask == 0

    def working(self, place: Position, channel: int) -> list[SumLine]:
        """In the training step."""
        index = (*place, channel)
        given = SumLine("", "comes in", self.given(place, channel))
        result = SumLine("=", "in this step", float(self.in_training.values[index]))
        if self.dropped[index]:
            return [given, SumLine("×", "dropped", 0), result]
        return [given, SumLine("÷", "kept, so divided by the share kept", 1 - self.rate), result]
