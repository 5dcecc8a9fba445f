"""Metrics for classes."""

import numpy as np

from neurowire.arrays import Array
from neurowire.metrics import roc, statistics
from neurowire.metrics.metric import Metric, Scored

SMALLEST_CHANCE = float(np.finfo(np.float32).eps)


def _contests(scored: Scored) -> list[roc.Contest]:
    """Each class that these rows have, against the rest. A label that training never saw takes no part."""
    known = scored.truth >= 0
    truth = scored.truth[known]
    classes = [1] if scored.said.shape[1] == 2 else np.unique(truth)
    contests = [(scored.said[known, place], truth == place) for place in classes]
    return [(scores, positive) for scores, positive in contests if positive.any() and not positive.all()]


def _mean_area(scored: Scored) -> float | None:
    areas = [roc.area_under_roc(*contest) or 0 for contest in _contests(scored)]
    return float(np.mean(areas)) if areas else None


def _area_interval(scored: Scored) -> list[float] | None:
    area = _mean_area(scored)
    if area is None:
        return None
    return roc.area_interval(area, _contests(scored), scored.dependence.only(scored.truth >= 0))


def chance_of_the_truth(scored: Scored) -> Array:
    """It is 0 for a label that training never saw."""
    chances = scored.said[np.arange(len(scored.truth)), scored.truth].astype(float)
    return np.where(scored.truth >= 0, chances, 0)


def _log_losses(scored: Scored) -> Array:
    return np.asarray(-np.log(chance_of_the_truth(scored).clip(SMALLEST_CHANCE)))


def _squared_errors(scored: Scored) -> Array:
    """Summed over the classes. Two classes err alike, so only one of them is counted."""
    squares = np.einsum("ij,ij->i", scored.said, scored.said, dtype=float)
    errors = np.maximum(0, squares - 2 * chance_of_the_truth(scored) + 1)
    return np.asarray(errors / 2 if scored.said.shape[1] == 2 else errors)


ACCURACY = Metric(
    key="accuracy",
    title="Accuracy",
    short_name="accuracy",
    scale="share",
    higher_is_better=True,
    for_each_row=lambda scored: 1 - scored.errors,
    phrase="{} right",
)
AUC = Metric(
    key="auc",
    title="Area under the ROC curve",
    short_name="AUC",
    scale="ratio",
    higher_is_better=True,
    of_all_rows=_mean_area,
    own_interval=_area_interval,
)
BRIER = Metric(
    key="brier",
    title="Brier score (lower is better)",
    short_name="Brier score",
    scale="amount",
    higher_is_better=False,
    for_each_row=_squared_errors,
    own_interval=lambda scored: statistics.skewed_mean_interval(_squared_errors(scored), scored.dependence),
)
LOG_LOSS = Metric(
    key="log_loss",
    title="Log loss (lower is better)",
    short_name="log loss",
    scale="amount",
    higher_is_better=False,
    for_each_row=_log_losses,
    own_interval=lambda scored: statistics.skewed_mean_interval(_log_losses(scored), scored.dependence),
)
