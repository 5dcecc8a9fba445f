"""Results as tables of words, which the window, the terminal and the report all show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from neurowire.data.targets import Target
from neurowire.evaluation import scores
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.subgroups import Subgroup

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


def confusion(figures: dict[str, Any], names: Sequence[str]) -> Listing:
    rows = [[name, *(f"{count:,}" for count in row)] for name, row in zip(names, figures["confusion"], strict=True)]
    return Listing("Confusion matrix", ["Really is ↓  Guessed →", *names], rows)


def of_metrics(figures: dict[str, Any], target: Target) -> Listing:
    """Those that these rows could give."""
    rows = []
    for place, metric in enumerate(target.metrics):
        interval = figures.get(f"{metric.key}_interval" if place else "interval")
        if figures.get(metric.key) is not None:
            rows.append([metric.title, metric.text_with_interval(figures[metric.key], interval, target.unit)])
    return Listing("Scores", ["Measure", "Score (95% interval)"], rows)


def _headline_name(target: Target) -> str:
    return target.metrics[0].short_name.capitalize()


def of_subgroups(column: str, groups: Sequence[Subgroup], whole: Predictions) -> Listing:
    target = whole.target
    metric = target.metrics[0]
    keys = ["sensitivity", "specificity"] if whole.cut else []
    rows = [
        [
            group.name,
            f"{len(group.places):,}",
            metric.text_with_interval(metric.value(group.said), metric.interval(group.said), target.unit),
            *(_with_interval(scores.yes_or_no(group.said)[key]) for key in keys),
        ]
        for group in groups
    ]
    headers = [column, "Rows", f"{_headline_name(target)} (95% interval)", *(MEASURES[key] for key in keys)]
    return Listing(f"By {column}", headers, rows)


def of_folds(folds: list[dict[str, Any]], pooled: dict[str, Any], target: Target) -> Listing:
    metric = target.metrics[0]
    rivals = "linear", "constant"

    def line(name: str, result: dict[str, Any]) -> list[str]:
        figures = result["targets"][target.name]
        values = figures[metric.key], *(figures["baselines"][rival] for rival in rivals)
        return [name, f"{result['rows']:,}", *(metric.text(value, target.unit) for value in values)]

    rows = [*(line(str(number), fold) for number, fold in enumerate(folds, 1)), line("All", pooled)]
    headers = ["Fold", "Rows", "Network", *(target.baseline_headings[rival] for rival in rivals)]
    return Listing(f"{_headline_name(target)} in each fold", headers, rows)
