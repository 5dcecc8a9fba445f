"""The charts of a yes-or-no target's chances."""

import numpy as np

from neurowire.arrays import Array
from neurowire.charts.chart import Chart, Series
from neurowire.data import privacy
from neurowire.evaluation import scores
from neurowire.evaluation.predictions import Predictions
from neurowire.metrics import risks
from neurowire.metrics.classification import AUC

MOST_POINTS = 300
TITLES = "ROC", "Precision and recall", "Calibration", "Decision curve"
_THRESHOLDS = 60  # on a decision curve
_DOT = 3  # the colour of the threshold's


def yes_or_no(said: Predictions) -> list[Chart]:
    """All but the calibration need rows of both classes."""
    said = said.with_known_labels
    if AUC.value(said) is None:
        return [calibration(said)]
    return [*trade_offs(said), calibration(said), decision_curve(said)]


def _line(x: Array, y: Array) -> Series:
    kept = np.unique(np.linspace(0, len(x) - 1, MOST_POINTS).astype(int))
    return Series("line", x[kept], y[kept], "network")


def trade_offs(said: Predictions) -> list[Chart]:
    """The ROC curve, and precision against recall."""
    figures = scores.yes_or_no(said)
    _, hits, false = scores.sweep(said)
    recall = hits / hits[-1]
    precision = hits / (hits + false)
    found, cleared, exact = (np.array([figures[key]["value"]], float) for key in ("sensitivity", "specificity", "ppv"))
    roc = [
        Series("guide", np.array([0, 1]), np.array([0, 1]), "guessing"),
        _line(np.append(0, false / false[-1]), np.append(0, recall)),
        Series("dots", 1 - cleared, found, "threshold", _DOT),
    ]
    trade = [
        Series("guide", np.array([0, 1]), np.full(2, precision[-1]), "guessing"),
        _line(recall, precision),
        Series("dots", found, exact, "threshold", _DOT),
    ]
    average = np.diff(recall, prepend=0) @ precision
    return [
        Chart(TITLES[0], f"area {AUC.value(said):.3f}", "1 − specificity", "sensitivity", roc),
        Chart(TITLES[1], f"average {average:.3f}", "recall", "precision", trade),
    ]


def calibration(said: Predictions) -> Chart:
    return of_bands(risks.bands(*said.risks, said.dependence), "best on the diagonal")


def of_bands(bands: list[risks.Band], caption: str) -> Chart:
    """Its axes reach only as far as the risks do. Each dot has a line through it, for its 95% interval."""
    predicted, observed, intervals, rows = (np.array(values) for values in zip(*bands, strict=True))
    ends = np.array([0, 100 * max(predicted.max(), intervals.max())])
    series = [Series("guide", ends, ends, "perfect")]
    series += [Series("guide", np.full(2, 100 * band.predicted), 100 * np.array(band.interval)) for band in bands]
    series.append(Series("dots", 100 * predicted, 100 * observed, "band, with 95% interval", counts=rows))
    return Chart(TITLES[2], caption, "chance given (%)", "came true (%)", series)


def decision_curve(said: Predictions) -> Chart:
    """Up to the highest chance that several rows pass. Where flagging everyone does harm, its line stops."""
    chances, events = said.risks
    highest = np.sort(chances)[-min(len(chances), privacy.FEWEST_SUBJECTS)]
    last = min(0.95, privacy.rounded(max(float(highest), 1.5 * float(events.mean())), 1))
    thresholds = np.linspace(0, last, _THRESHOLDS)
    everyone = risks.net_benefit(np.ones(len(events)), events, thresholds)
    is_shown = everyone > -0.1 * events.mean()
    series = [
        Series("guide", np.array([0, 100 * last]), np.zeros(2), "flag none"),
        Series("line", 100 * thresholds, 100 * risks.net_benefit(chances, events, thresholds), "network", 2),
        Series("dashed", 100 * thresholds[is_shown], 100 * everyone[is_shown], "flag all", _DOT),
    ]
    return Chart(TITLES[3], "higher is better", "threshold (%)", "net benefit per 100", series)
