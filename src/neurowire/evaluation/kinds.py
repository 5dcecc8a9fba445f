"""What evaluation does for each kind of target and of data, beyond their metrics."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from neurowire.arrays import Array
from neurowire.charts.chart import Chart
from neurowire.data.dataset import Dataset
from neurowire.data.kinded import look_up
from neurowire.data.kinds import RunningText, TimeSeries
from neurowire.data.preparation import Preparation
from neurowire.data.targets import Classes, NextToken, Numbers, Reconstruction, Target, TargetKind, TimeToEvent
from neurowire.evaluation import (
    coverage,
    listings,
    result_charts,
    risk_charts,
    score_words,
    scores,
    series_charts,
    significance,
)
from neurowire.evaluation.listings import Listing
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.significance import Rivals
from neurowire.evaluation.survival import charts as survival_charts
from neurowire.evaluation.survival import figures as survival_figures
from neurowire.evaluation.survival import tables as survival_tables
from neurowire.metrics.classification import AUC
from neurowire.metrics.event_risks import CONCORDANCE

MOST_CLASSES = 16  # in a confusion matrix that is printed
_METHOD_FOR_CLASSES = (
    "A network has learned to predict a class if the interval of its AUC is above 0.5, or its chances beat constant "
    "ones. It is better than a simple model if a paired t-test on the Brier score gives p < 0.05. Intervals are "
    "Wilson’s for shares, Wilson’s with DeLong’s standard error for the AUC, and Student’s for the rest.",
)
_METHOD_FOR_NUMBERS = (
    "A network has learned to predict a number if it errs less than the mean, and also errs less than the median or "
    "ranks the rows rightly. It is better than a simple model if a paired t-test on the absolute error gives p < 0.05. "
    "The interval of its error is Student’s.",
)


@dataclass(frozen=True)
class TargetEvaluation:
    json_kind: str
    has_learned: Callable[[Predictions, Rivals], bool] = significance.errs_less_than_a_constant
    can_be_compared: Callable[[Predictions], bool] = lambda said: True  # on these rows
    of_the_rivals: Callable[[Rivals], dict[str, Any]] = lambda rivals: {}
    score_sentences: Callable[[dict[str, Any], Any, str], list[str]] = score_words.of_the_headline
    more_figures: Callable[[Predictions], dict[str, Any]] = lambda said: {}
    listings: Callable[[Predictions, dict[str, Any]], list[Listing]] = lambda said, figures: []
    charts: Callable[[Predictions, bool], list[Chart]] = lambda said, may_show_rows: []
    chart_of_one: Callable[[Any, Array], Chart | None] = lambda target, said: None  # from what it said for one row
    method: tuple[str, ...] = ()  # further paragraphs for a report
    shares_its_loss: bool = True  # whether the linear model is trained with the network's loss, and not the usual one


def _listings_of_classes(said: Predictions, figures: dict[str, Any]) -> list[Listing]:
    names = said.classes.class_names
    found = [listings.of_calibration(figures), listings.yes_or_no(figures, said.classes)] if said.cut else []
    if len(names) <= MOST_CLASSES:
        found.append(listings.confusion(figures, names))
    return [*found, listings.by_class(figures["classes"])]


def _listings_of_events(said: Predictions, figures: dict[str, Any]) -> list[Listing]:
    return [survival_tables.of_calibration(said, figures), survival_tables.numbers_at_risk(said)]


BY_TARGET: dict[TargetKind, TargetEvaluation] = {
    Classes: TargetEvaluation(
        "category",
        has_learned=significance.tells_classes_apart,
        can_be_compared=lambda said: AUC.value(said) is not None,
        of_the_rivals=lambda rivals: {"linear_auc": AUC.value(rivals["linear"])} if "linear" in rivals else {},
        score_sentences=score_words.of_classes,
        more_figures=scores.of_classes,
        listings=_listings_of_classes,
        charts=lambda said, may_show_rows: risk_charts.yes_or_no(said) if said.cut else [],
        method=_METHOD_FOR_CLASSES,
        shares_its_loss=False,
    ),
    NextToken: TargetEvaluation("text", has_learned=significance.is_less_surprised_than_by_frequencies),
    Numbers: TargetEvaluation(
        "number",
        score_sentences=coverage.score_sentences,
        more_figures=coverage.figures,
        listings=lambda said, figures: [coverage.listing(said)],
        charts=result_charts.numbers,
        method=_METHOD_FOR_NUMBERS,
    ),
    Reconstruction: TargetEvaluation(
        "number", charts=lambda said, may_show_rows: [result_charts.rebuilding(said)], method=_METHOD_FOR_NUMBERS
    ),
    TimeToEvent: TargetEvaluation(
        "event",
        has_learned=survival_figures.ranks_better_than_chance,
        can_be_compared=lambda said: CONCORDANCE.value(said) is not None,
        score_sentences=survival_figures.sentences,
        more_figures=survival_figures.more_figures,
        listings=_listings_of_events,
        charts=survival_charts.for_a_report,
        method=survival_figures.METHOD,
        chart_of_one=lambda target, said: survival_charts.one_curve(target, said[0]),
    ),
}


@dataclass(frozen=True)
class DataEvaluation:
    linear_fit: Literal["descent", "exact", "counts"] = "descent"
    charts_of_rows: Callable[[Predictions, Dataset], list[Chart]] = lambda said, data: []  # that show single ones


BY_DATA: dict[type, DataEvaluation] = {
    Preparation: DataEvaluation(),
    RunningText: DataEvaluation("counts"),
    # A series' steps are so alike that gradient descent would stop far short of the best fit.
    TimeSeries: DataEvaluation("exact", lambda said, data: [series_charts.held_out(said, data)]),
}


def evaluation_of(target: Target) -> TargetEvaluation:
    return look_up(BY_TARGET, target)


def linear_fit_of(preparation: Preparation) -> str:
    return look_up(BY_DATA, preparation).linear_fit


def charts_of_rows(preparation: Preparation, said: Predictions, data: Dataset) -> list[Chart]:
    return look_up(BY_DATA, preparation).charts_of_rows(said, data)


def figures_of(said: Predictions) -> dict[str, Any]:
    """All that `evaluate` gives for one target, but for the comparison with the baselines."""
    evaluation = evaluation_of(said.target)
    return {"kind": evaluation.json_kind} | scores.by_metric(said) | evaluation.more_figures(said)
