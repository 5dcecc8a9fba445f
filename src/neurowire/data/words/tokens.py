"""A text as the tokens that a pretrained model reads."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import Field

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.published.models import MINILM
from neurowire.data.published.tokenizer import PublishedTokenizer
from neurowire.data.record import Record

_FEWEST_STEPS = 64
_AT_ONCE = 512  # texts
_SAMPLE = 2000  # texts


class PublishedTokens(Record):
    """The tokenizer is the model's own, and owes nothing to the user's texts."""

    tokenizer: PublishedTokenizer
    steps: int = Field(ge=3, le=MINILM.most_tokens)  # the most tokens of one text that are read

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        tokenizer = PublishedTokenizer.of(MINILM)
        some = texts[:: max(1, len(texts) // _SAMPLE)]
        wanted = 2 * np.quantile([len(one.ids) for one in tokenizer.encode(some, MINILM.most_tokens)], 0.99)
        steps = _FEWEST_STEPS * math.ceil(wanted / _FEWEST_STEPS)
        return cls(tokenizer=tokenizer, steps=min(steps, MINILM.most_tokens))

    def encode(self, texts: Sequence[str]) -> tuple[Array, Array]:
        """The ids, as (texts, steps, 1) and filled out with 0; and how many each text has, as (texts, 1)."""
        ids = np.zeros((len(texts), self.steps, 1), np.float32)
        lengths = np.zeros((len(texts), 1), np.float32)
        for start in range(0, len(texts), _AT_ONCE):
            waiting.give_way()
            for row, one in enumerate(self.tokenizer.encode(texts[start : start + _AT_ONCE], self.steps), start):
                ids[row, : len(one.ids), 0] = one.ids
                lengths[row] = max(1, len(one.ids))
        return ids, lengths

    def are_cut(self, texts: Sequence[str]) -> Array:
        return np.array([one.was_cut for one in self.tokenizer.encode(texts, self.steps)], bool)
