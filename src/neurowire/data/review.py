"""Data that has been read and checked, with every choice about it settled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.findings import Finding, setting
from neurowire.data.preparation import Preparation
from neurowire.data.splits import Split
from neurowire.wording import counted, listed

FEWEST = 8
FEW = 100
RARE_COUNT = 10
RARE_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Review:
    choices: Choices
    findings: list[Finding]
    split: Split | None  # None with no target, or with one that cannot be used

    @property
    def blocker(self) -> Finding | None:
        return next((finding for finding in self.findings if finding.blocks), None)

    @property
    def noun(self) -> str:
        raise NotImplementedError

    @property
    def digest(self) -> str:
        """Knows the same data again."""
        raise NotImplementedError

    def examples(self) -> tuple[Dataset, Preparation]:
        raise NotImplementedError

    def how_it_was_read(self) -> str:
        raise NotImplementedError

    def what_it_predicts(self) -> list[str]:
        raise NotImplementedError

    def how_it_is_split(self) -> str:
        training, validation, test = map(len, self.split.parts.values()) if self.split else [0] * 3
        return f"{counted(training, self.noun)} train, {validation:,} validate and {test:,} test{self._split_by}."

    @property
    def _split_by(self) -> str:
        return ""

    def summary(self) -> dict[str, Any]:
        return {
            "findings": [finding.summary() for finding in self.findings],
            "split": self.split and {name: len(rows) for name, rows in self.split.parts.items()},
        }


def rare_classes(
    name: str, classes: Sequence[str], counts: Array, choices: Choices, noun: str
) -> tuple[list[str], Finding | None]:
    fewest = np.clip(counts.max() / 2, 3, RARE_COUNT)  # in a small table, even the commonest class has few
    rare = np.flatnonzero((counts < fewest) | (counts < RARE_SHARE * counts.sum() * min(1, 4 / len(counts))))
    if not (names := [classes[place] for place in rare[np.argsort(counts[rare])]]):
        return [], None
    message = (
        f'In "{name}", {listed(names, 4)} {"are" if len(names) > 1 else "is"} rare, with as few as '
        f"{counted(int(counts.min()), noun)}. A network may learn to ignore a rare class, and still score well."
    )
    if choices.balanced:
        message += " They are weighted to count as much as the others, and the chances stay true risks."
        fixes = {f"Count {noun}s equally again": setting(balanced=False)}
        return names, Finding("rare-class", name, message, fixes, is_handled=True)
    if len(classes) == 2:
        message += " So it is judged by its AUC. After training, choose a threshold that finds enough of them."
        return names, Finding("rare-class", name, message)
    fixes = {"Make rare classes count more": setting(balanced=True)}
    return names, Finding("rare-class", name, message, fixes, "--balanced")


def of_the_size(labelled: int, unlabelled: int, choices: Choices, noun: str) -> list[Finding]:
    findings = []
    if unlabelled:
        message = (
            f"{counted(unlabelled, noun)} with no answer {'is' if unlabelled == 1 else 'are'} set aside, to be "
            f"predicted or labelled."
        )
        findings.append(Finding("unlabelled", None, message, is_handled=True))
    if labelled < FEW:
        message = (
            f"There are only {counted(labelled, noun)} to learn from and test on. That is little for a network, "
            f"and any score will be rough."
        )
        fixes = {"Test on a third of them": setting(test=1 / 3)} if choices.test < 0.3 else {}
        findings.append(Finding("too-few-rows", None, message, fixes))
    return findings
