"""Runs and trials in order of their validation scores, as tables of words."""

from collections.abc import Sequence

from neurowire.data.targets import Target
from neurowire.evaluation.listings import Listing
from neurowire.metrics.regression import R2
from neurowire.model.settings import Settings
from neurowire.sweeps.plans import Sweep, variable
from neurowire.training.checkpoints import KeptRun
from neurowire.training.differences import words_for

ENGINE_THRESHOLD = 0.5  # at which the engine counts the right answers, whatever the user has chosen


def score_name(targets: Sequence[Target]) -> str:
    metrics = {target.ranking_metric for target in targets}
    return f"Validation {metrics.pop().short_name if len(metrics) == 1 else 'score'}"


def with_its_threshold(name: str, targets: Sequence[Target], settings: Settings) -> str:
    """For an accuracy that the engine counted, where the user's own threshold would give another."""
    cuts = filter(None, map(settings.cut, targets))
    is_unlike = any(threshold != ENGINE_THRESHOLD for _, threshold in cuts)
    return f"{name}, threshold {ENGINE_THRESHOLD:g}" if is_unlike else name


def score_words(score: float | None, targets: Sequence[Target]) -> str:
    """The mean of unlike metrics is a plain ratio."""
    metrics = {target.ranking_metric for target in targets}
    return (metrics.pop() if len(metrics) == 1 else R2).text(score, is_fine=True)


def ranked_runs(runs: Sequence[KeptRun]) -> list[KeptRun]:
    return sorted(runs, key=lambda run: (run.score is None, -(run.score or 0), run.label.loss or 0))


def of_trials(sweep: Sweep, targets: Sequence[Target]) -> Listing:
    """Those that have been tried, the best first."""
    names = list(dict.fromkeys(name for trial in sweep.trials for name in trial.settings))
    present = variable(sweep.network, sweep.settings)
    rows = []
    for trial in (trial for trial in sweep.ranked() if trial.status != "waiting"):
        scores = sweep.spread(trial)
        spread = (
            "{} to {} over {} seeds".format(*(score_words(end(scores), targets) for end in (min, max)), len(scores))
            if len(scores) > 1
            else ""
        )
        note = {"dropped": "dropped early", "promising": "so far", "failed": trial.error}.get(
            trial.status, spread if trial.settings else "as it is now"
        )
        rows.append(
            [
                str(trial.number),
                score_words(trial.score, targets),
                *(words_for(trial.settings.get(name, present.get(name))) for name in names),
                note,
            ]
        )
    return Listing("Trials", ["Trial", score_name(targets), *names, ""], rows)
