"""What counts as shown, and not as luck."""

from collections.abc import Mapping

from neurowire.evaluation.predictions import Predictions
from neurowire.metrics import statistics
from neurowire.metrics.classification import AUC, BRIER
from neurowire.metrics.metric import Metric
from neurowire.metrics.regression import MAE, rank_products
from neurowire.metrics.text import SURPRISE

CHANCE = 0.05  # on both sides together, so a network with nothing in it passes a test one time in forty
_FEWEST_ROWS = 6  # one model can win every one of fewer by luck, more often than that
_MANY_STEPS = 30
# So many times less error. Carrying on a random walk's drift is that lucky less than one time in a hundred.
_FAR_BETTER = {"last": 5, "constant": 5, "median": 2}
Rivals = Mapping[str, Predictions]


def beats(metric: Metric, mine: Predictions, other: Predictions) -> bool:
    ours, theirs = (metric.badness(metric.value(said) or 0) for said in (mine, other))
    return len(mine.truth) >= _FEWEST_ROWS and ours < theirs and metric.p_value(mine, other) < CHANCE


def tells_classes_apart(mine: Predictions, rivals: Rivals) -> bool:
    """A constant answer has an AUC of 0.5. Where an outcome is rare, beating that shows far sooner than a lower loss.

    But a few tiny classes make the mean AUC unsure, so a lower loss counts too.
    """
    interval = AUC.interval(mine)
    if interval is None:
        return False
    return (interval[0] > 0.5 and not mine.dependence.wanders) or beats(BRIER, mine, rivals["constant"])


def is_less_surprised_than_by_frequencies(mine: Predictions, rivals: Rivals) -> bool:
    return beats(SURPRISE, mine, rivals["constant"])


def _forecasts_far_better(mine: Predictions, rivals: Rivals) -> bool:
    """However its errors bunch. Nothing forecasts noise better than its middle, or a walk than its last value."""
    if "last" not in rivals or len(mine.truth) < _MANY_STEPS:
        return False
    return all(times * mine.errors.mean() < rivals[name].errors.mean() for name, times in _FAR_BETTER.items())


def errs_less_than_a_constant(mine: Predictions, rivals: Rivals) -> bool:
    """Where the answers are skewed, merely leaning towards their median beats the mean, and is not learning.

    So it must also beat the median, or put the rows in the right order more often than chance would.
    """
    if _forecasts_far_better(mine, rivals):
        return True
    if not beats(MAE, mine, rivals["constant"]):
        return False
    if beats(MAE, mine, rivals["median"]):
        return True
    if mine.dependence.wanders:  # any two trends are in some order
        return False
    agreements = rank_products(mine.said, mine.truth)
    return bool(agreements.mean() > 0 and statistics.paired_t(agreements, mine.dependence) < CHANCE)
