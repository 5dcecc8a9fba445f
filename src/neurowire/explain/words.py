"""Which words matter: in one text, by leaving each out, and over all, by giving the network each word alone."""

import math
import re
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.charts.chart import Chart, Series
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import TextRows
from neurowire.data.targets import Target
from neurowire.data.words.terms import folded, word_pattern
from neurowire.model.predictor import PreparedPredictor

MOST_BARS = 10
_COMMON_WORDS = 2000  # that are tried alone
_COMMON_WORDS_IF_PRETRAINED = 400
_LETTERS = 400_000  # in all the versions of one text that are tried
_LETTERS_IF_PRETRAINED = 8_000
_LEAST_CHANCE = 1e-7


@dataclass(frozen=True, eq=False)
class MarkedText:
    column: str
    text: str
    spans: list[tuple[int, int]]  # of its words, in letters
    pushes: Array  # for each: how much lower the answer is without that word
    about: str  # the answer
    is_full: bool  # whether it has filled its room, so that any more would not be read


def _texts_of(model: PreparedPredictor) -> TextRows:
    assert isinstance(model.preparation, TextRows)
    return model.preparation


def _answers_to(model: PreparedPredictor, target: Target, example: Array, column: int, texts: list[str]) -> Array:
    """With each text in place of the example's own. For classes it is log-odds, which go on rising near 100%."""
    x = _texts_of(model).with_texts(example, column, texts)
    x[:, column] = example[column]  # so that an empty text does not count as a missing one
    said = model.predict(x)[target.name].astype(float)
    if not target.encodes_as_labels:
        return said
    others = said.sum(axis=1, keepdims=True) - said
    return np.asarray(np.log(said.clip(_LEAST_CHANCE)) - np.log(others.clip(_LEAST_CHANCE)))


def marked_texts(model: PreparedPredictor, target: Target, about: int, example: Array) -> list[MarkedText]:
    """One for each column of text. `about` is a class's place."""
    return [_marked(model, target, about, example, column) for column in _texts_of(model).texts]


def _marked(model: PreparedPredictor, target: Target, about: int, example: Array, column: int) -> MarkedText:
    """A word is left out wherever it comes. In a long text, a few neighbours go together and share the effect."""
    feature = _texts_of(model).texts[column]
    (text,) = _texts_of(model).texts_in(example[None], column)
    matches = list(word_pattern().finditer(text))
    words = list(dict.fromkeys(folded(match[0]) for match in matches))
    affordable = max(8, (_LETTERS_IF_PRETRAINED if feature.tokens else _LETTERS) // max(1, len(text)))
    together = max(1, math.ceil(len(words) / affordable))
    groups = {word: place // together for place, word in enumerate(words)}
    owners = np.array([groups[folded(match[0])] for match in matches], int)
    sizes = np.bincount(np.array(list(groups.values()), int))
    versions = [
        _without(text, [matches[one] for one in np.flatnonzero(owners == group)]) for group in range(len(sizes))
    ]
    said = _answers_to(model, target, example, column, [text, *versions])[:, about]
    pushes = np.nan_to_num((said[0] - said[1:]) / sizes)[owners]
    spans = [match.span() for match in matches]
    return MarkedText(feature.name, text, spans, pushes, target.explained_words(about), feature.is_full(text))


def _without(text: str, matches: list[re.Match[str]]) -> str:
    starts = [0, *(match.end() for match in matches)]
    stops = [*(match.start() for match in matches), len(text)]
    return " ".join(text[start:stop] for start, stop in zip(starts, stops, strict=True))


def word_effects(model: PreparedPredictor, data: Dataset, target: Target, column: int) -> tuple[list[str], Array]:
    """The commonest words, and how far each moves every answer from that for an empty text: (words, answers).

    They come from the terms that the network knows, so none is a word that only a few subjects used.
    """
    feature = _texts_of(model).texts[column]
    words = feature.terms.commonest_words(_COMMON_WORDS_IF_PRETRAINED if feature.tokens else _COMMON_WORDS)
    said = _answers_to(model, target, data.x[data.split.training[0]], column, ["", *words])
    return words, np.nan_to_num(said[1:] - said[0])


def words_chart(model: PreparedPredictor, data: Dataset, target: Target, about: int, column: int) -> Chart:
    words, effects = word_effects(model, data, target, column)
    pushes = effects[:, about]
    order = np.argsort(-pushes, kind="stable")
    if target.count > 2:  # the words against one class are only those for all the others
        shown = order[:MOST_BARS]
    else:
        shown = np.delete(order, slice(MOST_BARS // 2, max(MOST_BARS // 2, len(order) - MOST_BARS // 2)))
    across = "change in log-odds" if target.encodes_as_labels else f"change in {target.axis(about)[0]}"
    bars = Series("bars", pushes[shown], np.arange(len(shown)))
    title = f"Words for {target.explained_words(about)}"
    caption = f"in {model.preparation.column_names[column]}"
    return Chart(title, caption, across, "", [bars], [words[place] for place in shown])
