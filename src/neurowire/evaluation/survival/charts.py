"""Survival curves: one row's as it is predicted, and those that groups of rows really had."""

import numpy as np

from neurowire.arrays import Array
from neurowire.charts.chart import Chart, Series
from neurowire.data.targets import TimeToEvent
from neurowire.evaluation import risk_charts
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.survival.figures import target_of
from neurowire.evaluation.survival.groups import risk_groups
from neurowire.metrics import event_risks, risks, survival
from neurowire.metrics.event_risks import FollowUp
from neurowire.wording import chance_text

_UP = "free of the event (%)"
_MOST_STEPS = 150  # of a curve
_COARSE_STEPS = 20  # where no row's own time may be shown


def _horizon_line(target: TimeToEvent) -> Series:
    return Series("guide", np.full(2, target.horizon), np.array([0, 100]), "horizon")


def one_curve(target: TimeToEvent, risk: float, given: Array | None = None) -> Chart:
    """Beside everyone's in training. If its right answer is `given`, a dot marks where its follow-up ended."""
    times = np.array(target.times)
    curve = 100 * target.survival(risk)
    series = [
        Series("line", times, curve, "this one"),
        Series("dashed", times, 100 * np.array(target.overall), "everyone", 2),
        _horizon_line(target),
    ]
    if given is not None:
        ending = "event" if given[1] else "censored"
        series.append(Series("dots", given[:1], np.interp(given[:1], times, curve), ending, int(given[1])))
    caption = f"{chance_text(risk)} risk by {target.horizon_words}"
    return Chart("Survival curve", caption, target.time_label, _UP, series)


def group_curves(said: Predictions, may_show_rows: bool = True) -> Chart:
    """Kaplan and Meier's. Each step is someone's own time, so unless it `may_show_rows` it steps at even times."""
    target = target_of(said)
    series = [_horizon_line(target)]
    for group in risk_groups(said):
        times, events, _ = FollowUp.of(said.truth[group.places])
        steps = np.unique([0, *times[events], times.max()])
        if not may_show_rows:
            steps = np.linspace(0, target.times[-1], _COARSE_STEPS + 1)
            steps = steps[steps <= times.max()]
        elif len(steps) > _MOST_STEPS:
            steps = np.linspace(0, times.max(), _MOST_STEPS)
        levels = np.append(100, 100 * survival.kaplan_meier(times, events).at(steps))
        series.append(Series("line", steps.repeat(2), levels.repeat(2)[1:-1], group.name, group.colour))
    return Chart("Risk groups", "Kaplan–Meier curves", target.time_label, _UP, series)


def calibration(said: Predictions) -> Chart | None:
    """At the horizon. None if no band of rows was followed for that long."""
    given = said.said[:, 0]
    outcomes = FollowUp.of(said.truth).outcomes
    rarer = int(min(np.sum(outcomes == 1), np.sum(outcomes == 0)))
    bands = []
    for places in risks.equal_bands(given, risks.count_of_bands(rarer, len(given))):
        observed, interval = event_risks.observed_risk(FollowUp.of(said.truth[places]), said.dependence.only(places))
        if observed is not None and interval:
            bands.append(risks.Band(float(given[places].mean()), observed, interval, len(places)))
    return risk_charts.of_bands(bands, f"at {target_of(said).horizon_words}") if bands else None


def for_a_report(said: Predictions, may_show_rows: bool) -> list[Chart]:
    return [chart for chart in (group_curves(said, may_show_rows), calibration(said)) if chart]
