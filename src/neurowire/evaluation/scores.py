"""How good some predictions are. A score that these rows cannot give is None."""

import math
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.statistics import mean_interval, share_interval

MOST_CLASSES = 100  # in a confusion matrix that is given as numbers


def headline(said: Predictions) -> dict[str, Any]:
    """The accuracy or the mean absolute error, with its 95% interval."""
    if said.target.classes:
        return {"accuracy": float((1 - said.errors).mean()), "interval": share_interval(1 - said.errors, said.groups)}
    interval = mean_interval(said.errors, said.groups)
    return {"mae": float(said.errors.mean()), "interval": interval and [max(0.0, interval[0]), interval[1]]}


def score(said: Predictions) -> dict[str, Any]:
    if not said.target.classes:
        squared = np.square(said.said - said.truth).mean(axis=0)
        variance = said.truth.var(axis=0)
        r2 = float(np.mean(1 - squared / variance)) if np.ptp(said.truth, axis=0).all() else None
        spotting = {} if said.unusual is None else {"auc": auc(said.errors, said.unusual)}
        return {"kind": "number", **headline(said), "rmse": math.sqrt(squared.mean()), "r2": r2} | spotting
    scores = {"kind": "category", **headline(said), "auc": mean_auc(said), "classes": by_class(said)}
    scores |= {"confusion": said.confusion().tolist()} if len(said.target.classes) <= MOST_CLASSES else {}
    scores |= yes_or_no(said) if said.cut else {}
    return scores | ({"unknown_labels": unknown} if (unknown := int(np.count_nonzero(said.truth < 0))) else {})


def by_class(said: Predictions) -> list[dict[str, Any]]:
    names = said.target.class_names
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
    assert said.cut
    positive, threshold = said.cut
    has = said.truth == positive
    flagged = said.guesses == positive

    def share(among: Array) -> dict[str, Any]:
        hits = (has == flagged)[among]
        groups = None if said.groups is None else said.groups[among]
        return {
            "value": float(hits.mean()) if len(hits) else None,
            "interval": share_interval(hits, groups),
            "rows": len(hits),
        }

    shares = {"sensitivity": share(has), "specificity": share(~has), "ppv": share(flagged), "npv": share(~flagged)}
    return {"positive": said.target.class_names[positive], "threshold": threshold, **shares}


def auc(scores: Array, positive: Array) -> float | None:
    """The chance that a positive row scores above a negative one, counting ties as half."""
    yes = scores[positive]
    no = np.sort(scores[~positive])
    if not (len(yes) and len(no)):
        return None
    below = np.searchsorted(no, yes, "left").sum() + np.searchsorted(no, yes, "right").sum()
    return float(below / (2 * len(yes) * len(no)))


def mean_auc(said: Predictions) -> float | None:
    """Over the classes, each against the rest."""
    classes = [1] if len(said.target.classes) == 2 else np.unique(said.truth[said.truth >= 0])
    areas = [area for c in classes if (area := auc(said.said[:, c], said.truth == c)) is not None]
    return float(np.mean(areas)) if areas else None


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


def calibration(said: Predictions, bins: int = 10) -> tuple[Array, Array, Array]:
    """For each tenth of probability with rows: their mean probability, the share that are positive, their count."""
    assert said.cut
    chances = said.said[:, said.cut[0]].astype(float)
    places = np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], chances)
    counts = np.bincount(places)
    means = (
        np.bincount(places, values)[counts > 0] / counts[counts > 0] for values in (chances, said.truth == said.cut[0])
    )
    return next(means), next(means), counts[counts > 0]
