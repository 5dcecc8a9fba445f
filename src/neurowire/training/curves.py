"""The loss and accuracy over time, in bounded memory however long training runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from neurowire.arrays import Array
from neurowire.data.targets import Target

MOST_POINTS = 2048


@dataclass(frozen=True)
class Curves:
    """Both tables have a row for each point: a count of examples, then each target's loss and score.

    The score is the accuracy or, for numbers, the mean squared error in scaled units.
    `training` holds sums over the examples of `stride` steps. `validation` holds the examples trained on so far, and
    means. A score that does not apply is NaN. Arrays are never changed in place, so any thread may read them.
    """

    training: Array
    validation: Array
    stride: int = 1
    steps: int = 0

    @staticmethod
    def empty(targets: int) -> "Curves":
        return Curves(np.zeros((0, 1 + 2 * targets)), np.zeros((0, 1 + 2 * targets)))

    def with_steps(self, sums: Array) -> "Curves":
        """Add a row of sums for each new step. Neighbouring points merge when there are too many."""
        points = self.training
        stride = self.stride
        steps = self.steps + len(sums)
        while steps > stride * MOST_POINTS:
            points = _merged(points, 2)
            stride *= 2
        if unfilled := -self.steps % stride:
            points = np.vstack([points[:-1], points[-1] + sums[:unfilled].sum(axis=0)])
            sums = sums[unfilled:]
        return Curves(np.concatenate([points, _merged(sums, stride)]), self.validation, stride, steps)

    def with_validation(self, point: Array) -> "Curves":
        points = self.validation
        # An edit changes the score without any training. The point that training reached stays, and the latest.
        if len(points) > 1 and points[-2, 0] == point[0]:
            points = points[:-1]
        if len(points) and (np.array_equal(points[-1], point, equal_nan=True) or point[0] == 0):
            points = points[:-1]
        if len(points) >= MOST_POINTS:  # drop the points that are closest to their neighbours
            gaps = points[2:, 0] - points[:-2, 0]
            points = np.delete(points, 1 + 2 * np.argsort(gaps[::2], kind="stable")[: MOST_POINTS // 4], axis=0)
        return replace(self, validation=np.vstack([points, point]))

    def until(self, steps: int, examples: int) -> "Curves":
        """As they were then."""
        points = self.training[: -(-steps // self.stride)].copy()
        if len(points):
            points[-1] *= (examples - points[:-1, 0].sum()) / points[-1, 0]
        return Curves(points, self.validation[self.validation[:, 0] <= examples], self.stride, steps)

    def training_means(self, points: int = MOST_POINTS) -> Array:
        """At most `points` rows, laid out like `validation`."""
        sums = _merged(self.training, max(1, -(-len(self.training) // points)))
        return np.column_stack([np.cumsum(sums[:, 0]), sums[:, 1:] / sums[:, :1]])

    def validation_points(self, points: int) -> Array:
        """About `points` rows at most, with the first and the last."""
        count = len(self.validation)
        return self.validation.take(np.linspace(0, count - 1, min(points, count)).astype(int), axis=0)


def losses(points: Array) -> Array:
    """The loss that training lowers: the sum over the targets."""
    return np.asarray(np.nansum(points[..., 1::2], axis=-1))


def _merged(rows: Array, count: int) -> Array:
    return np.add.reduceat(rows, np.arange(0, len(rows), count)) if len(rows) and count > 1 else rows


def describe(point: Array, targets: Sequence[Target]) -> str:
    parts = [f"loss {losses(point):.4g}"]
    for score, target in zip(point[2::2], targets, strict=True):
        metric = target.curve_metric
        if metric == target.ranking_metric and score >= 0:
            parts.append(f"{metric.short_name} {float(target.curve_values(score)):.2%}")
    return ", ".join(parts)
