"""Made-up texts for the lessons on language. Each is a few sentences, repeated in many orders, and is read by words."""

import dataclasses
import functools
import itertools
from collections.abc import Callable

import numpy as np

from neurowire.data.dataset import Dataset
from neurowire.data.kinds.text import RunningText, passage_count
from neurowire.data.splits import split_rows
from neurowire.data.text.tokens import WholeWords

_SENTENCES = 2_400  # in each text
_HELD_OUT = 0.1  # for validation, and as much again for the test
_WARD_NOTES = [
    "Ann has asthma.",
    "Ben has diabetes.",
    "Dev has gout.",
    "Ann is allergic to penicillin.",
    "Ben is allergic to penicillin.",
    *["Ann drinks tea."] * 3,
    "Ann drinks coffee.",
]
_PRONOUNS = {"Mum": "herself", "Dad": "himself", "Grandma": "herself", "Grandpa": "himself"}
_FALLS = [
    f"{opening.format(person)} and hurt {pronoun}."
    for opening in ("Poor {} fell", "Poor {} slipped", "{} fell over", "{} slipped over")
    for person, pronoun in _PRONOUNS.items()
]
_MEDICINES = [
    "Our {} gave {} for {}.".format(*words)
    for words in itertools.product(
        ("nurse", "doctor", "midwife"),
        ("aspirin", "codeine", "ibuprofen"),
        ("pain", "aches", "cramps"),
    )
]


def _repeated(name: str, title: str, sentences: list[str], context: int) -> Dataset:
    """If every sentence has `context` tokens, each passage is one sentence."""
    random = np.random.RandomState(0)
    rounds = [random.permutation(sentences) for _ in range(_SENTENCES // len(sentences))]
    last_answer = sentences[0].split()[0]  # the word after the last passage
    text = " ".join([*np.concatenate(rounds), last_answer])
    tokens = WholeWords.of(text)
    rows = passage_count(len(tokens.encode(text)), context)
    split = split_rows(rows, None, _HELD_OUT, _HELD_OUT, times=np.arange(rows))
    about = "Made up for a lesson. The same few sentences come again and again, in the held-out text too."
    return dataclasses.replace(
        RunningText.of(tokens, context).dataset(text, split), title=title, bundled=name, about=about
    )


TINY_TEXTS: dict[str, Callable[[], Dataset]] = {
    "ward-notes": functools.partial(_repeated, "ward-notes", "Ward notes", _WARD_NOTES, context=8),
    "falls": functools.partial(_repeated, "falls", "Falls", _FALLS, context=7),
    "medicines": functools.partial(_repeated, "medicines", "Medicines", _MEDICINES, context=7),
}
