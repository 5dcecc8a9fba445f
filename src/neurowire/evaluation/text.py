"""Scoring a network that continues text: how surprised it is by each token of a text that it has not seen.

There may be millions of tokens and thousands of chances for each. So a model's answer for a token is cut down at once
to two numbers: its surprise at the real token, and the id of the one that it thought likeliest.
"""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import RunningText
from neurowire.data.targets import NextToken
from neurowire.errors import DataError
from neurowire.evaluation.predictions import Predictions
from neurowire.metrics.classification import SMALLEST_CHANCE
from neurowire.metrics.dependence import Dependence
from neurowire.model.forward import Forward
from neurowire.model.model import Model
from neurowire.network import edits, next_token
from neurowire.network.lowering import Lowered

NEEDS_A_TEXT = "A network that continues text is scored on a running text. Give it a text file."
_CHANCES_AT_ONCE = 2**22
_MOST_WORK = 2e11  # multiplications, for a network that must run once for each token
_FEWEST_SAMPLED = 200  # tokens
_STRETCH = 256  # tokens in a row, which are too alike to count as separate evidence


@dataclass(frozen=True, eq=False)
class TokenPredictions(Predictions):
    """It has a place for each token. `said` holds the surprise in nats for each character, and the likeliest id."""

    @property
    def surprises(self) -> Array:
        return self.said[:, 0]

    @functools.cached_property
    def guesses(self) -> Array:
        return self.said[:, 1].astype(int)

    @functools.cached_property
    def errors(self) -> Array:
        return np.asarray(self.guesses != self.truth, float)

    @functools.cached_property
    def doubts(self) -> None:
        return None

    def among(self, groups: Array | None, times: Array | None) -> Predictions:
        return self if groups is None else replace(self, dependence=Dependence(groups))

    def words(self, place: int) -> str:
        guess = self.target.given_words(self.guesses[place])
        return f"× {guess}, is {self.target.given_words(self.truth[place])}" if self.errors[place] else guess


def _cut_down(chances: Array, truth: Array) -> Array:
    chances = np.nan_to_num(chances)
    of_the_truth = np.take_along_axis(chances, truth[..., None], axis=-1)[..., 0]
    return np.stack([-np.log(of_the_truth.clip(SMALLEST_CHANCE)), chances.argmax(axis=-1)], axis=-1, dtype=np.float32)


def _for_each_character(said: Array, truth: Array, target: NextToken) -> Array:
    """A token may be several characters."""
    characters = max(1, len(target.tokens.decode(truth.tolist())))
    return np.asarray(said * np.array([len(truth) / characters, 1], np.float32))


class Counts:
    """The baselines: how often each token comes, alone and after each other token."""

    def __init__(self, preparation: RunningText, x: Array, following: Array) -> None:
        self._size = size = preparation.token_count
        before = x[..., 0].astype(np.int64)
        after = np.column_stack([before[:, 1:], following])
        self._shares = (np.bincount(after.ravel(), minlength=size) + 1) / (after.size + size)
        self._totals = np.bincount(before.ravel(), minlength=size)
        self._pairs, self._counts = np.unique(before * size + after, return_counts=True)
        self._likeliest_after = np.full(size, self._shares.argmax())
        firsts, seconds = np.divmod(self._pairs[np.argsort(-self._counts, kind="stable")], size)
        seen, commonest = np.unique(firsts, return_index=True)
        self._likeliest_after[seen] = seconds[commonest]

    def by_frequency(self, before: Array, truth: Array) -> Array:
        return np.column_stack([-np.log(self._shares[truth]), np.full(len(truth), self._shares.argmax())])

    def by_pairs(self, before: Array, truth: Array) -> Array:
        """One more count is shared out by frequency, so that a pair that never came is not impossible."""
        pairs = before * self._size + truth
        places = np.searchsorted(self._pairs, pairs).clip(max=len(self._pairs) - 1)
        counts = np.where(self._pairs[places] == pairs, self._counts[places], 0)
        chances = (counts + self._shares[truth]) / (self._totals[before] + 1)
        return np.column_stack([-np.log(chances), self._likeliest_after[before]])


@dataclass(frozen=True, eq=False)
class TokenRule:
    """A baseline. Its examples are single tokens, each with the one that came before it."""

    name: str  # of the target
    rule: Callable[[Array, Array], Array]

    def predict(self, x: Array) -> dict[str, Array]:
        return {self.name: self.rule(x[:, 0], x[:, 1])}


