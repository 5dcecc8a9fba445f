"""The verdict in words: the same in the window, the terminal and the report."""

import math
from typing import Any, NamedTuple

from neurowire.data.preparation import Preparation
from neurowire.data.targets import Target
from neurowire.evaluation.kinds import evaluation_of
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.score_words import interval_words, is_fine, leading_metric, of_one
from neurowire.evaluation.scores import at_a_glance
from neurowire.wording import counted, listed_with_and

MOST_LOOKS = 5  # different networks, after which the test rows have helped to choose among them
FEW_ROWS = 30
WIDE = 0.2  # an interval is wide past this many points, or this share of the error on either side
_RULE_NAMES = {
    "last": "repeating the last value",
    "season": "the same as last season",
    "median": "always giving the median",
}


class VerdictWords(NamedTuple):
    lead: str  # one plain sentence
    details: list[str]


def verdicts_in(result: dict[str, Any], preparation: Preparation, noun: str) -> list[VerdictWords]:
    """One for each target, from what `Project.evaluate` gives."""
    return [verdict(result, preparation.target(name), noun) for name in result["targets"]]


def cautions(result: dict[str, Any]) -> list[str]:
    """They hold for every target, and belong beside the leads."""
    said = [result["note"]] if "note" in result else []
    if result.get("looks", 0) >= MOST_LOOKS:
        said.append(
            f"These test rows have now scored {result['looks']} different networks. If those scores guided you, "
            "the rows are no longer unseen, and this score flatters. Confirm it on new data."
        )
    return said


def verdict(result: dict[str, Any], target: Target, noun: str) -> VerdictWords:
    figures = result["targets"][target.name] | {"rows": result["rows"]}
    rows = counted(result["rows"], target.scored_noun(noun))
    if result.get("horizon", 1) > 1:
        rows += f", up to {result['horizon']:,} ahead"
    scores = evaluation_of(target).score_sentences(figures, target, rows)
    if "verdict" not in figures or not result.get("held_out", True):
        lead = of_one(leading_metric(figures, target), figures, target, rows)
        details = [sentence for sentence in scores if sentence != lead]
        return VerdictWords(lead, [*details, _comparison(figures, target)] if "verdict" in figures else details)
    return VerdictWords(
        _lead(figures, target, rows), [*scores, _comparison(figures, target), *_doubts(figures, target)]
    )


def so_far(said: Predictions, noun: str) -> str:
    """One sentence, with no comparison."""
    figures = at_a_glance(said) | {"rows": len(said.rows)}
    rows = counted(len(said.rows), said.target.scored_noun(noun))
    return of_one(leading_metric(figures, said.target), figures, said.target, rows)


def _rival_name(key: str, target: Target) -> str:
    return (_RULE_NAMES | target.baseline_names)[key]


def _lead(figures: dict[str, Any], target: Target, rows: str) -> str:
    metric = leading_metric(figures, target)
    if figures[metric.key] is None:
        return of_one(metric, figures, target, rows)
    score = metric.in_words(figures[metric.key], target.unit, is_fine(metric, figures))
    evidence = f"{score} on {rows}"
    if interval := interval_words(metric, figures, target):
        evidence += f", {interval}"
    task = f"{target.task_words} ({evidence})"
    if not figures["learned"]:
        if figures.get("wanders") or _is_too_small(figures, target):
            return f"There is too little to tell whether it has learned to {task}."
        return f"It has not shown that it has learned to {task}."
    rival = _rival_name(figures["compared"]["best"], target)
    endings = {
        "better": f"and does better than {rival}",
        "unclear": f"but is not clearly better than {rival}",
        "worse": f"but does worse than {rival}",
    }
    return f"It has learned to {task}, {endings[figures['verdict']]}."


def _comparison(figures: dict[str, Any], target: Target) -> str:
    metric = target.comparison_metric
    others = figures["compared"]["baselines"]
    each = [f"{metric.text(value, target.unit)} for {_rival_name(key, target)}" for key, value in others.items()]
    own = metric.text(figures[metric.key], target.unit)
    network = "the network"
    if figures.get("is_the_linear_model"):
        network += f" (which is itself {_rival_name('linear', target)})"
    return f"{target.comparison_words} It is {own} for {network}, {listed_with_and(each)}."


def _doubts(figures: dict[str, Any], target: Target) -> list[str]:
    if "classes" in figures and figures["auc"] is None:
        return ["These rows all have one answer, so they cannot show whether a model tells the answers apart."]
    if figures.get("wanders"):
        return ["Its errors drift slowly over time, so the score may be the luck of this one stretch."]
    if figures["verdict"] == "worse":
        return ["The best simple model’s lead is more than luck would explain."]
    if figures["verdict"] == "better":
        return ["The network’s lead is more than luck would explain."]
    if figures["compared"]["best"] == "median":
        return ["The answers are so uneven that their median has a low average error, though it cannot rank the rows."]
    if _is_too_small(figures, target):
        return ["These rows are too few to tell the models apart. Try cross-validation, or more rows."]
    return ["The gap between the network and the best simple model could be luck."]


def _is_too_small(figures: dict[str, Any], target: Target) -> bool:
    metric = target.lead_metric
    interval = figures.get(target.interval_key(metric))
    width = interval[1] - interval[0] if interval else math.inf
    widest = 2 * WIDE * abs(figures[metric.key]) if metric.scale == "amount" else WIDE
    return bool(figures["rows"] < FEW_ROWS or width > widest)
