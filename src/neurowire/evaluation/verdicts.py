"""Whether a network beats the baselines, and how to say so."""

import math
from dataclasses import dataclass, replace
from typing import Any

from neurowire.arrays import Array
from neurowire.data.preparation import Preparation
from neurowire.data.targets import Target
from neurowire.evaluation.predictions import Predictions
from neurowire.metrics.classification import AUC
from neurowire.metrics.metric import Metric
from neurowire.wording import counted

CHANCE = 0.05
MOST_LOOKS = 5  # different networks, after which the test rows have helped to choose among them
FEW_ROWS = 30
WIDE = 0.2  # an interval is wide past this many points, or this share of the error on either side
SHOWN = "constant", "linear", "last"  # the baselines that are named. A network must beat any others too


@dataclass(frozen=True, eq=False)
class Result:
    """One target's."""

    network: Predictions
    baselines: dict[str, Array]  # what each said

    def comparison(self) -> dict[str, Any]:
        """Every model gives its likeliest answer here, whatever threshold has been set."""
        mine = replace(self.network, cut=None)
        metric = mine.target.metrics[0]
        rivals = {name: replace(mine, said=said) for name, said in self.baselines.items()}
        values = {name: _value(metric, rival) for name, rival in rivals.items()}
        shown = {name: values[name] for name in SHOWN if name in values}
        best = min(shown, key=lambda name: metric.badness(shown[name]))
        badness = metric.badness(_value(metric, mine))
        p_values = {name: metric.p_value(mine, rival) for name, rival in rivals.items()}
        if all(badness < metric.badness(values[name]) and p_values[name] < CHANCE for name in rivals):
            verdict = "better"
        elif badness > metric.badness(values[best]) and p_values[best] < CHANCE:
            verdict = "worse"
        else:
            verdict = "unclear"
        found = {"baselines": {"constant": None, "linear": None} | shown, "verdict": verdict, "p_value": p_values[best]}
        if "linear" in rivals and AUC in mine.target.metrics:
            found["linear_auc"] = AUC.value(rivals["linear"])
        return found


def _value(metric: Metric, said: Predictions) -> float:
    value = metric.value(said)
    assert value is not None, "a headline metric is a mean over the rows"
    return value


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


def verdict(figures: dict[str, Any], target: Target, rows: int, noun: str, is_held_out: bool = True) -> str:
    metric = target.metrics[0]
    is_fine = rows >= 2000

    def words(value: float) -> str:
        return metric.text(value, target.unit, is_fine)

    interval = figures["interval"]
    spread = f" (95% interval {words(interval[0])} to {words(interval[1])})" if interval else ""
    score = metric.in_words(figures[metric.key], target.unit, is_fine)
    said = [f"{score[0].upper()}{score[1:]} on {counted(rows, noun)}{spread}{target.beside_the_headline(figures)}."]
    said += target.after_the_headline(figures, noun)
    if "verdict" not in figures:
        return " ".join(said)

    names = {"last": "repeating the last value"} | target.baseline_names
    known = {key: value for key in reversed(SHOWN) if (value := figures["baselines"].get(key)) is not None}
    *others, last = (f"{names[key]} ({words(value)})" for key, value in known.items())
    every = f"{', '.join(others)} and {last}" if others else last
    if not is_held_out:
        return " ".join([*said, f"Compare {every}."])

    best, *rest = sorted(known, key=lambda key: (metric.badness(known[key]), key != "constant"))
    rival = f"{names[best]} ({words(known[best])})"
    verb = "gets" if metric.higher_is_better else "is off by"
    the_rest = [f"{names[key].capitalize()} {verb} {words(known[key])}." for key in rest]
    if figures["verdict"] == "better":
        said.append(f"That is better than {every}.")
    elif figures["verdict"] == "worse":
        said += [f"That is worse than {rival}.", *the_rest]
    else:
        said += [f"That is not clearly better than {rival}.", *the_rest, _why_unclear(figures, metric, rows, best)]
    if figures.get("threshold", 0.5) != 0.5:
        said.append("The comparison is of each model’s likeliest answer, before your threshold.")
    return " ".join(said)


def _why_unclear(figures: dict[str, Any], metric: Metric, rows: int, best: str) -> str:
    interval = figures["interval"]
    width = interval[1] - interval[0] if interval else math.inf
    widest = WIDE if metric.scale == "share" else 2 * WIDE * abs(figures[metric.key])
    if rows < FEW_ROWS or width > widest:
        return "The test set is too small to tell: try cross-validation, or more rows."
    return "The simple model is as good here." if best == "linear" else "It has not shown that it learned anything."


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
