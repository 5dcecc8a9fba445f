"""How strongly to penalise an Output that learns from fixed features, chosen by cross-validation."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.data.splits import Split, folds_of
from neurowire.errors import DataError

# On the squared weights, for the summed loss, when a usual row of features has a length of 1. Strongest first.
_PENALTIES = np.geomspace(100, 1e-3, 11)
_WITHOUT_FOLDS = 0.01
_STRONGEST_DECAY = 10  # that the settings allow
_FOLDS = 5
_STEPS = 25  # for each penalty, going on from the one before
_MOMENTUM = 0.85


class Penalty(NamedTuple):
    loss: float  # for each row, when it was held out; 0 if none could be
    weight_decay: float


def best_for(features: Array, rows: Array, data: Dataset, preparation: Preparation) -> Penalty:
    """`features` are those of some of the training `rows`. The same penalty on the summed loss suits all of them."""
    centred = features - features.mean(axis=0)
    likeness = (centred @ centred.T).astype(np.float64)
    squared_length = float(likeness.trace()) / len(rows)
    if not squared_length:
        return Penalty(0, 0)
    likeness /= squared_length

    losses = np.zeros(len(_PENALTIES))
    for fold in _folds(rows, data, preparation):
        waiting.give_way()
        x = _in_few_numbers(likeness, fold.training)
        for target in preparation.targets:
            truth = target.encode(data.targets[target.name][rows])
            losses += list((_of_classes if target.encodes_as_labels else _of_numbers)(x, truth, fold))
    # Folds have fewer rows than the network will, and a little too much penalty costs more than a little too little.
    best = _PENALTIES[losses.argmin()] / 2 if losses.any() else _WITHOUT_FOLDS
    decay = privacy.rounded(best * squared_length / len(data.split.training))
    return Penalty(float(losses.min()) / len(rows), min(decay, _STRONGEST_DECAY))


def _folds(rows: Array, data: Dataset, preparation: Preparation) -> list[Split]:
    first = preparation.targets[0]
    labels = data.targets[first.name][rows] if first.encodes_as_labels else None
    groups = None if data.groups is None else data.groups[rows]
    times = None if data.times is None else data.times[rows]
    try:
        return folds_of(len(rows), labels, groups, times, _FOLDS, validates=False)
    except DataError:  # too few to share out
        return []


def _in_few_numbers(likeness: Array, training: Array) -> Array:
    """Every row, along the principal axes of the training rows. A linear model finds the same there, far sooner."""
    centred = likeness[:, training] - likeness[np.ix_(training, training)].mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(centred[training])
    kept = variances > 1e-6
    return np.asarray(centred @ (axes[:, kept] / np.sqrt(variances[kept])), np.float32)


def _of_numbers(x: Array, truth: Array, fold: Split) -> Iterator[float]:
    """The held-out squared error at each penalty. Along principal axes, ridge regression is one division."""
    known = x[fold.training]
    y = truth.reshape(len(x), -1)
    y = y - y[fold.training].mean(axis=0)
    variances = np.square(known).sum(axis=0)[:, None]
    for penalty in _PENALTIES:
        weights = known.T @ y[fold.training] / (variances + penalty * y.shape[1] / 2)
        yield float(np.square(x[fold.test] @ weights - y[fold.test]).mean(axis=1).sum())


def _of_classes(x: Array, truth: Array, fold: Split) -> Iterator[float]:
    """The held-out log loss at each penalty. A class that the fold has not learned is left out."""
    labels = truth.ravel()
    classes = np.unique(labels[fold.training])
    y = np.equal.outer(labels, classes).astype(np.float32)
    x = np.column_stack([np.ones(len(x), np.float32), x])
    known = x[fold.training]
    curvature = np.square(known).sum(axis=0)[:, None] / 2  # the loss never bends more than this, so no step overshoots
    weights = np.zeros((x.shape[1], len(classes)), np.float32)
    weights[0] = np.log(y[fold.training].mean(axis=0))
    for penalty in _PENALTIES:
        pull = np.full_like(curvature, penalty)
        pull[0] = 0  # the bias is free
        velocity = np.zeros_like(weights)
        for _ in range(_STEPS):
            ahead = weights + _MOMENTUM * velocity
            gradient = known.T @ (np.exp(_log_softmax(known @ ahead)) - y[fold.training]) + pull * ahead
            velocity = _MOMENTUM * velocity - gradient / (curvature + pull)
            weights += velocity
        yield -float((_log_softmax(x[fold.test] @ weights) * y[fold.test]).sum())


def _log_softmax(sums: Array) -> Array:
    sums = sums - sums.max(axis=1, keepdims=True)
    return np.asarray(sums - np.log(np.exp(sums).sum(axis=1, keepdims=True)))
