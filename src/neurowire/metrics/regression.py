"""Metrics for numbers."""

import math

import numpy as np

from neurowire.arrays import Array
from neurowire.metrics.metric import Metric, Scored
from neurowire.metrics.roc import area_under_roc
from neurowire.metrics.statistics import ranks_of


def _root_mean_square_error(scored: Scored) -> float:
    return math.sqrt(np.square(scored.said - scored.truth).mean())


def _explained_variance(scored: Scored) -> float | None:
    """Of several series, it is the variance within each, since merely telling them apart is no forecast."""
    truth = scored.truth
    series = scored.dependence.series
    if series is not None:
        _, firsts, series = np.unique(series, return_index=True, return_inverse=True)
        truth = truth - truth[firsts][series]  # so that a series that never varies gives exactly 0
        means = np.column_stack([np.bincount(series, one) / np.bincount(series) for one in truth.T])
        truth = truth - means[series]
    if not np.ptp(truth, axis=0).all():
        return None
    squared_error = np.square(scored.said - scored.truth).mean(axis=0)
    return float(np.mean(1 - squared_error / truth.var(axis=0)))


def rank_products(said: Array, truth: Array) -> Array:
    """For each row. Their mean is in proportion to Spearman's correlation, averaged over the columns."""
    pairs = zip(said.T, truth.T, strict=True)
    return np.asarray(np.mean([(ranks_of(ours) - 0.5) * (ranks_of(actual) - 0.5) for ours, actual in pairs], axis=0))


def _spots_the_unusual(scored: Scored) -> float | None:
    return None if scored.unusual is None else area_under_roc(scored.errors, scored.unusual)


MAE = Metric(
    key="mae",
    title="Mean absolute error",
    short_name="error",
    scale="amount",
    higher_is_better=False,
    for_each_row=lambda scored: scored.errors,
    phrase="off by {} on average",
)
RMSE = Metric(
    key="rmse",
    title="Root mean square error",
    short_name="error",
    scale="amount",
    higher_is_better=False,
    of_all_rows=_root_mean_square_error,
)
R2 = Metric(
    key="r2",
    title="R²",
    short_name="R²",
    scale="ratio",
    higher_is_better=True,
    of_all_rows=_explained_variance,
)
ANOMALY_AUC = Metric(
    key="auc",
    title="Area under the ROC curve, for spotting the unusual",
    short_name="AUC",
    scale="ratio",
    higher_is_better=True,
    of_all_rows=_spots_the_unusual,
)