def baselines(preparation: RunningText, data: Dataset) -> dict[str, TokenRule]:
    """Counting pairs is what a linear model of the last token comes to."""
    name = preparation.next_token.name
    rows = data.split.training
    counts = Counts(preparation, data.x[rows], data.targets[name][rows])
    return {"constant": TokenRule(name, counts.by_frequency), "linear": TokenRule(name, counts.by_pairs)}


def scored(
    model: Model,
    rivals: Mapping[str, Any],
    x: Array,
    following: Array,
    rows: Array | None,
    most_work: float = _MOST_WORK,
) -> tuple[TokenPredictions, dict[str, Array], dict[str, Any]]:
    """For passages that follow each other: the network's answers, the baselines', and any note about them."""
    preparation = model.preparation
    assert isinstance(preparation, RunningText)
    target = preparation.next_token
    following = target.encode(following)
    if x.shape[1:] != preparation.shape or not np.array_equal(x[1:, 0, 0], following[:-1]) or np.isnan(x).any():
        raise DataError(NEEDS_A_TEXT)
    ids = np.append(x.ravel(), following[-1]).astype(np.int64)
    places = np.arange(1, len(ids))  # of the tokens that are scored
    about = {}
    if forwards := _at_every_step(model):
        said = _in_overlapping_windows(forwards, preparation, ids)
    else:
        places = places[:: -(-len(places) // max(_FEWEST_SAMPLED, int(most_work // model.work)))]
        said = _one_by_one(model, preparation, ids, places)
        if len(places) < len(ids) - 1:
            about["note"] = (
                f"This network must run once for each {target.tokens.noun}, so it is scored on {len(places):,} of "
                "them, evenly spread."
            )
    truth = ids[places]
    passages = (places - 1) // preparation.context
    network = TokenPredictions(
        target,
        passages if rows is None else rows[passages],
        truth,
        _for_each_character(said, truth, target),
        dependence=Dependence(places // _STRETCH),
    )
    pairs = np.column_stack([ids[places - 1], truth])
    others = {
        name: _for_each_character(rival.predict(pairs)[target.name], truth, target)
        for name, rival in rivals.items()
        if isinstance(rival, TokenRule)
    }
    return network, others, about


def _at_every_step(model: Model) -> list[Forward]:
    """For each member, the chances after every step of an example. There are none if a step could see the next."""
    output = model.lowered.answers[0].node
    lowered = Lowered(edits.configure(model.network, output, every_step=True), model.preparation, batch=1)
    chances = None if lowered.blocker else next_token.honest_chances(lowered.answers[0])
    return [Forward([chances], member.weights) for member in model.members] if chances else []


def _in_overlapping_windows(forwards: list[Forward], preparation: RunningText, ids: Array) -> Array:
    """Each token is scored in the window that shows most of what came before it, much as when the network writes."""
    context = preparation.context
    last_start = len(ids) - 1 - context
    starts = np.append(np.arange(0, last_start, max(1, context // 2)), last_start)
    windows = sliding_window_view(ids, context + 1)
    said = np.empty((len(ids) - 1, 2), np.float32)
    at_once = max(1, _CHANCES_AT_ONCE // (context * preparation.token_count))
    done = 0
    for first in range(0, len(starts), at_once):
        some = starts[first : first + at_once]
        arrays = preparation.for_the_engine(windows[some, :-1, None].astype(np.float32))
        with waiting.stage(first / len(starts), (first + len(some)) / len(starts)):
            chances = np.mean([forward(arrays)[0] for forward in forwards], axis=0)
        for start, answers in zip(some, _cut_down(chances, windows[some, 1:]), strict=True):
            said[done : start + context] = answers[done - start :]
            done = start + context
    return said


def _one_by_one(model: Model, preparation: RunningText, ids: Array, places: Array) -> Array:
    at_once = max(1, min(1024, _CHANCES_AT_ONCE // preparation.token_count))
    parts = []
    for first in range(0, len(places), at_once):
        some = places[first : first + at_once]
        x = np.stack([preparation.example_of(ids[max(0, at - preparation.context) : at].tolist()) for at in some])
        with waiting.stage(first / len(places), (first + len(some)) / len(places)):
            parts.append(_cut_down(model.predict(x)[preparation.next_token.name], ids[some]))
    return np.concatenate(parts)
