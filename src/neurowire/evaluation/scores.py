"""How good some predictions are. A score that these rows cannot give is None."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.evaluation.predictions import Predictions
from neurowire.metrics import risks
from neurowire.metrics.metric import Metric
from neurowire.metrics.statistics import share_interval

MOST_CLASSES = 100  # in a confusion matrix that is given as numbers


def by_metric(said: Predictions, metrics: Sequence[Metric] | None = None) -> dict[str, Any]:
    """Some or all of the target's metrics, each with any interval that it has."""
    figures: dict[str, Any] = {}
    for metric in metrics or said.target.metrics:
        figures[metric.key] = metric.value(said)
        if metric.has_an_interval:
            figures[said.target.interval_key(metric)] = metric.interval(said)
    return figures


def at_a_glance(said: Predictions) -> dict[str, Any]:
    """Just enough for one sentence, which is quick to find while it trains."""
    target = said.target
    return by_metric(said, list(dict.fromkeys([target.metrics[0], target.lead_metric, target.ranking_metric])))


def of_classes(said: Predictions) -> dict[str, Any]:
    figures: dict[str, Any] = {"classes": by_class(said)}
    if said.said.shape[1] <= MOST_CLASSES:
        figures["confusion"] = said.confusion().tolist()
    if said.cut:
        figures |= yes_or_no(said)
        known = said.with_known_labels
        figures["calibration"] = risks.calibration(*known.risks, known.dependence)
    if unknown := int(np.count_nonzero(said.truth < 0)):
        figures["unknown_labels"] = unknown
    return figures


def by_class(said: Predictions) -> list[dict[str, Any]]:
    names = said.classes.class_names
    known = said.truth[said.truth >= 0]
    right = said.truth[said.truth == said.guesses]
    counts = (np.bincount(codes, minlength=len(names)).tolist() for codes in (known, said.guesses, right))
    return [
        {
            "name": name,
            "rows": rows,
            "precision": hits / guessed if guessed else None,
            "recall": hits / rows if rows else None,
        }
        for name, rows, guessed, hits in zip(names, *counts, strict=True)
    ]


def yes_or_no(said: Predictions) -> dict[str, Any]:
    said = said.with_known_labels
    assert said.cut
    positive, threshold = said.cut
    has = said.truth == positive
    flagged = said.guesses == positive

    def share(among: Array) -> dict[str, Any]:
        hits = (has == flagged)[among]
        return {
            "value": float(hits.mean()) if len(hits) else None,
            "interval": share_interval(hits, said.dependence.only(among)),
            "rows": len(hits),
        }

    shares = {"sensitivity": share(has), "specificity": share(~has), "ppv": share(flagged), "npv": share(~flagged)}
    return {"positive": said.classes.class_names[positive], "threshold": threshold, **shares}


def sweep(said: Predictions) -> tuple[Array, Array, Array]:
    """Each distinct probability of the positive class, from the top, with the true and false positives so far."""
    assert said.cut
    chances = said.said[:, said.cut[0]]
    order = np.argsort(-chances, kind="stable")
    ends = np.flatnonzero(np.diff(chances[order], append=-1))
    hits = np.cumsum(said.truth[order] == said.cut[0])[ends]
    return chances[order][ends], hits, ends + 1 - hits


def threshold_for(said: Predictions, sensitivity: float) -> float | None:
    """The highest that finds this share of the positive rows, half way to the next row down."""
    chances, hits, _ = sweep(said)
    if not hits[-1]:
        return None
    place = int(np.argmax(hits >= sensitivity * hits[-1] - 1e-9))
    return float((chances[place] + np.append(chances, 0)[place + 1]) / 2)
