"""A target that is the token which comes next in a text."""

import math
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from neurowire.arrays import Array
from neurowire.data.targets.classes import Classes, Labels
from neurowire.data.targets.target import Cut
from neurowire.data.text.tokens import Letters, SavedTokens, Tokens
from neurowire.errors import DataError
from neurowire.metrics.classification import ACCURACY
from neurowire.metrics.metric import Metric
from neurowire.metrics.text import SURPRISE
from neurowire.wording import counted


class NextToken(Classes):
    """Its classes are the ids of the tokens."""

    kind: str = "next token"
    classes: Labels = Field((), exclude=True, repr=False)  # they follow from the tokens
    tokens: SavedTokens

    metrics: ClassVar[tuple[Metric, ...]] = SURPRISE, ACCURACY
    comparison_metric = SURPRISE
    comparison_words = "The models are compared on how surprised they are by the real text, for which lower is better."
    baseline_headings: ClassVar = {"constant": "Frequencies", "linear": "Pairs"}

    @classmethod
    def of(cls, tokens: Tokens) -> Self:
        return cls(name=f"next {tokens.noun}", tokens=tokens)

    def model_post_init(self, context: Any) -> None:
        object.__setattr__(self, "classes", tuple(range(self.tokens.count)))

    @property
    def baseline_names(self) -> dict[str, str]:  # type: ignore[override]
        noun = self.tokens.noun
        return {"constant": f"going by {noun} frequencies", "linear": f"going by pairs of {noun}s"}

    @property
    def class_names(self) -> list[str]:
        return self.tokens.names

    @property
    def outline(self) -> object:
        return self.kind, self.name

    def encode(self, given: Array) -> Array:
        if given.ndim != 1 or given.dtype.kind not in "iu":
            raise DataError(f'"{self.name}" needs one id in each row.')
        return np.where((given >= 0) & (given < self.count), given, -1).astype(np.int64)

    def describe_output(self, activation: str) -> str:
        return f"{counted(self.count, self.tokens.noun)}, {activation}"

    def columns(self, said: Array, cut: Cut | None) -> dict[str, Array]:
        """Only the likeliest token, since there may be thousands."""
        guesses = [self.tokens.decode([guess]) for guess in self.guesses(said, cut).tolist()]
        return {f"predicted_{self.name}": np.array(guesses), f"probability_{self.name}": said.max(axis=1)}

    def given_words(self, given: Any) -> str:
        return self.tokens.name(int(given))

    def describe_said(self, cut: Cut | None) -> str:
        return f"the probability that each {self.tokens.noun} comes next, in the order of their ids."

    @property
    def exported_classes(self) -> list[Any]:
        """Pieces of words may not be whole characters, and so go by their ids."""
        return list(self.tokens.alphabet if isinstance(self.tokens, Letters) else self.classes)

    def describe_ids(self) -> str:
        """For an export."""
        if isinstance(self.tokens, Letters):
            return f"Each character's id is its place, from 0, among the classes: {self.tokens.alphabet!a}."
        return "The ids are those of the pretrained model's own tokenizer."

    @property
    def lead_metric(self) -> Metric:
        return SURPRISE

    @property
    def task_words(self) -> str:
        return "continue the text"

    def scored_noun(self, noun: str) -> str:
        return " ".join([*noun.split()[:-1], self.tokens.noun])

    def after_the_headline(self, figures: dict[str, Any]) -> list[str]:
        choices = math.exp(figures[SURPRISE.key])
        return [
            f"That is as unsure of each character as if it had {choices:.1f} equal choices. "
            f"Its first guess at the next {self.tokens.noun} is right {figures[ACCURACY.key]:.0%} of the time."
        ]
