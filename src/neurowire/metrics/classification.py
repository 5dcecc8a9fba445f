"""Metrics for classes."""

import numpy as np

from neurowire.arrays import Array
from neurowire.metrics.metric import Metric, Scored


def area_under_roc(scores: Array, positive: Array) -> float | None:
    """The chance that a positive row scores above a negative one, counting ties as half."""
    yes = scores[positive]
    no = np.sort(scores[~positive])
    if not (len(yes) and len(no)):
        return None
    below = np.searchsorted(no, yes, "left").sum() + np.searchsorted(no, yes, "right").sum()
    return float(below / (2 * len(yes) * len(no)))


def _mean_area(scored: Scored) -> float | None:
    """Over the classes, each against the rest."""
    classes = [1] if scored.said.shape[1] == 2 else np.unique(scored.truth[scored.truth >= 0])
    areas = [area_under_roc(scored.said[:, place], scored.truth == place) for place in classes]
    known = [area for area in areas if area is not None]
    return float(np.mean(known)) if known else None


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
)
