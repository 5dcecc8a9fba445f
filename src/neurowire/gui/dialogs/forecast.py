"""Forecast N ahead: a plot of what comes next, to look over and save."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QSpinBox, QWidget

from neurowire.data.series.history import MOST_AHEAD
from neurowire.gui import theme
from neurowire.gui.dialogs.sizing import open_at
from neurowire.gui.plots.chart import ChartPlot
from neurowire.gui.plots.table import Cell, TextTable
from neurowire.gui.widgets.controls import button, column, label, row, rule
from neurowire.gui.widgets.form import Menu
from neurowire.project.outputs.forecasting import Forecast
from neurowire.project.outputs.sheets import telling_size
from neurowire.wording import even_text, shortened, with_unit


class ForecastDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        forecast: Forecast,
        warning: str,
        again: Callable[[QDialog, int], Forecast | None],
        save: Callable[[QDialog, Forecast], object],
    ) -> None:
        """`again` forecasts another number of steps."""
        super().__init__(parent, modal=True)
        self.setWindowTitle("Forecast")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._forecast = forecast
        self._warning = warning
        self._again = again
        history = forecast.history
        self.ahead = QSpinBox(minimum=1, maximum=MOST_AHEAD, value=forecast.ahead)
        self.ahead.setKeyboardTracking(False)
        self.ahead.setAccessibleName("Steps ahead")
        self.ahead.setFixedWidth(theme.px(72))
        self.series = _menu("Series", forecast.names)
        self.targets = _menu("What is forecast", list(forecast.said))
        self.plot = ChartPlot()
        self.table = TextTable()
        self.table.setAccessibleName("Forecasts")
        self.table.setFixedWidth(theme.px(380))
        self.remarks = label(role="note", wrap=True)
        self.save = button("Save as a spreadsheet…", lambda: save(self, self._forecast), "primary")
        close = button("Close", self.reject)
        for one in (close, self.save, self.plot.more):
            one.setAutoDefault(False)  # Enter is for the number of steps
        top = row(
            label("Forecast", "title"),
            self.ahead,
            label(f"{history.spacing.noun}s ahead"),
            None,
            label(shortened(history.group_name, 30) if len(forecast.names) > 1 else "", "muted"),
            self.series,
            self.targets,
            spacing=8,
        )
        middle = row((self.plot, 1), rule(True), self.table, spacing=8)
        foot = row(None, close, self.save)
        self.setLayout(column(top, self.remarks, rule(), (middle, 1), rule(), foot, margins=(16, 12, 16, 12)))
        for menu in (self.series, self.targets):
            menu.setVisible(menu.count() > 1)
            menu.currentIndexChanged.connect(self._show)
        self.ahead.valueChanged.connect(self._look_ahead)
        open_at(self, 1100, 640)
        self._show()

    def _look_ahead(self, steps: int) -> None:
        if steps != self._forecast.ahead:
            self._forecast = self._again(self, steps) or self._forecast
            self.ahead.setValue(self._forecast.ahead)
            self._show()

    def _show(self) -> None:
        forecast = self._forecast
        place = self.series.currentIndex()
        target = list(forecast.said)[self.targets.currentIndex()]
        self.plot.show_chart(forecast.chart(place, target))
        said = forecast.said[target][place]
        ends = forecast.ends_of(place, target)
        size = telling_size(said, ends)
        texts = [even_text(value, size) for value in said]
        rows = [[Cell(when), Cell(text, bold=True)] for when, text in zip(forecast.periods(place), texts, strict=True)]
        headers = [forecast.history.time_name, with_unit(target, forecast.units[target])]
        if ends:
            headers.append("90% range")
            for cells, low, high in zip(rows, *ends, strict=True):
                cells.append(Cell(f"{even_text(low, size)} to {even_text(high, size)}"))
        self.table.show_rows(headers, rows)
        note = forecast.notes[place] and f"This forecast is {forecast.notes[place]}."
        remarks = " ".join(filter(None, [self._warning, note, *forecast.remarks, *forecast.range_remarks]))
        self.remarks.setText(remarks)
        self.remarks.setVisible(bool(remarks))


def _menu(name: str, options: list[str]) -> Menu:
    menu = Menu()
    menu.setAccessibleName(name)
    menu.addItems(options)
    menu.setFixedWidth(theme.px(200))
    return menu
