"""A target that is one of some classes."""

import functools
from typing import Any, ClassVar

import numpy as np
from pydantic import Field, PositiveFloat, StrictBool, StrictInt

from neurowire.arrays import Array
from neurowire.data.choices import plain
from neurowire.data.privacy import rounded
from neurowire.data.targets.events import event_among
from neurowire.data.targets.target import Cut, OutputActivation, Target
from neurowire.data.targets.unnamed_classes import ANOTHER
from neurowire.errors import DataError
from neurowire.metrics.classification import ACCURACY, AUC, BRIER, LOG_LOSS
from neurowire.metrics.metric import Metric
from neurowire.wording import chance_text, counted

MOST_CLASSES = 2_000
LOPSIDED = 0.75  # the commonest class's share, past which accuracy misleads
Labels = tuple[StrictBool, ...] | tuple[StrictInt, ...] | tuple[str, ...]


class Classes(Target):
    kind: str = "classes"
    classes: Labels = Field(min_length=3, max_length=MOST_CLASSES)
    shares: tuple[PositiveFloat, ...] = ()  # of the training rows, for each class. Format 2 did not keep them

    metrics: ClassVar[tuple[Metric, ...]] = ACCURACY, AUC, BRIER, LOG_LOSS
    curve_metric = ACCURACY
    comparison_metric = BRIER
    comparison_words = "The models are compared on their chances, by the Brier score, for which lower is better."
    encodes_as_labels = True
    baseline_names: ClassVar = {"constant": "giving every row the same chances", "linear": "a logistic model"}
    baseline_headings: ClassVar = {"constant": "Same chances", "linear": "Logistic model"}

    @property
    def class_names(self) -> list[str]:
        return [str(label) for label in self.classes]

    def case_words(self, label: str) -> str:
        """They follow "a row where"."""
        return f'"{self.name}" is {label}'

    @property
    def is_lopsided(self) -> bool:
        return max(self.shares, default=0) > LOPSIDED

    def require_suits(self, shape: tuple[int, ...]) -> None:
        if len(self.shares) not in (0, len(self.classes)):
            raise ValueError("the shares do not fit the classes")

    @property
    def outline(self) -> object:
        return self.kind, self.name, self.classes

    def encode(self, given: Array) -> Array:
        """Each row's place among the classes: −1 for a class that training never saw."""
        if given.ndim != 1:
            raise DataError(f'"{self.name}" needs one class in each row.')
        places = {key: place for place, label in enumerate(self.classes) for key in (label, str(label))}
        labels, rows = np.unique(given, return_inverse=True)
        codes = np.array([places.get(label, places.get(str(label), -1)) for label in labels.tolist()], np.int64)
        if len(codes) and (codes < 0).all():
            raise DataError(f'None of the labels (such as "{labels[0]}") is one of the classes of "{self.name}".')
        return codes[rows]

    def respelt(self, given: Array) -> Array:
        spelt = {plain(str(label)): label for label in self.classes}
        return self.pooled(np.array([spelt.get(plain(str(label)), label) for label in given.tolist()]))

    def pooled(self, given: Array) -> Array:
        """If none is known, they are more likely misspelt than rare."""
        if ANOTHER not in self.classes:
            return given
        labels = given.astype(str)
        are_known = np.isin(labels, self.class_names)
        return np.where(are_known, labels, ANOTHER) if are_known.any() else given

    def accepts(self, given: object) -> bool:
        return given in self.classes

    @property
    def answer_choices(self) -> tuple[Any, ...]:
        return self.classes

    @property
    def is_one_value(self) -> bool:
        return True

    @property
    def usual_activation(self) -> OutputActivation:
        return "softmax"

    def neuron_count(self, activation: str) -> int:
        return len(self.classes)

    def describe_output(self, activation: str) -> str:
        return f"{counted(len(self.classes), 'class')}, {activation}"

    def imported_activation(self, neurons: int) -> str:
        return "softmax" if neurons == len(self.classes) else "auto"

    def _class_weights(self, chosen: str | dict[Any, float], shares: Array) -> Array:
        if isinstance(chosen, str):
            return np.asarray(1 / len(shares) / shares)
        return np.array([chosen.get(label, 1.0) for label in self.class_names])

    def _shares_in(self, encoded: Array) -> Array:
        return np.asarray(np.maximum(1, np.bincount(encoded, minlength=len(self.classes))) / len(encoded))

    def row_weights(self, encoded: Array, training: Array, chosen: str | dict[Any, float]) -> Array | None:
        if chosen == "equal":
            return None
        return np.asarray(self._class_weights(chosen, self._shares_in(encoded[training]))[encoded])

    def tilt(self, encoded: Array, row_weights: Array, activation: str, neurons: int) -> Array | None:
        """Weighting a class multiplies its odds. A class whose weight is 0 is never seen, which cannot be undone."""
        if activation not in ("softmax", "sigmoid"):
            return None
        shares = self._shares_in(encoded)
        weights = np.ones(len(shares))
        weights[encoded] = np.where(row_weights > 0, row_weights, 1)
        if activation == "softmax":
            return np.asarray(np.log(weights))
        of_the_others = (shares @ weights - shares * weights) / (shares.sum() - shares)
        return np.asarray(np.log(weights / of_the_others)[-neurons:])

    @property
    def weighable_labels(self) -> list[str]:
        return self.class_names

    def curve_values(self, engine_scores: Array) -> Array:
        return engine_scores

    @property
    def ranking_metric(self) -> Metric:
        return AUC if self.is_lopsided else ACCURACY

    def ranking_value(self, engine_score: float, encoded: Array) -> float | None:
        return None if self.is_lopsided else engine_score

    @property
    def lead_metric(self) -> Metric:
        return self.ranking_metric

    @property
    def count(self) -> int:
        return len(self.classes)

    @property
    def said_names(self) -> list[str]:
        return self.class_names

    def decode(self, neurons: Array) -> Array:
        if neurons.shape[1] == 1:
            yes = np.clip(neurons, 0, 1)
            return np.hstack([1 - yes, yes])
        # Neurons that are not a softmax may all be negative. Shifting those rows keeps the strongest on top.
        neurons = neurons.astype(np.float64)
        hopeless = neurons.max(axis=1, keepdims=True) <= 0
        strengths = np.maximum(neurons - hopeless * neurons.min(axis=1, keepdims=True), 1e-30)
        return np.asarray(strengths / strengths.sum(axis=1, keepdims=True), np.float32)

    def guesses(self, said: Array, cut: Cut | None) -> Array:
        """Each row's answer, as a place among the classes."""
        return np.asarray(said.argmax(axis=1))

    def columns(self, said: Array, cut: Cut | None) -> dict[str, Array]:
        answer_name, labels, chance_names = _column_parts(self.name, *self.classes)
        columns = {answer_name: labels[self.guesses(said, cut)]}
        columns.update(zip(chance_names, said.T))  # noqa: B905 (checking takes a tenth of one example's time)
        return columns

    def words_for(self, said: Array, cut: Cut | None = None) -> tuple[str, str]:
        return self.class_names[said.argmax()], f"{said.max():.0%} sure"

    def given_words(self, given: Any) -> str:
        return str(given)

    def describe_said(self, cut: Cut | None) -> str:
        return f"the probability of each of {self.class_names!a}."

    def as_truth(self, given: Array) -> Array:
        return self.encode(given)

    def errors(self, said: Array, truth: Array, cut: Cut | None) -> Array:
        return np.asarray(self.guesses(said, cut) != truth, float)

    def residuals(self, said: Array, truth: Array) -> Array:
        """Of the class's place, which for two classes is the event less its chance."""
        return np.asarray(truth - said @ np.arange(said.shape[1]))

    def doubts(self, said: Array, cut: Cut | None) -> Array:
        return np.asarray(-said[np.arange(len(said)), self.guesses(said, cut)])

    def mistakes(self, errors: Array) -> Array:
        return np.flatnonzero(errors)

    def row_words(self, said: Array, truth: Array, cut: Cut | None) -> str:
        names = self.class_names
        guess = self.guesses(said[None], cut)[0]
        if guess == truth:
            return f"{names[guess]}  {said[guess]:.0%}"
        return f"× {names[guess]}, is {names[int(truth)] if truth >= 0 else 'new'}"

    def constant_answers(self, given: Array) -> dict[str, Array]:
        codes = self.encode(given)
        return {"constant": np.bincount(codes[codes >= 0], minlength=len(self.classes)) / len(codes)}

    def after_the_headline(self, figures: dict[str, Any]) -> list[str]:
        if unknown := figures.get("unknown_labels"):
            rows = counted(unknown, "row")
            return [f"That counts as wrong {rows} with a label that training never saw, which the AUC leaves out."]
        return []

    def explained_place(self, said: Array, cut: Cut | None) -> int:
        return int(self.guesses(said[None], cut)[0])

    def explained_words(self, place: int) -> str:
        return self.class_names[place]

    def axis(self, place: int) -> tuple[str, float]:
        return f"chance of {self.class_names[place]} (%)", 100

    def value_words(self, value: float) -> str:
        return f"{value:.0%}"

    def shuffling_error(self, said: Array, truth: Array) -> float:
        """The log loss, which moves sooner than accuracy does."""
        chances = said[np.arange(len(truth)), truth]
        return float(-np.log(chances.clip(1e-6))[truth >= 0].mean())

    @property
    def shuffling_error_name(self) -> str:
        return "log loss"

    def bands(self, given: Array) -> tuple[Array, list[str]]:
        return self.encode(given), self.class_names


