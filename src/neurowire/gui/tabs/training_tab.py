"""The Training tab: curves, weights and predictions, side by side, in the forms that suit the data."""

import functools
from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from neurowire.charts.chart import Chart
from neurowire.evaluation import series_charts
from neurowire.evaluation.predictions import Predictions
from neurowire.gui.document import Document
from neurowire.gui.kinds import Plot, data_display
from neurowire.gui.panels.banner import Banner
from neurowire.gui.plots.chart import ChartPlot
from neurowire.gui.plots.curves import CurvesPlot
from neurowire.gui.plots.map import MapPlot
from neurowire.gui.plots.marked_words import MarkedWords
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.age_mark import AgeMark
from neurowire.gui.plots.predictions import PredictionsPlot, why_no_predictions
from neurowire.gui.plots.traces import StepsPlot, TruthTable
from neurowire.gui.plots.weights import WeightsPlot
from neurowire.gui.refresher import Refresher
from neurowire.gui.tabs.runs.rewinder import Rewinder
from neurowire.gui.widgets.controls import row
from neurowire.gui.widgets.splitter import side_by_side
from neurowire.gui.writing.sample import WritingSample


def _map(document: Document, refresher: Refresher) -> Panel:
    plot = MapPlot(document)
    refresher.follow(plot, lambda: document.snapshot, plot.redraw)
    return plot


def _over_time(document: Document, refresher: Refresher) -> Panel:
    plot = StepsPlot(document)
    refresher.follow(plot, lambda: document.snapshot, plot.redraw)
    return plot


def _guesses(document: Document, refresher: Refresher) -> Panel:
    plot = PredictionsPlot(document)
    age = AgeMark(plot)

    def redraw() -> None:
        if snapshot := document.snapshot:
            age.show_age(snapshot, "predictions")
            if not plot.shown or snapshot.predictions is not plot.shown:
                plot.show_predictions(snapshot.predictions)

    refresher.follow(plot, lambda: document.snapshot, redraw)
    return plot


def _words(document: Document, refresher: Refresher) -> Panel:
    plot = MarkedWords()
    age = AgeMark(plot)

    def redraw() -> None:
        if snapshot := document.snapshot:
            age.show_age(snapshot, "marked")
            plot.show_texts(snapshot.marked, why_no_predictions(document))

    refresher.follow(plot, lambda: document.snapshot, redraw)
    return plot


def _forecast(document: Document, refresher: Refresher) -> Panel:
    plot = ChartPlot("Forecast")
    age = AgeMark(plot)

    @functools.lru_cache(maxsize=1)  # an unchanged chart is not drawn again
    def chart(said: Predictions | None, series: int | None) -> Chart | None:
        data = document.data
        return series_charts.held_out(said, data, series, is_named=True) if said and data else None

    def redraw() -> None:
        if snapshot := document.snapshot:
            age.show_age(snapshot, "predictions")
            series = series_charts.series_at(document.data, document.focus.row)
            plot.show_chart(chart(snapshot.predictions, series), why_no_predictions(document))

    refresher.follow(plot, lambda: document.snapshot, redraw)
    return plot


# The plots of what the network says, by the names that gui/kinds.py gives them. Each keeps itself up to date.
PLOTS: dict[Plot, Callable[[Document, Refresher], Panel]] = {
    "map": _map,
    "over time": _over_time,
    "guesses": _guesses,
    "words": _words,
    "forecast": _forecast,
    "writing": WritingSample,
}


def side_plot(document: Document, refresher: Refresher, stretch: int) -> list[tuple[QWidget, int]]:
    """For the end of a tab: the plot, if this kind of data has one."""
    name = data_display(document.preparation).side_plot
    return [(PLOTS[name](document, refresher), stretch)] if name else []


class TrainingTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher, banner: Banner) -> None:
        super().__init__()
        self.curves = CurvesPlot(document)
        self.rewinder = Rewinder(document, self.curves, banner, refresher)
        self.weights = TruthTable(document) if document.data and document.data.is_logic else WeightsPlot(document)
        self.predictions = PLOTS[data_display(document.preparation).training_plot](document, refresher)
        self.setLayout(row(side_by_side("training", (self.curves, 1), (self.weights, 1), (self.predictions, 1))))
        refresher.follow(self.curves, lambda: document.status, self.curves.redraw, 0.1)
        refresher.follow(self.curves, lambda: document.settings, self.curves.redraw)
        refresher.follow(self.weights, lambda: document.snapshot, self.weights.redraw)
