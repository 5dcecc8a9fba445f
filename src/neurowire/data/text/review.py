"""The data check of a plain text."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.findings import Finding
from neurowire.data.kinds.text import PASSAGE, RunningText, passage_count
from neurowire.data.review import Review
from neurowire.data.splits import Split, split_rows
from neurowire.data.text.tokens import MOST_LETTERS, Letters, Tokens
from neurowire.errors import DataError
from neurowire.wording import counted

FEWEST = 1_000  # characters
FEWEST_PASSAGES = 10
FEW = 100_000  # characters, below which a network learns little more than spelling
USUAL_SHARES = {"validation": 0.05, "test": 0.1}
_LONG_LINE = 40  # characters. A line as long as this is seldom written twice by chance
_MANY_REPEATS = 0.1  # of the held-out text


@dataclass(frozen=True, eq=False)
class TextReview(Review):
    text: str
    letter_counts: Counter[str]
    preparation: RunningText

    @property
    def noun(self) -> str:
        return PASSAGE

    @property
    def digest(self) -> str:
        return digest_of(self.text)

    def examples(self) -> tuple[Dataset, RunningText]:
        assert self.split
        return self.preparation.dataset(self.text, self.split), self.preparation

    def how_it_was_read(self) -> str:
        tokens = self.preparation.tokens
        read = f"plain text in {self.choices.encoding}, with {counted(len(self.text), 'character')}"
        if isinstance(tokens, Letters):
            return f"{read} and {counted(tokens.count, 'different letter')}"
        return f"{read}, cut into the model’s own tokens"

    def what_it_predicts(self) -> list[str]:
        return [f"each {self.preparation.tokens.noun} from up to {self.preparation.context:,} before it"]

    @property
    def _split_by(self) -> str:
        return ", in the order of the text"

    def summary(self) -> dict[str, Any]:
        return super().summary() | {
            "kind": "text",
            "encoding": self.choices.encoding,
            "characters": len(self.text),
            "tokens": self.preparation.token_count,
            "window": self.preparation.context,
            "columns": [],
            "skipped": [],
        }


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def usual_context(characters: int) -> int:
    """A short text cannot teach what depends on much more than the last few words."""
    if characters < 10_000:
        return 16
    return 32 if characters < 300_000 else 64


def review(text: str, asked: Choices, tokens: Tokens | None = None) -> TextReview:
    """Its `tokens` are its own letters, unless a trained network already has others."""
    if asked.targets or asked.columns:
        raise DataError("it is read as plain text, which has no columns. What it predicts is the text's next letter.")
    if asked.pretrained:
        raise DataError("it is plain text, and --pretrained is for pictures and tables. Give it to the gpt2 example.")
    if len(text) < FEWEST:
        raise DataError(f"it has {counted(len(text), 'character')}, and learning to write takes at least {FEWEST:,}.")
    if not text.strip(text[0]):
        raise DataError("it is one character over and over, so there is nothing to learn.")
    counts = Counter(text)
    tokens = tokens or Letters.of(counts)
    shares = {name: share for name, share in USUAL_SHARES.items() if name not in asked.given_shares}
    window = asked.window or usual_context(len(text))
    choices = asked.model_copy(update={"read_as": "text", "window": window, **shares})
    ids = tokens.encode(text)
    rows = passage_count(len(ids), window)
    if rows < FEWEST_PASSAGES:
        raise DataError(f"it is too short for {FEWEST_PASSAGES} passages of {window:,}. Choose a shorter --window.")
    split = split_rows(rows, None, choices.validation, choices.test, times=np.arange(rows))
    findings = [*(_of_the_length(text) if isinstance(tokens, Letters) else ()), *_of_repeats(text, split)]
    if isinstance(tokens, Letters) and (lost := len(text) - len(ids)):
        message = f"Only its {MOST_LETTERS:,} commonest characters are kept, which leaves out {lost:,} of the text."
        findings.append(Finding("rare-letters", None, message, is_handled=True))
    message = "A network can recite parts of the text that it learned. Share it only with those who may read the text."
    findings.append(Finding("recites", None, message))
    return TextReview(choices, findings, split, text, counts, RunningText.of(tokens, window, len(split.training)))


def _of_the_length(text: str) -> list[Finding]:
    if len(text) >= FEW:
        return []
    message = (
        f"There are only {len(text):,} characters. That teaches a network some spelling and little more. "
        f"Real words take about {FEW:,}, and phrases take a million."
    )
    return [Finding("too-few-rows", None, message)]


def _of_repeats(text: str, split: Split) -> list[Finding]:
    cut = len(text) * len(split.training) // sum(map(len, split.parts.values()))
    learned = {line for line in text[:cut].splitlines() if len(line) >= _LONG_LINE}
    repeated = sum(len(line) for line in text[cut:].splitlines() if line in learned)
    if repeated <= _MANY_REPEATS * (len(text) - cut):
        return []
    message = (
        f"{repeated / (len(text) - cut):.0%} of the held-out text repeats lines of the training text. "
        "Reciting those will flatter the score."
    )
    return [Finding("duplicates", None, message)]
