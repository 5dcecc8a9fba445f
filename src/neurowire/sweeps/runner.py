"""Running a sweep's trials on its workers."""

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from neurowire.errors import NeurowireError
from neurowire.network.lowering import Lowered
from neurowire.sweeps import trials, workers
from neurowire.sweeps.plans import Sweep, Trial
from neurowire.training.checkpoints import BUDGET, Checkpoint

News = tuple[Sweep, Checkpoint | None]  # the sweep so far, and its best trial's weights if they are at hand


class SweepRunner:
    """It touches no project, so it can run on a thread of its own."""

    def __init__(self, sweep: Sweep, shared: trials.Shared, scheduler: str = "") -> None:
        self.sweep = sweep
        self._shared = shared
        self._scheduler = scheduler
        self.stop = threading.Event()
        self._weights: dict[int, Checkpoint] = {}
        self._lengths: dict[int, int] = {}
        self._crashes: Counter[int] = Counter()

    def run(self, report: Callable[[News], object]) -> None:
        deadline = time.monotonic() + (self.sweep.seconds or float("inf"))

        def is_over() -> bool:
            if self.stop.is_set() or not self.sweep.due():
                return True
            return time.monotonic() > deadline and self.sweep.best is not None

        while not is_over():
            if self._scheduler:
                place = workers.cluster(self._shared, self._scheduler)
            else:
                place = workers.local(self._shared, len(self.sweep.due()))
            with place as pool:
                for _ in self._work(pool, is_over):
                    report(self._news())
        self.sweep = self.sweep.model_copy(update={"is_finished": not self.stop.is_set()})
        report(self._news())

    def _work(self, pool: workers.Workers, is_over: Callable[[], bool]) -> Iterator[None]:
        """Until it is over, or a process dies. The trials that were under way are then tried again, one at a time."""
        under_way: dict[futures.Future[Any], tuple[Trial, float]] = {}
        while not is_over():
            busy = {trial.number for trial, _ in under_way.values()}
            due = [one for one in self.sweep.due() if one[0].number not in busy]
            if len(due) <= 8 * pool.room and not self.sweep.seconds:  # so that no core is left alone with a long one
                due.sort(key=lambda one: -self._length(one[0]))
            room = 1 if any(self._crashes[trial.number] for trial, _ in self.sweep.due()) else pool.room
            try:
                for trial, share in due[: max(0, room - len(busy))]:
                    under_way[pool.submit(trials.run, *self.sweep.design(trial), share)] = trial, share
                for future in futures.wait(under_way, 0.1, futures.FIRST_COMPLETED).done:
                    self._record(future, *under_way[future])
                    del under_way[future]
                    yield
            except BrokenProcessPool:
                if self.stop.is_set():  # the signal that stopped the sweep ended its processes too
                    return
                for trial, _ in under_way.values():
                    self._crashes[trial.number] += 1
                    if self._crashes[trial.number] > 1:
                        self._fail(trial, "Its process ended, perhaps for want of memory.")
                return

    def _length(self, trial: Trial) -> int:
        if trial.number not in self._lengths:
            self._lengths[trial.number] = 0
            with contextlib.suppress(NeurowireError):  # which the trial will report
                network, settings = self.sweep.design(trial)
                weights = Lowered(network, self._shared.preparation, settings.batch_size).weight_count()
                self._lengths[trial.number] = weights * settings.epochs
        return self._lengths[trial.number]

    def _record(self, future: futures.Future[Any], trial: Trial, share: float) -> None:
        try:
            outcome: trials.Outcome = future.result()
        except BrokenProcessPool:
            raise
        except futures.CancelledError:
            raise NeurowireError(
                "The cluster was lost. The trials so far are kept, and the sweep can be resumed."
            ) from None
        except Exception as error:  # one trial's failure, of any kind, is no reason to stop the rest
            why = str(error) if isinstance(error, NeurowireError) else f"It failed with {type(error).__name__}."
            self._fail(trial, why)
            return
        status = "done" if share == 1 else "promising"
        self.sweep = self.sweep.with_trial(trial, status=status, score=outcome.score, loss=outcome.loss).culled()
        if outcome.checkpoint:
            self._weights[trial.number] = outcome.checkpoint
            for worst in reversed(self.sweep.ranked()[1:]):
                if sum(one.size for one in self._weights.values()) <= BUDGET:
                    break
                self._weights.pop(worst.number, None)

    def _fail(self, trial: Trial, why: str) -> None:
        self.sweep = self.sweep.with_trial(trial, status="failed", score=None, loss=None, error=why).culled()

    def _news(self) -> News:
        best = self.sweep.best
        weights = self._weights.get(best.number) if best else None
        return self.sweep, weights
