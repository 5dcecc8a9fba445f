"""Cutting text into tokens, each of which a network knows by a number: its id."""

import functools
import unicodedata
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar, Self

import numpy as np
from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from neurowire.arrays import Array
from neurowire.data.kinded import Kinded, of_its_own_kind

if TYPE_CHECKING:
    from tokenizers import Tokenizer

MOST_LETTERS = 4_096  # each has a neuron of its own, and Chinese needs about this many
_STRETCH = 2**20  # characters that are encoded at a time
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


class WordPieces(Tokens):
    """Words and parts of words, as a pretrained model's own tokenizer cuts them."""

    kind: str = "word pieces"
    definition: str = Field(repr=False)  # what its tokenizer.json holds

    noun = "token"

    @model_validator(mode="after")
    def _can_be_read(self) -> Self:
        try:
            self._tokenizer.get_vocab_size()
        except Exception as error:  # the library raises nothing narrower
            raise ValueError(f"its tokenizer cannot be read: {error}") from None
        return self

    @functools.cached_property
    def _tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        return Tokenizer.from_str(self.definition)

    @functools.cached_property
    def count(self) -> int:
        return int(self._tokenizer.get_vocab_size())

    def encode(self, text: str) -> Array:
        valid = text.encode(errors="ignore").decode()
        return np.array(self._tokenizer.encode(valid, add_special_tokens=False).ids, np.int32)

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(ids), skip_special_tokens=False))


SavedTokens = Annotated[SerializeAsAny[Tokens], BeforeValidator(lambda saved: of_its_own_kind(Tokens, saved))]


def visible(text: str) -> str:
    """On one line, with marks for its spaces and its line ends."""
    return "".join(letter if letter.isprintable() else "�" for letter in text.translate(_MARKS))


def _code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
