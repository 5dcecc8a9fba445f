"""Whether a network beats the baselines, and how to say so."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data.preparation import Preparation, Target
from neurowire.data.wording import counted, number_text
from neurowire.evaluation import scores
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.statistics import paired_t, sign_test

CHANCE = 0.05
MOST_LOOKS = 5  # different networks, after which the test rows have helped to choose among them
FEW_ROWS, WIDE = 30, 0.2  # an interval is wide past this many points, or this share of the error


@dataclass(frozen=True, eq=False)
class Result:
    """One target's."""

    network: Predictions
    constants: list[Array]
    linear: Array | None  # what that model said
    last: Array | None = None  # in a series, the value before each

    def comparison(self) -> dict[str, Any]:
        """Every model gives its likeliest answer here, whatever threshold has been set."""
        mine = replace(self.network, cut=None)
        constant, *median = (replace(mine, said=np.broadcast_to(one, mine.said.shape)) for one in self.constants)
        linear = None if self.linear is None else replace(mine, said=self.linear)
        last = None if self.last is None else replace(mine, said=self.last)
        rivals = [one for one in (constant, linear, last) if one]
        best = min(rivals, key=lambda one: one.errors.mean())
        # Where the answers are skewed, merely leaning towards their median beats the mean, and is not learning.
        is_better = all(
            mine.errors.mean() < one.errors.mean() and _p_value(mine, one) < CHANCE for one in (*rivals, *median)
        )
        p_value = _p_value(mine, best)
        is_worse = mine.errors.mean() > best.errors.mean() and p_value < CHANCE
        figures = [
            one and float(np.mean(1 - one.errors if mine.target.classes else one.errors)) for one in (constant, linear)
        ]
        return {
            "baselines": dict(zip(("constant", "linear"), figures, strict=True))
            | ({"last": float(last.errors.mean())} if last else {}),
            "verdict": "better" if is_better else "worse" if is_worse else "unclear",
            "p_value": p_value,
        } | ({"linear_auc": scores.mean_auc(linear)} if linear and mine.target.classes else {})


def _p_value(mine: Predictions, other: Predictions) -> float:
    differences = mine.errors - other.errors
    if not mine.target.classes:
        return paired_t(differences, mine.groups)
    exact = sign_test(int((differences < 0).sum()), int((differences > 0).sum()))
    return exact if mine.groups is None else max(exact, paired_t(differences, mine.groups))


def sentences(result: dict[str, Any], preparation: Preparation, noun: str) -> list[str]:
    """What `Project.evaluate` gives, in words: the same in the window, the terminal and the report."""
    targets = result["targets"]
    said = [
        (f"{name}: " if len(targets) > 1 else "")
        + verdict(figures, preparation.target(name), result["rows"], noun, result.get("held_out", True))
        for name, figures in targets.items()
    ]
    return [*said, *cautions(result)]


def cautions(result: dict[str, Any]) -> list[str]:
    worn = (
        f"These test rows have now scored {result.get('looks')} different networks. "
        f"If those scores guided you, the rows "
        "are no longer unseen, and this score flatters. Confirm it on new data."
    )
    return [*([result["note"]] if "note" in result else []), *([worn] if result.get("looks", 0) >= MOST_LOOKS else [])]


def score_text(figures: dict[str, Any], target: Target) -> str:
    """The headline and its interval."""
    if figures.get("accuracy") is not None:
        return "{:.1%} ({:.1%} to {:.1%})".format(figures["accuracy"], *figures["interval"])
    texts = [number_text(number, target.unit, 3) for number in (figures["mae"], *(figures["interval"] or ()))]
    return "{} ({} to {})".format(*texts) if figures["interval"] else texts[0]


def verdict(figures: dict[str, Any], target: Target, rows: int, noun: str, is_held_out: bool = True) -> str:
    def words(number: float) -> str:
        return f"{number:.{2 if rows >= 2000 else 1}%}" if target.classes else number_text(number, target.unit, 3)

    interval = figures["interval"]
    spread = f" (95% interval {words(interval[0])} to {words(interval[1])})" if interval else ""
    if target.classes:
        said = [f"{words(figures['accuracy'])} right on {counted(rows, noun)}{spread}."]
        if unknown := figures.get("unknown_labels"):
            said.append(f"That counts as wrong {counted(unknown, 'row')} with a label that training never saw.")
    else:
        fit = "" if figures["r2"] is None else f", with R² {figures['r2']:.3f}".replace("-", "−")
        said = [
            f"{'Rebuilt, it is o' if target.role == 'input' else 'O'}ff by {words(figures['mae'])} on average on "
            f"{counted(rows, noun)}{spread}{fit}."
        ]
        if figures.get("auc") is not None:
            said.append(
                f"An unusual {noun.removeprefix('test ')} is rebuilt worse than a normal one {figures['auc']:.1%} of "
                f"the time."
            )
    if "verdict" not in figures:
        return " ".join(said)
    names = {
        "last": "repeating the last value",
        "linear": "a logistic model" if target.classes else "a linear model",
        "constant": "always giving the commonest answer" if target.classes else "always giving the mean",
    }
    known = {key: figure for key in names if (figure := figures["baselines"].get(key)) is not None}
    *others, last = (f"{names[key]} ({words(figure)})" for key, figure in known.items())
    every = " and ".join(filter(None, [", ".join(others), last]))
    if not is_held_out:
        return " ".join([*said, f"Compare {every}."])
    best, *rest = sorted(known, key=lambda key: (-known[key] if target.classes else known[key], key != "constant"))
    rival = f"{names[best]} ({words(known[best])})"
    other = "".join(
        f" {names[key].capitalize()} {'gets' if target.classes else 'is off by'} {words(known[key])}." for key in rest
    )
    if figures["verdict"] == "better":
        said.append(f"That is better than {every}.")
    elif figures["verdict"] == "worse":
        said.append(f"That is worse than {rival}.{other}")
    else:
        said.append(f"That is not clearly better than {rival}.{other}")
        width = interval[1] - interval[0] if interval else np.inf
        if rows < FEW_ROWS or width > WIDE * (1 if target.classes else 2 * figures["mae"]):
            said.append("The test set is too small to tell: try cross-validation, or more rows.")
        else:
            said.append(
                "The simple model is as good here."
                if best == "linear"
                else "It has not shown that it learned anything."
            )
    said += (
        ["The comparison is of each model’s likeliest answer, before your threshold."]
        if figures.get("threshold", 0.5) != 0.5
        else []
    )
    return " ".join(said)


def in_people(figures: dict[str, Any]) -> list[str]:
    """A yes-or-no target's mistakes."""
    name = figures["positive"]
    said = []
    for key, words in (
        ("sensitivity", 'Of 100 who are "{}", {} missed.'),
        ("specificity", 'Of 100 who are not "{}", {} wrongly flagged.'),
        ("ppv", 'Of 100 flagged as "{}", {} not.'),
    ):
        if (share := figures[key]["value"]) is not None:
            wrong = round(100 * (1 - share))
            said.append(
                words.format(
                    name, "fewer than 1 is" if not wrong and share < 1 else f"{wrong} {'is' if wrong == 1 else 'are'}"
                )
            )
    return said
