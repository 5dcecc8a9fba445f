"""Cutting text into tokens, each of which a network knows by a number: its id."""

import functools
import re
import unicodedata
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import BeforeValidator, Field, SerializeAsAny

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.kinded import Kinded, of_its_own_kind
from neurowire.data.published.tokenizer import PublishedTokenizer
from neurowire.wording import shortened

MOST_LETTERS = 4_096  # each has a neuron of its own, and Chinese needs about this many
_STRETCH = 2**20  # characters that are encoded at a time
_WHOLE_WORDS = re.compile(r".{1,30000}(?:\Z|(?<=\S)(?= \S))|.{30000}", re.DOTALL)  # a space starts the next token
_WORD_OR_STOP = re.compile(r"\w+|\.")
_MARKS = str.maketrans({" ": "␣", "\n": "↵", "\t": "→"})


class Tokens(Kinded):
    noun: ClassVar[str]  # for one of them

    @property
    @abstractmethod
    def count(self) -> int:
        """The ids run from 0 to one less than this."""

    @abstractmethod
    def encode(self, text: str) -> Array:
        """Its ids. Whatever has no token is left out."""

    @abstractmethod
    def decode(self, ids: Sequence[int]) -> str: ...

    def name(self, token: int) -> str:
        """Its text, with marks in place of whatever cannot be seen."""
        return visible(self.decode([token]))

    @functools.cached_property
    def names(self) -> list[str]:
        return [self.name(token) for token in range(self.count)]

    def unknown_in(self, text: str) -> str:
        """The different characters that `encode` would leave out."""
        return ""

    def remark_on_unknown(self, text: str) -> str:
        """About whatever `encode` would leave out, if anything."""
        unknown = self.unknown_in(text)
        which = "that character" if len(unknown) == 1 else "those characters"
        return f"It has never seen {' '.join(visible(unknown[:12]))}, so it skips {which}." if unknown else ""


class Letters(Tokens):
    """Each character is a token."""

    kind: str = "letters"
    alphabet: str = Field(min_length=2, max_length=MOST_LETTERS)

    noun = "letter"

    @classmethod
    def of(cls, counts: Counter[str]) -> Self:
        """Those of a text or, if it has too many, its commonest."""
        return cls(alphabet="".join(sorted(letter for letter, _ in counts.most_common(MOST_LETTERS))))

    def unknown_in(self, text: str) -> str:
        return "".join(sorted(set(unicodedata.normalize("NFC", text)) - set(self.alphabet)))

    @property
    def count(self) -> int:
        return len(self.alphabet)

    def encode(self, text: str) -> Array:
        text = unicodedata.normalize("NFC", text)  # as the text that it learned was
        known = _code_points(self.alphabet)
        id_of = np.full(int(known.max()) + 2, -1, np.int16)  # the last stands for every higher code point
        id_of[known] = np.arange(len(known))
        starts = range(0, len(text) + 1, _STRETCH)
        ids = np.concatenate([id_of.take(_code_points(text[at : at + _STRETCH]), mode="clip") for at in starts])
        return np.asarray(ids[ids >= 0])

    def decode(self, ids: Sequence[int]) -> str:
        return "".join(self.alphabet[one] for one in ids)


class WholeWords(Tokens):
    """Each word is a token, whatever its capitals, and so is a full stop. It suits only a small vocabulary."""

    kind: str = "whole words"
    words: tuple[str, ...] = Field(min_length=2, max_length=MOST_LETTERS)

    noun = "word"

    @classmethod
    def of(cls, text: str) -> Self:
        spellings = {word.casefold(): word for word in _WORD_OR_STOP.findall(text)}
        return cls(words=tuple(spellings[word] for word in sorted(spellings)))

    @functools.cached_property
    def _ids(self) -> dict[str, int]:
        return {word.casefold(): token for token, word in enumerate(self.words)}

    @property
    def count(self) -> int:
        return len(self.words)

    def encode(self, text: str) -> Array:
        words = _WORD_OR_STOP.findall(text.casefold())
        return np.array([self._ids[word] for word in words if word in self._ids], np.int32)

    def decode(self, ids: Sequence[int]) -> str:
        """Each word brings the space before it, so that it can be added to any text."""
        words = (self.words[token] for token in ids)
        return "".join(word if word == "." else f" {word}" for word in words)

    def name(self, token: int) -> str:
        return self.words[token]

    def remark_on_unknown(self, text: str) -> str:
        unknown = [word for word in _WORD_OR_STOP.findall(text) if word.casefold() not in self._ids]
        return f"It skips “{shortened(unknown[-1], 20)}”, which it has never seen." if unknown else ""


class WordPieces(Tokens):
    """Words and parts of words, as a pretrained model's own tokenizer cuts them."""

    kind: str = "word pieces"
    tokenizer: PublishedTokenizer

    noun = "token"

    @property
    def count(self) -> int:
        return self.tokenizer.size

    def encode(self, text: str) -> Array:
        """A stretch at a time, since the tokenizer takes over a hundred bytes of memory for each character."""
        stretches = _WHOLE_WORDS.findall(text) or [""]
        return np.concatenate([np.array(self.tokenizer.ids_of(one), np.int32) for one in waiting.each(stretches)])

    def decode(self, ids: Sequence[int]) -> str:
        return self.tokenizer.decode(ids)


SavedTokens = Annotated[SerializeAsAny[Tokens], BeforeValidator(lambda saved: of_its_own_kind(Tokens, saved))]


def visible(text: str) -> str:
    """On one line, with marks for its spaces and its line ends."""
    return "".join(letter if letter.isprintable() else "�" for letter in text.translate(_MARKS))


def _code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
