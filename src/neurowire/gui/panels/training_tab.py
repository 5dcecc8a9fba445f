"""The Training tab: curves, weights and predictions, side by side."""

from PySide6.QtWidgets import QWidget

from neurowire.gui.document import Document
from neurowire.gui.plots.curves import CurvesPlot
from neurowire.gui.plots.predictions import PredictionsPlot
from neurowire.gui.plots.weights import WeightsPlot
from neurowire.gui.refresher import Refresher
from neurowire.gui.widgets import row, rule


class TrainingTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher) -> None:
        super().__init__()
        self._document = document
        self.curves, self.weights, self.predictions = (
            CurvesPlot(document),
            WeightsPlot(document),
            PredictionsPlot(document),
        )
        self.setLayout(
            row((self.curves, 1), rule(True), (self.weights, 1), rule(True), (self.predictions, 1), spacing=0)
        )
        refresher.follow(self.curves, lambda: document.status.curves, self.curves.redraw, 0.1)
        refresher.follow(self.weights, lambda: document.pictures, self.weights.redraw)
        refresher.follow(self.predictions, lambda: document.predictions, self._show_predictions)

    def _show_predictions(self) -> None:
        if pictures := self._document.pictures:
            self.predictions.show_predictions(pictures.predictions, pictures.answer.target if pictures.answer else None)
