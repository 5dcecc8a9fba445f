"""How good some predictions are."""

import math
from typing import Any

import numpy as np

from neurowire.data.dataset import Array
from neurowire.data.preparation import Preparation, Target
from neurowire.data.wording import number_text

_Z = 1.959963984540054  # 95% of a normal distribution lies within this many standard deviations


def score(target: Target, predicted: Array, truth: Array) -> dict[str, Any]:
    """`predicted` is from `Model.predict`, and `truth` is as the user has it."""
    codes = target.encode(truth)  # which also checks that the truth is of the right kind
    if target.scaling:
        truth = truth.reshape(predicted.shape).astype(np.float64)
        errors, variance = predicted - truth, truth.var(axis=0)
        squared = np.square(errors).mean(axis=0)
        r2 = float(np.mean(1 - squared / variance)) if variance.all() else None
        return {"kind": "number", "mae": float(np.abs(errors).mean()), "rmse": math.sqrt(squared.mean()), "r2": r2}
    right = int(np.count_nonzero(predicted.argmax(axis=1) == codes))
    areas = [auc(predicted[:, c], codes == c) for c in range(len(target.classes))]
    defined = [area for area in areas if area is not None]
    return {
        "kind": "category",
        "accuracy": right / len(codes),
        "interval": wilson_interval(right, len(codes)),
        "auc": float(np.mean(defined)) if defined else None,
    } | ({"unknown_labels": unknown} if (unknown := int(np.count_nonzero(codes < 0))) else {})


def wilson_interval(right: int, count: int) -> list[float]:
    """The 95% interval of a share."""
    centre, half = right + _Z**2 / 2, _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4)
    return [max(0.0, (centre - half) / (count + _Z**2)), min(1.0, (centre + half) / (count + _Z**2))]


def auc(scores: Array, positive: Array) -> float | None:
    """The chance that a positive row scores above a negative one, counting ties as half."""
    yes, no = scores[positive], np.sort(scores[~positive])
    if not (len(yes) and len(no)):
        return None
    below = np.searchsorted(no, yes, "left").sum() + np.searchsorted(no, yes, "right").sum()
    return float(below / (2 * len(yes) * len(no)))


def sentences(result: dict[str, Any], preparation: Preparation, noun: str) -> list[str]:
    """What `Project.evaluate` gives, in words: the same in the window and the terminal."""
    targets = result["targets"]
    said = [
        f"{name}: " * (len(targets) > 1) + _sentence(scores, result["rows"], noun, preparation.target(name).unit) + "."
        for name, scores in targets.items()
    ]
    return [*said, result["note"]] if "note" in result else said


def _sentence(scores: dict[str, Any], rows: int, noun: str, unit: str) -> str:
    if scores["kind"] == "number":
        r2 = "" if scores["r2"] is None else f", R² {scores['r2']:.3f}"
        mean, root = (number_text(scores[name], unit, 3) for name in ("mae", "rmse"))
        return f"Off by {mean} on average on {rows:,} {noun}s (root mean square {root}{r2})"
    low, high = scores["interval"]
    words = f"{scores['accuracy']:.2%} right on {rows:,} {noun}s (95% interval {low:.2%} to {high:.2%})"
    unknown = scores.get("unknown_labels")
    return f"{words}; {unknown:,} have a label that training never saw, and count as wrong" if unknown else words
