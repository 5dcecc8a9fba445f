"""Inside a Words block: what each of a text's terms adds to a neuron."""

import numpy as np

from neurowire.data.kinds import TextRows
from neurowire.data.words.terms import shown
from neurowire.engine.ops.word_sums import LENGTH
from neurowire.explain.inside.block import BlockNumbers, Occasion, Position, SumLine, weights_of
from neurowire.network.layers import Words
from neurowire.wording import counted

MOST_LISTED = 7


class WordNumbers(BlockNumbers):
    def read_more(self, occasion: Occasion) -> None:
        probe = occasion.probe
        preparation = probe.model.preparation
        assert isinstance(preparation, TextRows)
        assert isinstance(self.node.layer, Words)
        found = preparation.find_text(self.node.layer.text)
        assert found
        column, text = found
        ids, strengths = text.terms.strengths_in(preparation.texts_in(occasion.example[None], column)[0])
        self._terms = [text.terms.spellings[one] for one in ids]
        self._adds = LENGTH * strengths[:, None] * probe.model[probe.node, "kernel"][ids]  # (terms, neurons)
        self._bias = weights_of(probe, "bias")

    def working(self, place: Position, channel: int) -> list[SumLine]:
        adds = self._adds[:, channel]
        order = np.argsort(-np.abs(adds), kind="stable")
        lines = [SumLine("+", shown(self._terms[one]), float(adds[one])) for one in order[:MOST_LISTED]]
        if len(others := order[MOST_LISTED:]):
            lines.append(SumLine("+", counted(len(others), "other term"), float(adds[others].sum())))
        lines.append(SumLine("+", "bias", float(self._bias[channel])))
        return [lines[0]._replace(sign=""), *lines[1:], SumLine("=", "comes out", self.result(place, channel))]
