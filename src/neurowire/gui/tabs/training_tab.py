"""The Training tab: curves, weights and predictions, side by side, in the forms that suit the data."""

from PySide6.QtWidgets import QWidget

from neurowire.evaluation import result_charts
from neurowire.gui.document import Document
from neurowire.gui.panels.banner import Banner
from neurowire.gui.plots.chart import ChartPlot
from neurowire.gui.plots.curves import CurvesPlot
from neurowire.gui.plots.map import MapPlot
from neurowire.gui.plots.predictions import PredictionsPlot, why_no_predictions
from neurowire.gui.plots.traces import StepsPlot, TruthTable
from neurowire.gui.plots.weights import WeightsPlot
from neurowire.gui.refresher import Refresher
from neurowire.gui.tabs.runs.rewinder import Rewinder
from neurowire.gui.widgets.controls import row, rule


def answers_plot(document: Document, refresher: Refresher) -> MapPlot | StepsPlot:
    """What the network says about a table or about sequences."""
    plot = MapPlot(document) if len(document.preparation.shape) == 1 else StepsPlot(document)
    refresher.follow(plot, lambda: document.snapshot, plot.redraw)
    return plot


class TrainingTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher, banner: Banner) -> None:
        super().__init__()
        self._document = document
        self.curves = CurvesPlot(document)
        self.rewinder = Rewinder(document, self.curves, banner, refresher)
        self.weights = TruthTable(document) if document.data and document.data.is_logic else WeightsPlot(document)
        pictured = len(document.preparation.shape) == 3
        forecasts = document.preparation.forecasts
        self.predictions = (
            PredictionsPlot(document)
            if pictured
            else ChartPlot("Forecast")
            if forecasts
            else answers_plot(document, refresher)
        )
        self.setLayout(
            row((self.curves, 1), rule(True), (self.weights, 1), rule(True), (self.predictions, 1), spacing=0)
        )
        refresher.follow(self.curves, lambda: document.status, self.curves.redraw, 0.1)
        refresher.follow(self.weights, lambda: document.snapshot, self.weights.redraw)
        if pictured or forecasts:
            refresher.follow(self.predictions, lambda: document.predictions, self._show_predictions)

    def _show_predictions(self) -> None:
        if not (snapshot := self._document.snapshot):
            return
        if isinstance(self.predictions, PredictionsPlot):
            self.predictions.show_predictions(snapshot.predictions)
        elif isinstance(self.predictions, ChartPlot):
            said = snapshot.predictions
            data = self._document.data
            self.predictions.show_chart(
                result_charts.forecast(said, data) if said and data else None, why_no_predictions(self._document)
            )
