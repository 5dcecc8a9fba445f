"""Between the ids that a network reads, and the text that a person does."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.data.kinds import RunningText
from neurowire.data.kinds.text_rows import TextRows, tokens_of
from neurowire.data.preparation import EXAMPLES, Preparation
from neurowire.data.text.tokens import Letters, visible
from neurowire.errors import DataError
from neurowire.wording import counted, shortened


class TypedExample(NamedTuple):
    example: Array
    remark: str  # about what was left out


class Spelling:
    """Of bare ids, which are written as numbers. It never changes, so any thread may use it."""

    noun = "token"

    def __init__(self, preparation: Preparation) -> None:
        self._preparation = preparation
        self.count = preparation.token_count

    @staticmethod
    def of(preparation: Preparation, array: str = EXAMPLES) -> "Spelling | None":
        """For one of the arrays that the engine reads. None unless that holds tokens."""
        if not preparation.tokens_in(array):
            return None
        if isinstance(preparation, TextRows):
            return ColumnSpelling(preparation, next(one for one in preparation.texts if tokens_of(one) == array))
        if isinstance(preparation, RunningText):
            return TextSpelling(preparation)
        return Spelling(preparation)

    def name(self, token: int) -> str:
        return str(token)

    def text_of(self, example: Array) -> str:
        return self.written([int(token) for token in example[~np.isnan(example)]])

    def written(self, ids: Sequence[int]) -> str:
        return " ".join(map(str, ids))

    def read(self, text: str) -> list[int]:
        words = text.replace(",", " ").split()
        for word in words:
            if not (word.isdecimal() and len(word) < 10 and int(word) < self.count):
                raise DataError(f"“{shortened(word, 12)}” is not an id from 0 to {self.count - 1:,}.")
        return [int(word) for word in words]

    def example_for(self, text: str, like: Array | None = None) -> TypedExample:
        """If an example has more in it than its text, the rest is taken from the one that it is `like`."""
        return self.example_of(self.read(text))

    def example_of(self, ids: Sequence[int]) -> TypedExample:
        """Of too many, the last are kept."""
        room = self._preparation.shape[0]
        fewest = 1 if self._preparation.has_lengths else room
        if len(ids) < fewest:
            raise DataError(f"It needs at least {counted(fewest, self.noun)}.")
        kept = ids[-room:]
        example = np.full((room, 1), np.nan, np.float32)
        example[: len(kept), 0] = kept
        return TypedExample(example, f"It reads only the last {counted(room, self.noun)}." if len(ids) > room else "")


class TextSpelling(Spelling):
    """Of letters, words, or pieces of words."""

    def __init__(self, preparation: RunningText) -> None:
        super().__init__(preparation)
        self._tokens = preparation.tokens
        self.noun = self._tokens.noun

    def name(self, token: int) -> str:
        return self._tokens.names[token]

    def written(self, ids: Sequence[int]) -> str:
        return self._tokens.decode(ids)

    def read(self, text: str) -> list[int]:
        return list(self._tokens.encode(text).tolist())

    def example_for(self, text: str, like: Array | None = None) -> TypedExample:
        if not isinstance(self._tokens, Letters):
            text = text.rstrip(" ")  # a space belongs to the word after it, and alone it makes a model talk nonsense
        typed = super().example_for(text)
        return typed._replace(remark=self._tokens.remark_on_unknown(text) or typed.remark)


class ColumnSpelling(Spelling):
    """Of a table's column of free text, as a pretrained model reads it."""

    def __init__(self, rows: TextRows, column: int) -> None:
        super().__init__(rows)
        tokens = rows.texts[column].tokens
        assert tokens
        self._rows = rows
        self._column = column
        self._tokens = tokens
        self.count = tokens.tokenizer.size

    def name(self, token: int) -> str:
        return visible(self._tokens.tokenizer.decode([token]))

    def text_of(self, example: Array) -> str:
        return self._rows.texts_in(example[None], self._column)[0]

    def example_for(self, text: str, like: Array | None = None) -> TypedExample:
        if like is None:
            raise DataError("It needs a row to put the text in.")
        is_cut = self._tokens.are_cut([text])[0]
        remark = f"It reads only the first {counted(self._tokens.steps, self.noun)}." if is_cut else ""
        return TypedExample(self._rows.with_texts(like, self._column, [text])[0], remark)
