"""The terms that a text is known by: its words, its pairs of words, and the short pieces of each word.

Pieces let "renewed" count as much like "renewal", forgive misspellings, and serve scripts that have no spaces.
"""

import functools
import itertools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.record import Record

MOST_TERMS = 30_000
FEWEST_SLOTS = 256  # for the terms of one text
MOST_SLOTS = 4096
PIECE_SIZES = 2, 3, 4
PIECE = "##"  # begins a piece, as it can begin no word and no pair
_NO_TERM = "(too rare to name)"  # which no text has. It stands in where no term is shared
_ALL_SLOTS = 2**26  # for all the training rows
_LETTERS_TO_COUNT = 3_000_000  # of more text than this, a sample decides the terms
_REMEMBERED_WORDS = 2**15
_STOCK_ANSWER = 20  # rows with the very same text, such as "no comment"
_WHOLE_IN_ONE_LETTER = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"  # Chinese and Japanese


@functools.cache
def word_pattern() -> re.Pattern[str]:
    """A word is a run of letters, digits and the marks that sit on them. Any other sign is a word by itself."""
    marks = "".join(chr(code) for code in range(0x300, 0x2000) if unicodedata.category(chr(code))[0] == "M")
    return re.compile(rf"(?:[^\W{_WHOLE_IN_ONE_LETTER}]++|[{marks}])++|\S")


def folded(text: str) -> str:
    """Phones and word processors curl the apostrophe that a keyboard leaves straight."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def words_in(text: str) -> list[str]:
    return word_pattern().findall(folded(text))


@functools.lru_cache(_REMEMBERED_WORDS)
def _with_its_pieces(word: str) -> tuple[str, ...]:
    if len(word) == 1:  # its pieces would only repeat it
        return (word,)
    edged = f"<{word}>"
    pieces = (edged[start : start + size] for size in PIECE_SIZES for start in range(len(edged) - size + 1))
    return word, *(PIECE + piece for piece in pieces)


def _pairs_of(words: Sequence[str]) -> Iterator[str]:
    return map(" ".join, itertools.pairwise(words))


def terms_in(text: str) -> set[str]:
    words = words_in(text)
    return set(_pairs_of(words)).union(*map(_with_its_pieces, set(words)))


def _rising(ids: Array) -> Array:
    """Each one once. For a few hundred, `np.unique` takes several times as long."""
    ordered = np.sort(ids)
    is_new = np.ones(len(ordered), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return np.asarray(ordered[is_new])


def _copied_rows(texts: Sequence[str], rows: list[int]) -> set[int]:
    """Those that repeat an earlier one's text, and so may come from the same person. Stock answers do not count."""
    counts = Counter(texts[row] for row in rows)
    if len(counts) <= len(rows) / 2:  # people chose among a few phrases
        return set()
    firsts = {texts[row]: row for row in reversed(rows)}
    return {row for row in rows if firsts[texts[row]] != row and counts[texts[row]] < _STOCK_ANSWER}


def shown(term: str) -> str:
    """A piece has dots on each side where its word goes on."""
    if not term.startswith(PIECE):
        return f"“{term}”"
    piece = term.removeprefix(PIECE)
    return ("" if piece[0] == "<" else "…") + piece.strip("<>") + ("" if piece[-1] == ">" else "…")


class Terms(Record):
    """Those that enough subjects used in the training rows, with the rarest first. A term's id is its place."""

    spellings: tuple[str, ...] = Field(min_length=1, max_length=MOST_TERMS)
    rarities: tuple[Annotated[float, Field(gt=0, le=100)], ...]  # each one's inverse document frequency
    slots: int = Field(ge=1, le=MOST_SLOTS)  # a text with more terms keeps its rarest

    @model_validator(mode="after")
    def _has_a_rarity_for_each(self) -> Self:
        if len(self.spellings) != len(self.rarities):
            raise ValueError("the terms do not fit their rarities")
        return self

    @classmethod
    def fit(cls, texts: Sequence[str], subjects: Array | None, fewest_subjects: int) -> Self:
        share = min(1, _LETTERS_TO_COUNT / max(1, sum(map(len, texts))))
        rows = np.random.default_rng(0).permutation(len(texts))[: math.ceil(share * len(texts))]
        whose = rows if subjects is None else subjects[rows]
        in_texts = Counter[str]()
        by_subjects = Counter[str]()
        sizes = []
        copies = _copied_rows(texts, rows.tolist())
        ordered = sorted(zip(whose.tolist(), rows.tolist(), strict=True))
        for _, own in itertools.groupby(waiting.each(ordered), key=lambda pair: pair[0]):
            used = set[str]()
            for _, row in own:
                terms = terms_in(texts[row])
                in_texts.update(terms)
                sizes.append(len(terms))
                if row not in copies:
                    used |= terms
            by_subjects.update(used)
        shared = [term for term, count in by_subjects.items() if count >= fewest_subjects]
        kept = sorted(shared, key=lambda term: (in_texts[term], term))[-MOST_TERMS:] or [_NO_TERM]
        rarities = [round(1 + math.log(len(rows) / max(1, in_texts[term])), 1) for term in kept]
        wanted = min(float(np.quantile(sizes, 0.995)), _ALL_SLOTS / len(texts), MOST_SLOTS)
        slots = max(FEWEST_SLOTS, 128 * math.ceil(wanted / 128))
        return cls(spellings=tuple(kept), rarities=tuple(rarities), slots=slots)

    @functools.cached_property
    def ids(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.spellings)}

    @property
    def rarity_array(self) -> Array:
        return np.array(self.rarities, np.float32)

    def commonest_words(self, count: int) -> list[str]:
        words = (term for term in reversed(self.spellings) if " " not in term and term[0].isalnum())
        return list(itertools.islice(words, count))

    def knows_any_of(self, text: str) -> bool:
        return not self.ids.keys().isdisjoint(terms_in(text))

    def strengths_in(self, text: str) -> tuple[Array, Array]:
        """The ids of one text's terms, and their TF-IDF."""
        ids = self.encode([text])[0].astype(int)
        ids = ids[ids < len(self.spellings)]
        rarities = self.rarity_array[ids]
        return ids, rarities / (np.linalg.norm(rarities) or 1)

    def _known_among(self, terms: Iterable[str]) -> Array:
        return np.array([one for one in map(self.ids.get, terms) if one is not None], np.int32)

    def encode(self, texts: Sequence[str]) -> Array:
        """Each text's ids in rising order, filled out with the id that comes after the last."""

        @functools.lru_cache(_REMEMBERED_WORDS)
        def ids_of(word: str) -> Array:
            return self._known_among(_with_its_pieces(word))

        encoded = np.full((len(texts), self.slots), len(self.ids), np.float32)
        first_rows: dict[str, int] = {}
        for row, text in enumerate(texts):
            if not row % 64:
                waiting.give_way()
            if (first := first_rows.setdefault(text, row)) < row:
                encoded[row] = encoded[first]
                continue
            words = words_in(text)
            found = np.concatenate([self._known_among(_pairs_of(words)), *map(ids_of, set(words))])
            known = _rising(found)[: self.slots]
            encoded[row, : len(known)] = known
        return encoded
