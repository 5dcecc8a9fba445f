"""A table with columns of free text, whose words it learns from."""

import functools
from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from neurowire.arrays import Array
from neurowire.data import features
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.features import FreeText
from neurowire.data.kinds.table import TableRows
from neurowire.data.published.tokenizer import PublishedTokenizer, reusing
from neurowire.data.words import packing
from neurowire.wording import shortened

_MADE_UP_WORDS = 8  # in a text


def terms_of(column: int) -> str:
    """The name under which the engine finds the ids of a column's terms."""
    return f"terms/{column}"


def tokens_of(column: int) -> str:
    """The same, for the ids of its tokens."""
    return f"tokens/{column}"


def lengths_of_tokens(column: int) -> str:
    return f"token counts/{column}"


class TextRows(TableRows):
    """An example has a float for each column, and after those each of its texts, packed.

    The Input gives the columns as it does for any table. A text's terms go to the engine in an array of their own.
    """

    kind: str = "table with text"

    @model_validator(mode="after")
    def _has_a_text(self) -> Self:
        if not self.texts:
            raise ValueError("none of the columns is text")
        return self

    @property
    def texts(self) -> dict[int, FreeText]:
        return {place: feature for place, feature in enumerate(self.features) if isinstance(feature, FreeText)}

    @functools.cached_property
    def _spans(self) -> dict[int, slice]:
        return features.text_spans(self.features)

    @property
    def has_other_columns(self) -> bool:
        return len(self.texts) < len(self.features)

    @property
    def outline(self) -> object:
        return super().outline, [text.name for text in self.texts.values()], self.has_other_columns

    @property
    def value_columns(self) -> list[int]:
        packed = (column for column, span in self._spans.items() for _ in range(span.start, span.stop))
        return [*super().value_columns, *packed]

    @property
    def tokenizer(self) -> PublishedTokenizer | None:
        """The pretrained model's, if one reads the texts."""
        return next((text.tokens.tokenizer for text in self.texts.values() if text.tokens), None)

    def refitted(self, data: Dataset, choices: Choices) -> tuple[Dataset, Self]:
        with reusing(self.tokenizer):
            return super().refitted(data, choices)

    def texts_in(self, x: Array, column: int) -> list[str]:
        return packing.unpacked(x[:, self._spans[column]])

    def with_texts(self, example: Array, column: int, texts: Sequence[str]) -> Array:
        """A copy of the example for each of these texts."""
        x = np.repeat(example[None].astype(float), len(texts), axis=0)
        x[:, column], x[:, self._spans[column]] = self.texts[column].hold(texts)
        return x

    def value_words(self, example: Array, column: int, digits: int = 4) -> str:
        if column not in self.texts or np.isnan(example[column]):
            return super().value_words(example, column, digits)
        return f"“{shortened(' '.join(self.texts_in(example[None], column)[0].split()), 20)}”"

    def encode(self, x: Array) -> Array:
        return super().encode(x[:, : len(self.features)])

    def for_the_engine(self, x: Array) -> dict[str, Array]:
        arrays = super().for_the_engine(x)
        for column, text in self.texts.items():
            texts = self.texts_in(x, column)
            arrays[terms_of(column)] = text.terms.encode(texts)
            if text.tokens:
                arrays[tokens_of(column)], arrays[lengths_of_tokens(column)] = text.tokens.encode(texts)
        return arrays

    def arrays_of(self, column: int) -> tuple[str, ...]:
        if column not in self.texts:
            return ()
        of_tokens = (tokens_of(column), lengths_of_tokens(column)) if self.texts[column].tokens else ()
        return terms_of(column), *of_tokens

    def tokens_in(self, array: str) -> int:
        tokens = next((text.tokens for column, text in self.texts.items() if array == tokens_of(column)), None)
        return tokens.tokenizer.size if tokens else 0

    def with_steps(self, column: int, steps: int) -> Self:
        """For texts that have no more tokens than this."""
        text = self.texts[column]
        assert text.tokens
        shorter = text.model_copy(update={"tokens": text.tokens.model_copy(update={"steps": steps})})
        changed = (shorter if feature is text else feature for feature in self.features)
        return self.model_copy(update={"features": tuple(changed)})

    def made_up(self, count: int, random: np.random.Generator) -> Array:
        x = np.zeros((count, len(self.value_columns)))
        x[:, : len(self.features)] = super().made_up(count, random)
        for column, text in self.texts.items():
            known = text.terms.spellings
            texts = [" ".join(known[place] for place in random.integers(len(known), size=_MADE_UP_WORDS)) for _ in x]
            x[:, column], x[:, self._spans[column]] = text.hold(texts)
        return x
