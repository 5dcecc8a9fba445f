"""What a project keeps of a sweep: its trials' results, and the best trial as a run."""

from typing import TYPE_CHECKING

from neurowire.errors import SettingError
from neurowire.project.runs import Runs
from neurowire.sweeps.plans import Sweep, Trial
from neurowire.training.checkpoints import KeptRun

if TYPE_CHECKING:
    from neurowire.sweeps.runner import News


def begin(runs: Runs, sweep: Sweep) -> Sweep:
    """Gives the sweep to run. An unfinished sweep of the same trials is resumed."""
    before = runs.last_sweep
    if before and not before.is_finished and before.is_like(sweep):
        return before
    runs.last_sweep = sweep
    return sweep


def receive(runs: Runs, news: "News") -> None:
    """The best trial so far is kept as a run."""
    sweep, weights = news
    best = sweep.best
    kept = runs.last_sweep.best_run if runs.last_sweep else None  # a trial's number, and its run's id
    if weights and best and not (kept and kept[0] == best.number):
        beaten = _untouched_run(runs, *kept) if kept else None
        run = runs.add(weights, best.score, best.loss, f"Trial {best.number}", replacing=beaten)
        kept = best.number, run.label.id
    runs.last_sweep = sweep.model_copy(update={"best_run": kept})


def _untouched_run(runs: Runs, number: int, run_id: int) -> KeptRun | None:
    """A trial's run, unless the user has restored, pinned or renamed it."""
    run = runs.with_id(run_id)
    if run is None or run_id == runs.current or run.label.pinned or run.name != f"Trial {number}":
        return None
    return run


def find_trial(sweep: Sweep | None, number: int | None) -> tuple[Sweep, Trial]:
    """By default, the best."""
    if sweep:
        trial = sweep.best if number is None else next((one for one in sweep.trials if one.number == number), None)
        if trial:
            return sweep, trial
    raise SettingError("No trial has finished yet." if number is None else f"There is no trial {number}.")


def run_of(runs: Runs, sweep: Sweep, trial: Trial) -> KeptRun | None:
    """The run that holds this trial's weights, if they were kept."""
    if not (sweep.best_run and sweep.best_run[0] == trial.number):
        return None
    run = runs.with_id(sweep.best_run[1])
    network, _ = sweep.design(trial)
    is_that_trial = run and run.checkpoint.network.computes_like(network) and run.score == trial.score
    return run if is_that_trial else None
