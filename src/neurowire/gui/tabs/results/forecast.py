"""A series' held-out steps, beside their forecasts."""

from PySide6.QtGui import QAction

from neurowire.evaluation import series_charts
from neurowire.evaluation.predictions import Predictions
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.plots.chart import ChartPlot
from neurowire.gui.tabs.results.view import View
from neurowire.gui.widgets.controls import action_button
from neurowire.gui.widgets.form import Menu


class ForecastView(View):
    title = "Forecast"
    lists_rows = False

    def __init__(self, document: Document, forecast: QAction) -> None:
        super().__init__(document)
        self.series = Menu()
        self.series.setAccessibleName("Series")
        self.series.setMinimumWidth(theme.px(150))
        self.ahead = action_button(forecast, "small")
        self.plot = ChartPlot("", self.series, self.ahead)
        self.side_by_side((self.plot, 1))
        self._names: dict[int, str] = {}
        self.series.activated.connect(self._choose)

    def _choose(self, place: int) -> None:
        """The canvas, the other plots and Forecast ahead follow the series of the example that is shown."""
        data = self.document.data
        assert data
        assert data.timeline
        series = list(self._names)[place]
        rows = self._said.rows
        if series != series_charts.series_at(data, self.document.focus.row):
            self.document.show_example(int(rows[data.timeline.series[rows] == series][0]))
        self.plot.show_chart(series_charts.held_out(self._said, data, series, is_named=True))

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        data = self.document.data
        self._said = said
        if not data:
            self.plot.show_chart(None)
            return
        names = series_charts.names_in(said, data)
        if names != self._names:
            self._names = names
            self.series.clear()
            self.series.addItems(list(names.values()))
        self.series.setVisible(len(names) > 1)
        shown = series_charts.series_at(data, self.document.focus.row)
        if shown in names:
            self.series.setCurrentIndex(list(names).index(shown))
        self._choose(self.series.currentIndex())
