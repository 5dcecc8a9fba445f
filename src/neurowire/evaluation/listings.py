"""Results as tables of words, which the window, the terminal and the report all show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from neurowire.data.preparation import Target
from neurowire.data.wording import number_text
from neurowire.evaluation import scores
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.subgroups import Subgroup
from neurowire.evaluation.verdicts import score_text

MEASURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}


@dataclass(frozen=True)
class Listing:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


def _share(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


def _with_interval(measure: dict[str, Any]) -> str:
    return (
        "–" if measure["value"] is None else "{:.1%} ({:.1%} to {:.1%})".format(measure["value"], *measure["interval"])
    )


def by_class(classes: list[dict[str, Any]]) -> Listing:
    rows = [[one["name"], f"{one['rows']:,}", _share(one["precision"]), _share(one["recall"])] for one in classes]
    return Listing("By class", ["Class", "Rows", "Precision", "Recall"], rows)


def yes_or_no(figures: dict[str, Any]) -> Listing:
    rows = [[name, _with_interval(figures[key]), f"{figures[key]['rows']:,}"] for key, name in MEASURES.items()]
    title = f'Finding "{figures["positive"]}", at a threshold of {figures["threshold"]:.1%}'
    return Listing(title, ["Measure", "Score (95% interval)", "Out of"], rows)


def of_numbers(figures: dict[str, Any], target: Target) -> Listing:
    rows = [
        ["Mean absolute error", score_text(figures, target)],
        ["Root mean square error", number_text(figures["rmse"], target.unit, 3)],
    ]
    return Listing(
        "Error",
        ["Measure", "Score (95% interval)"],
        [*rows, ["R²", "–" if figures["r2"] is None else f"{figures['r2']:.3f}"]],
    )


def headline_name(target: Target) -> str:
    return "Accuracy" if target.classes else "Error"


def of_subgroups(column: str, groups: Sequence[Subgroup], whole: Predictions) -> Listing:
    keys = ["sensitivity", "specificity"] if whole.cut else []
    rows = [
        [
            one.name,
            f"{len(one.places):,}",
            score_text(scores.headline(one.said), whole.target),
            *(_with_interval(scores.yes_or_no(one.said)[key]) for key in keys),
        ]
        for one in groups
    ]
    return Listing(
        f"By {column}",
        [column, "Rows", f"{headline_name(whole.target)} (95% interval)", *map(MEASURES.__getitem__, keys)],
        rows,
    )


def of_folds(folds: list[dict[str, Any]], pooled: dict[str, Any], target: Target) -> Listing:
    def line(name: str, result: dict[str, Any]) -> list[str]:
        figures = result["targets"][target.name]
        numbers = (
            figures.get("accuracy", figures.get("mae")),
            figures["baselines"]["linear"],
            figures["baselines"]["constant"],
        )
        return [
            name,
            f"{result['rows']:,}",
            *(_share(n) if target.classes or n is None else number_text(n, target.unit, 3) for n in numbers),
        ]

    rows = [*(line(str(number), fold) for number, fold in enumerate(folds, 1)), line("All", pooled)]
    rivals = ["Logistic model", "Commonest answer"] if target.classes else ["Linear model", "The mean"]
    return Listing(f"{headline_name(target)} in each fold", ["Fold", "Rows", "Network", *rivals], rows)