class YesOrNo(Classes):
    """Two classes. One is the positive class, which is the answer when its chance is over a threshold."""

    kind: str = "yes or no"
    classes: Labels = Field(min_length=2, max_length=2)

    @property
    def usual_activation(self) -> OutputActivation:
        return "sigmoid"

    def neuron_count(self, activation: str) -> int:
        """One neuron says how strongly the answer is the second class."""
        return 2 if activation == "softmax" else 1

    def guesses(self, said: Array, cut: Cut | None) -> Array:
        """The threshold rule."""
        if cut is None or cut[1] == 0.5:
            return np.asarray(said.argmax(axis=1))
        positive, threshold = cut
        return np.where(said[:, positive] > threshold, positive, 1 - positive)

    def words_for(self, said: Array, cut: Cut | None = None) -> tuple[str, str]:
        if cut is None:
            return super().words_for(said)
        names = self.class_names
        return names[self.guesses(said[None], cut)[0]], f"{chance_text(said[cut[0]])} chance of {names[cut[0]]}"

    def row_words(self, said: Array, truth: Array, cut: Cut | None) -> str:
        """It gives the positive class's chance, whatever the answer."""
        if cut is None:
            return super().row_words(said, truth, cut)
        names = self.class_names
        positive = names[cut[0]]
        chance = f"{chance_text(said[cut[0]])} {'risk' if positive.isdigit() else positive}"
        actual = names[int(truth)] if truth >= 0 else "new"
        mark = "" if self.guesses(said[None], cut)[0] == truth else "× "
        return f"{mark}{chance}, is {actual}"

    def describe_said(self, cut: Cut | None) -> str:
        rule = f" The answer is {self.class_names[cut[0]]!a} when that is over {cut[1]:g}." if cut else ""
        return super().describe_said(cut) + rule

    def cut_at(self, positive: str, threshold: float) -> Cut | None:
        names = self.class_names
        return (names.index(positive), threshold) if positive in names else None

    def cut_for_weights(self, chosen: str | dict[Any, float]) -> Cut | None:
        if chosen == "equal" or not self.shares:
            return None
        weights = self._class_weights(chosen, np.array(self.shares))
        positive, _ = self.usual_cut(None)
        return (positive, round(float(weights[1 - positive] / weights.sum()), 4)) if weights.all() else None

    def usual_cut(self, given: Array | None) -> Cut:
        """The positive class is the event, where the labels show which that is. Otherwise it is the rarer one."""
        event = event_among(self.class_names)
        if event is not None:
            return event, 0.5
        if self.shares:
            return int(self.shares[1] <= self.shares[0]), 0.5
        is_the_second_rarer = given is None or np.mean(self.encode(given) == 1) <= 0.5
        return int(is_the_second_rarer), 0.5


@functools.lru_cache(64, typed=True)
def _column_parts(name: str, *classes: object) -> tuple[str, Array, list[str]]:
    """Kept, since making them would take a good part of the time of one example's prediction."""
    return f"predicted_{name}", np.array(classes), [f"probability_{name}_{label}" for label in classes]


def classes_among(name: str, given: Array) -> Classes:
    classes, counts = np.unique(given, return_counts=True)
    if len(classes) < 2:
        raise DataError(f'"{name}" is "{classes[0]}" in every training row, so there is nothing to learn.')
    if len(classes) > MOST_CLASSES:
        raise DataError(
            f'"{name}" has {len(classes):,} classes, and the limit is {MOST_CLASSES:,}. '
            "If it is a number to predict, give it as floats."
        )
    kind = YesOrNo if len(classes) == 2 else Classes
    shares = tuple(rounded(count / len(given), 3) for count in counts.tolist())
    return kind(name=name, classes=tuple(classes.tolist()), shares=shares)
