"""Scoring the validation rows, during training and after it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.metrics.dependence import Dependence
from neurowire.metrics.statistics import INDEPENDENT
from neurowire.network.builder import Answer
from neurowire.training.curves import losses
from neurowire.training.pipeline import SERIES, SLICE, Pipeline
from neurowire.training.state import TrainingState


@dataclass(frozen=True, eq=False)
class Check:
    """The network on the validation rows."""

    point: Array  # a row of `Curves.validation`
    answers: dict[str, Array]  # each target's output neurons, for each row


@dataclass(frozen=True, eq=False)
class _Rows:
    """What a metric is given."""

    truth: Array
    said: Array
    errors: Array
    dependence: Dependence = INDEPENDENT
    unusual: None = None


class Validator:
    """A large network takes many slices of time to check, so a check is started and then carried on."""

    def __init__(self, state: TrainingState, pipeline: Pipeline) -> None:
        self._state = state
        self._pipeline = pipeline
        self._rows = pipeline.split.validation
        self._checking: Iterator[list[Array] | None] | None = None
        self.check: Check | None = None  # the latest, unless the weights have since been replaced

    @property
    def is_checking(self) -> bool:
        return self._checking is not None

    @property
    def work(self) -> int:
        """The multiplications in one check."""
        return self._pipeline.forward.work * len(self._rows)

    def start(self) -> None:
        if len(self._rows):
            self._checking = self._pipeline.forward.in_slices(self._pipeline.arrays, self._rows)

    def stop(self) -> None:
        self._checking = None

    def go_on(self) -> bool:
        """For a few slices. Gives whether it has finished, and so added a point to the curves."""
        deadline = time.perf_counter() + 3 * SLICE
        while self._checking:
            if results := next(self._checking):
                self._finish(results)
            elif time.perf_counter() > deadline:
                return False
        return True

    def _finish(self, results: list[Array]) -> None:
        self.check = self._check_of(results)
        self._checking = None
        self._state.curves = self._state.curves.with_validation(self.check.point)

    def _check_of(self, results: list[Array]) -> Check:
        state = self._state
        rows = len(self._rows)
        scores = len(self._pipeline.columns)
        point = self._pipeline.sums(results[:scores], 1, rows)[0] / rows
        point[0] = state.progress.examples
        names = [answer.target.name for answer in state.model.lowered.answers]
        return Check(point, dict(zip(names, results[scores:], strict=True)))

    def losses_at(self, rows: Array) -> Array:
        """Each row's loss, with the weights as they are now."""
        results = self._pipeline.forward(self._pipeline.arrays, rows)
        each_output = results[: len(self._pipeline.columns) : 2]
        return np.asarray(sum(values[:, 0] for values in each_output))

    def scores(self, point: Array) -> dict[str, float]:
        """Each target's `ranking_metric`, at the point of the validation curve that the present weights gave."""
        scores = {}
        for answer in self._state.model.lowered.answers:
            truth = self._pipeline.truth(answer.target)[self._rows]
            score = answer.target.ranking_value(float(point[answer.column + 1]), truth)
            scores[answer.target.name] = self._measured(answer, point, truth) if score is None else score
        return scores

    def _measured(self, answer: Answer, point: Array, truth: Array) -> float:
        """From each row's answer, where the engine's count is not enough."""
        check = self.check
        if check is None or check.point[0] != point[0]:
            check = self._check_of(self._pipeline.forward(self._pipeline.arrays, self._rows))
        target = answer.target
        said = answer.decode(check.answers[target.name])
        truth = truth if target.encodes_as_labels else target.decode(truth)
        series = self._pipeline.arrays.get(SERIES)
        dependence = Dependence(series=None if series is None else series[self._rows])
        score = target.ranking_metric.value(_Rows(truth, said, target.errors(said, truth, None), dependence))
        return np.nan if score is None else score

    def result_at(self, point: Array) -> tuple[float | None, float | None]:
        """The score, averaged over the targets, and the loss."""
        score = float(np.mean(list(self.scores(point).values())))
        loss = float(losses(point))
        if not np.isfinite(loss):
            return None, None
        return score if np.isfinite(score) else None, loss

    def result_of_the_run(self) -> tuple[float | None, float | None]:
        """At this run's latest check or, if it stopped early, at its best."""
        points = self._state.curves.validation
        progress = self._state.progress
        if not len(points):
            return None, None
        went_back = self._state.model.settings.patience and progress.best_epoch and not progress.unfinished
        place = np.abs(losses(points) - progress.best_loss).argmin() if went_back else -1
        return self.result_at(points[place])
