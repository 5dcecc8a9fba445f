"""Scoring the validation rows, during training and after it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.metrics.dependence import Dependence
from neurowire.metrics.statistics import INDEPENDENT
from neurowire.network.builder import Answer
from neurowire.training.curves import losses
from neurowire.training.pipeline import SERIES, SLICE, Pipeline
from neurowire.training.state import TrainingState

_WILD_SHARE = 0.005  # of the validation rows


@dataclass(frozen=True, eq=False)
class Check:
    """The network on the validation rows."""

    rows: Array
    point: Array  # a row of `Curves.validation`
    answers: dict[str, Array]  # each target's output neurons, for each row
    steady_loss: float  # the mean loss, with that of the few wildest numbers capped, so that they do not decide alone
    steps: int  # that had been trained


@dataclass(frozen=True, eq=False)
class _Rows:
    """What a metric is given."""

    truth: Array
    said: Array
    errors: Array
    dependence: Dependence = INDEPENDENT
    unusual: None = None


def averaged(each_members: Sequence[list[Array]]) -> list[Array]:
    if len(each_members) == 1:
        return each_members[0]
    with np.errstate(over="ignore"):  # a loss that has blown up is reported as such
        return [sum(values[1:], values[0]) / len(values) for values in zip(*each_members, strict=True)]


def _capped(row_losses: Array) -> Array:
    place = len(row_losses) - 1 - int(_WILD_SHARE * len(row_losses))
    return np.asarray(np.minimum(row_losses, np.partition(row_losses, place)[place]))


class Validator:
    """A large network takes many slices of time to check, so a check is started and then carried on.

    In an ensemble, each row is scored by the members that do not learn from it.
    """

    def __init__(self, state: TrainingState, pipelines: Sequence[Pipeline]) -> None:
        self._state = state
        self._pipeline = pipelines[0]
        self._pipelines = [pipeline for pipeline in pipelines if len(pipeline.split.validation)]
        held_out = np.concatenate([pipeline.split.validation for pipeline in pipelines])
        self.has_folds = any(one.split is not self._pipeline.split for one in pipelines)
        self._order = np.argsort(held_out) if self.has_folds else None
        self.rows = held_out[self._order] if self.has_folds else self._pipeline.split.validation
        self._checking: Iterator[list[Array] | None] | None = None
        self.check: Check | None = None  # the latest, unless the weights have since been replaced

    @property
    def is_checking(self) -> bool:
        return self._checking is not None

    @property
    def work(self) -> int:
        """The multiplications in one check."""
        return sum(one.forward.work * len(one.split.validation) for one in self._pipelines)

    def start(self) -> None:
        if len(self.rows):
            self._checking = self._in_slices()

    def _in_slices(self) -> Iterator[list[Array] | None]:
        """Yields None after each short slice of the work, and then the results for `rows`."""
        each_members = []
        for pipeline in self._pipelines:
            for results in pipeline.forward.in_slices(pipeline.arrays, pipeline.split.validation):
                if results:
                    each_members.append(results)
                else:
                    yield None
        if self.has_folds:
            yield [np.concatenate(parts)[self._order] for parts in zip(*each_members, strict=True)]
        else:
            yield averaged(each_members)

    def check_at_once(self) -> Check:
        """With the weights as they are now. It adds nothing to the curves."""
        *_, results = self._in_slices()
        assert results
        return self._check_of(results)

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
        rows = len(self.rows)
        scores = len(self._pipeline.columns)
        point = self._pipeline.sums(results[:scores], 1, rows)[0] / rows
        point[0] = state.progress.examples
        names = [answer.target.name for answer in state.model.lowered.answers]
        steady_loss = 0.0
        for answer, each_rows in zip(state.model.lowered.answers, results[:scores:2], strict=True):
            is_capped = state.model.is_an_ensemble and not answer.target.encodes_as_labels
            steady_loss += float(np.mean(_capped(each_rows[:, 0]) if is_capped else each_rows))
        answers = dict(zip(names, results[scores:], strict=True))
        return Check(self.rows, point, answers, steady_loss, state.progress.steps)

    def losses_at(self, rows: Array) -> Array:
        """Each row's loss, with the weights as they are now."""
        results = self._pipeline.forward(self._pipeline.arrays, rows)
        each_output = results[: len(self._pipeline.columns) : 2]
        return np.asarray(sum(values[:, 0] for values in each_output))

    def scores(self, point: Array) -> dict[str, float]:
        """Each target's `ranking_metric`, at the point of the validation curve that the present weights gave."""
        scores = {}
        for answer in self._state.model.lowered.answers:
            truth = self._pipeline.truth(answer.target)[self.rows]
            score = answer.target.ranking_value(float(point[answer.column + 1]), truth)
            if score is None or (len(self._pipelines) > 1 and not self.has_folds):  # their average beats their counts
                score = self._measured(answer, point, truth)
            scores[answer.target.name] = score
        return scores

    def _measured(self, answer: Answer, point: Array, truth: Array) -> float:
        """From each row's answer, where the engine's count is not enough."""
        check = self.check
        if check is None or check.point[0] != point[0]:
            check = self.check_at_once()
        target = answer.target
        said = answer.decode(check.answers[target.name])
        truth = target.truth_from(truth)
        series = self._pipeline.arrays.get(SERIES)
        dependence = Dependence(series=None if series is None else series[self.rows])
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
