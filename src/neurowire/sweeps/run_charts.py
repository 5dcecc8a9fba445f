"""Charts that compare runs, and a sweep's trials."""

from collections.abc import Sequence

import numpy as np

from neurowire.charts.chart import Chart, Series
from neurowire.data.targets import Target
from neurowire.sweeps.plans import Sweep
from neurowire.sweeps.rankings import score_name
from neurowire.training.checkpoints import KeptRun
from neurowire.training.curves import losses

MOST_CURVES = 8


def overlay(runs: Sequence[KeptRun], rows: int) -> Chart:
    """The first steps are left out, since they would flatten the rest."""
    lines = []
    has_validation = all(len(run.checkpoint.curves.validation) > 1 for run in runs)
    for run in runs[:MOST_CURVES]:
        curves = run.checkpoint.curves
        points = curves.validation_points(120) if has_validation else curves.training_means(60)
        points = points[points[:, 0] >= points[-1, 0] / 30] if len(points) else points
        lines.append(
            Series(
                "line" if len(points) > 1 else "dots", points[:, 0] / rows, losses(points), run.name, run.label.id + 1
            )
        )
    return Chart("Curves", "lower is better", "epoch", f"{'validation' if has_validation else 'training'} loss", lines)


def trials(sweep: Sweep, targets: Sequence[Target]) -> Chart:
    """Trials that differ only in their seed stand above each other."""
    firsts: dict[object, int] = {}
    places = {one.number: firsts.setdefault(one.but_for_the_seed, len(firsts) + 1) for one in sweep.trials}
    are_shares = all(target.ranking_metric.scale == "share" for target in targets)
    percent = 100 if are_shares else 1
    dots = []
    for name, statuses, colour in (("finished", ("done",), 1), ("early try", ("dropped", "promising"), 0)):
        if some := [one for one in sweep.trials if one.status in statuses and one.score is not None]:
            numbers = np.array([one.number for one in some])
            scores = np.array([one.score for one in some]) * percent
            dots.append(
                Series("dots", np.array([places[number] for number in numbers], float), scores, name, colour, numbers)
            )
    across = "trial" if len(firsts) == len(places) else "combination, with a dot for each seed"
    return Chart(
        "Scores",
        "higher is better",
        across,
        score_name(targets).removeprefix("Validation ") + (" (%)" if percent > 1 else ""),
        dots,
    )
