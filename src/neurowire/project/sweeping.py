"""Running a sweep's trials, and what a project keeps of them."""

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from typing import TYPE_CHECKING, Any

from neurowire.errors import NeurowireError, SettingError
from neurowire.network.lowering import Lowered
from neurowire.project import runs
from neurowire.sweeps import trials, workers
from neurowire.sweeps.plans import Sweep, Trial
from neurowire.training.checkpoints import Checkpoint

if TYPE_CHECKING:
    from neurowire.project.project import Project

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
            return (
                self.stop.is_set()
                or not self.sweep.due()
                or (time.monotonic() > deadline and self.sweep.best is not None)
            )

        while not is_over():
            place = (
                workers.cluster(self._shared, self._scheduler)
                if self._scheduler
                else workers.local(self._shared, len(self.sweep.due()))
            )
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
            self._fail(
                trial, str(error) if isinstance(error, NeurowireError) else f"It failed with {type(error).__name__}."
            )
            return
        self.sweep = self.sweep.with_trial(
            trial, status="done" if share == 1 else "promising", score=outcome.score, loss=outcome.loss
        ).culled()
        if outcome.checkpoint:
            self._weights[trial.number] = outcome.checkpoint
            for worst in reversed(self.sweep.ranked()[1:]):
                if sum(one.size for one in self._weights.values()) <= runs.BUDGET:
                    break
                self._weights.pop(worst.number, None)

    def _fail(self, trial: Trial, why: str) -> None:
        self.sweep = self.sweep.with_trial(trial, status="failed", score=None, loss=None, error=why).culled()

    def _news(self) -> News:
        return self.sweep, self._weights.get(best.number) if (best := self.sweep.best) else None


def begin(project: "Project", sweep: Sweep, scheduler: str = "") -> SweepRunner:
    """An unfinished sweep of the same trials is resumed."""
    project.model.lowered.require_ready()
    shared = trials.Shared.of(project.model, project.require_data("try other settings"))
    if (before := project.last_sweep) and not before.is_finished and before.is_like(sweep):
        sweep = before
    project.last_sweep = sweep
    return SweepRunner(sweep, shared, scheduler)


def receive(project: "Project", news: News) -> None:
    """The best trial so far is kept as a run."""
    sweep, weights = news
    kept = project.last_sweep and project.last_sweep.best_run
    if weights and (best := sweep.best) and not (kept and kept[0] == best.number):
        spare = (
            one
            for one in project.runs
            if kept
            and one.label.id == kept[1] != project.runs.current
            and not one.label.pinned
            and one.name == f"Trial {kept[0]}"
        )
        run = project.runs.add(weights, best.score, best.loss, f"Trial {best.number}", next(spare, None))
        kept = best.number, run.label.id
    project.last_sweep = sweep.model_copy(update={"best_run": kept})


def adopt(project: "Project", number: int | None) -> bool:
    """Take a trial's network and settings, by default the best's. Gives whether its weights came too."""
    sweep = project.last_sweep
    trial = sweep and (
        sweep.best if number is None else next((one for one in sweep.trials if one.number == number), None)
    )
    if not (sweep and trial):
        raise SettingError("No trial has finished yet." if number is None else f"There is no trial {number}.")
    kept = sweep.best_run[1] if sweep.best_run and sweep.best_run[0] == trial.number else None
    design = sweep.design(trial)
    if run := next(
        (
            one
            for one in project.runs
            if one.label.id == kept and one.checkpoint.network.computes_like(design[0]) and one.score == trial.score
        ),
        None,
    ):
        project.runs.restore(run)
        return True
    project.runs.keep(even_if_only_edited=True)
    project.change(*design)
    project.restart()
    return False
