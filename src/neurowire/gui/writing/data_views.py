"""How the Data tab and the step-through show a text's passages."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data.kinds import RunningText
from neurowire.data.targets import NextToken
from neurowire.gui.plots.spread import SpreadPlot
from neurowire.gui.plots.table import Cell
from neurowire.gui.tabs.step_words import MOST_INPUTS, Page

_COMMONEST = 8  # tokens
_LISTED = 80  # characters


def passage_words(example: Array, preparation: RunningText) -> str:
    return preparation.text_of(example)[-_LISTED:].replace("\n", "↵")


def token_inputs(example: Array, preparation: RunningText) -> Page:
    noun = preparation.tokens.noun
    ids = preparation.ids_in(example)[:MOST_INPUTS]
    rows = [
        [Cell(f"Step {step}"), Cell(preparation.tokens.name(token)), Cell(str(token))]
        for step, token in enumerate(ids, 1)
    ]
    lines = [
        f"Each {noun} goes in as a whole number, its id. An id is only a name, so it is not scaled.",
        "An Embedding then swaps each id for a row of numbers that it learns.",
    ]
    return Page(["", noun, "id"], rows, lines)


class TokenCounts(SpreadPlot):
    def __init__(self, target: NextToken) -> None:
        super().__init__("Commonest", "passages", target.name)
        self.plot.across.show_counts()
        self.plot.invertY()
        self._tokens = target.tokens
        self._counts: list[tuple[str, int]] = []

    def numbers(self) -> Iterable[Sequence[Any]]:
        yield self._tokens.noun, "passages"
        yield from self._counts

    def show_answers(self, given: Array) -> None:
        tokens, counts = np.unique(given, return_counts=True)
        top = np.argsort(-counts, kind="stable")[:_COMMONEST]
        names = [self._tokens.name(token) for token in tokens[top].tolist()]
        self._counts = list(zip(names, counts[top].tolist(), strict=True))
        self.plot.up.show_names(names)
        self.bars.setOpts(x=None, x0=0, width=counts[top], y=np.arange(len(top)), height=0.7)
