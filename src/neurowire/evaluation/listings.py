"""Results as tables of words, which the window, the terminal and the report all show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from neurowire.data.targets import Classes, Target
from neurowire.evaluation import scores
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.subgroups import Subgroup
from neurowire.metrics.metric import Metric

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


def yes_or_no(figures: dict[str, Any], target: Classes) -> Listing:
    rows = [[name, _with_interval(figures[key]), f"{figures[key]['rows']:,}"] for key, name in MEASURES.items()]
    title = f"Finding rows where {target.case_words(figures['positive'])}, at a threshold of {figures['threshold']:.1%}"
    return Listing(title, ["Measure", "Score (95% interval)", "Out of"], rows)


def of_calibration(figures: dict[str, Any], title: str = "Calibration") -> Listing:
    found = figures["calibration"]

    def coefficient(name: str) -> str:
        if found[name] is None or not found[f"{name}_interval"]:
            return "–"
        return "{:.2f} ({:.2f} to {:.2f})".format(found[name], *found[f"{name}_interval"]).replace("-", "−")

    observed = _with_interval({"value": found["observed"], "interval": found["observed_interval"]})
    rows = [
        ["Came true", observed, f"{found['predicted']:.1%}, the average chance given"],
        *([["Intercept", coefficient("intercept"), "0"]] if "intercept" in found else []),
        ["Slope", coefficient("slope"), "1"],
    ]
    return Listing(title, ["Measure", "Found (95% interval)", "If the chances were true risks"], rows)


def confusion(figures: dict[str, Any], names: Sequence[str]) -> Listing:
    rows = [[name, *(f"{count:,}" for count in row)] for name, row in zip(names, figures["confusion"], strict=True)]
    return Listing("Confusion matrix", ["Really is ↓  Guessed →", *names], rows)


def of_metrics(figures: dict[str, Any], target: Target) -> Listing:
    """Those that these rows could give."""
    rows = []
    for metric in target.metrics:
        interval = figures.get(target.interval_key(metric))
        if figures.get(metric.key) is not None:
            rows.append([metric.title, metric.text_with_interval(figures[metric.key], interval, target.unit)])
    return Listing(f"Scores for {target.name}", ["Measure", "Score (95% interval)"], rows)


def _name(metric: Metric) -> str:
    return metric.short_name[0].upper() + metric.short_name[1:]


def of_subgroups(column: str, groups: Sequence[Subgroup], whole: Predictions) -> Listing:
    target = whole.target
    metric = target.lead_metric
    keys = ["sensitivity", "specificity"] if whole.cut else []
    rows = [
        [
            group.name,
            f"{len(group.places):,}",
            *([f"{np.count_nonzero(group.said.risks[1]):,}"] if whole.cut else []),
            metric.text_with_interval(metric.value(group.said), metric.interval(group.said), target.unit),
            *(_with_interval(scores.yes_or_no(group.said)[key]) for key in keys),
        ]
        for group in groups
    ]
    counts = ["Rows", "Cases"] if whole.cut else ["Rows"]
    headers = [column, *counts, f"{_name(metric)} (95% interval)", *(MEASURES[key] for key in keys)]
    return Listing(f"By {column}", headers, rows)


def of_folds(folds: list[dict[str, Any]], pooled: dict[str, Any], target: Target) -> Listing:
    """The network's usual score, and then what the models are compared on."""
    compared = target.comparison_metric
    metrics = list(dict.fromkeys([target.lead_metric, compared]))
    rivals = "linear", "constant"

    def line(name: str, result: dict[str, Any]) -> list[str]:
        figures = result["targets"][target.name]
        own = [metric.text(figures[metric.key], target.unit) for metric in metrics]
        theirs = [compared.text(figures["compared"]["baselines"].get(rival), target.unit) for rival in rivals]
        return [name, f"{result['rows']:,}", *own, *theirs]

    rows = [*(line(str(number), fold) for number, fold in enumerate(folds, 1)), line("All", pooled)]
    headers = ["Fold", "Rows", *map(_name, metrics), *(target.baseline_headings[rival] for rival in rivals)]
    return Listing(f"Each fold, with the simple models’ {compared.short_name}", headers, rows)
