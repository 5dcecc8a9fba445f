"""The metrics of a risk by a horizon. Their `truth` has three columns, which `FollowUp` names."""

import math
import weakref
from typing import Any, NamedTuple, Self

import numpy as np

from neurowire.arrays import Array
from neurowire.metrics import statistics, survival
from neurowire.metrics.concordance import FEWEST_EVENTS, PairCounts, count_pairs
from neurowire.metrics.dependence import Dependence
from neurowire.metrics.metric import Metric, Scored

_SMALLEST_RISK = 1e-12


class FollowUp(NamedTuple):
    times: Array
    events: Array
    outcomes: Array  # 1 if it happened by the horizon, 0 if it did not, and NaN if the row was censored before then

    @classmethod
    def of(cls, truth: Array) -> Self:
        return cls(truth[:, 0], truth[:, 1] > 0, truth[:, 2])

    @property
    def until_the_horizon(self) -> tuple[Array, Array]:
        """The times and events, as if nobody had been followed any further. Those who got there share a last time."""
        return np.where(self.outcomes == 0, np.inf, self.times), self.outcomes == 1

    @property
    def reaches_the_horizon(self) -> bool:
        """Otherwise these rows cannot show the risk by then."""
        return bool(len(self.times) and not np.isnan(self.outcomes[self.times == self.times.max()]).all())


def squared_errors(scored: Scored) -> Array:
    """A row whose outcome is known also stands for those like it that were censored (Graf and others, 1999)."""
    rows = FollowUp.of(scored.truth)
    times, events = rows.until_the_horizon
    followed = survival.still_followed(times, events).just_before(times)
    return np.asarray(np.nan_to_num(np.square(scored.said[:, 0] - rows.outcomes)) / followed)


def _brier(scored: Scored) -> float | None:
    return float(squared_errors(scored).mean()) if FollowUp.of(scored.truth).reaches_the_horizon else None


_PAIRS: weakref.WeakKeyDictionary[Scored, PairCounts] = weakref.WeakKeyDictionary()


def pairs_in(scored: Scored) -> PairCounts:
    """Kept while the predictions are, since one verdict asks for them many times."""
    if scored not in _PAIRS:
        rows = FollowUp.of(scored.truth)
        _PAIRS[scored] = count_pairs(rows.times, rows.events, scored.said[:, 0])
    return _PAIRS[scored]


class _OfPairs(Metric):
    def p_value(self, mine: Scored, other: Scored) -> float:
        """By the jackknife, with no more degrees of freedom than the events give."""
        ours = pairs_in(mine)
        if ours.events < FEWEST_EVENTS:
            return 1.0
        differences = ours.left_out() - pairs_in(other).left_out()
        error, freedom = mine.dependence.mean_error(differences)
        return statistics.t_test(float(differences.mean()), error, min(freedom, ours.events - 1))


CONCORDANCE = _OfPairs(
    "concordance",
    "Concordance",
    "concordance",
    "ratio",
    higher_is_better=True,
    of_all_rows=lambda scored: pairs_in(scored).concordance,
    own_interval=lambda scored: pairs_in(scored).interval(scored.dependence),
)
BRIER_AT_HORIZON = Metric(
    "brier", "Brier score at the horizon", "Brier score", "ratio", higher_is_better=False, of_all_rows=_brier
)


def observed_risk(rows: FollowUp, dependence: Dependence) -> tuple[float | None, list[float] | None]:
    """By the horizon, with Wilson's interval for as many uncensored rows as would be as precise."""
    if not rows.reaches_the_horizon:
        return None, None
    risk, pulls = survival.risk_with_pulls(*rows.until_the_horizon)
    error, _ = dependence.mean_error(pulls)
    known = dependence.count(~np.isnan(rows.outcomes))
    worth = risk * (1 - risk) / error**2 if 1e-9 < error < math.inf else known
    return risk, statistics.wilson_interval(risk, min(worth, len(pulls)))


def calibration(scored: Scored) -> dict[str, Any]:
    """The `slope` is that of Cox's regression on the log of the hazard that was given. It is 1 for true risks."""
    rows = FollowUp.of(scored.truth)
    risks = scored.said[:, 0].astype(float)
    observed, interval = observed_risk(rows, scored.dependence)
    found = {"predicted": float(risks.mean()), "observed": observed, "observed_interval": interval}
    log_hazards = np.log(-np.log1p(-risks.clip(_SMALLEST_RISK, 1 - _SMALLEST_RISK)))
    fit = survival.cox(log_hazards[:, None], *rows.until_the_horizon)
    if fit is None:
        return found | {"slope": None, "slope_interval": None}
    slope = float(fit.weights[0])
    # At worst, the rows of one subject tell no more than one of them does.
    crowding = len(risks) / scored.dependence.count(np.ones(len(risks), bool))
    half = statistics.Z * math.sqrt(crowding * scored.dependence.inflation / fit.information[0, 0])
    return found | {"slope": slope, "slope_interval": [slope - half, slope + half]}
