"""Forecasting the steps that follow a series, and saving them."""

from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QDialog, QWidget

from neurowire.evaluation import series_charts
from neurowire.gui.actions import browsing
from neurowire.gui.actions.saving_plots import Saver
from neurowire.gui.actions.saving_sheets import save_sheet
from neurowire.gui.dialogs.forecast import ForecastDialog
from neurowire.gui.project_window import ProjectWindow
from neurowire.project.outputs import forecasting
from neurowire.project.outputs.forecasting import Forecast


class Forecasting:
    def __init__(self, window: ProjectWindow, saver: Saver) -> None:
        self._window = window
        self._saver = saver

    def forecast(self) -> None:
        """A project that does not have its data asks for a file of the latest values."""
        window = self._window
        document = window.work.document
        file = None
        if not document.data and not (file := browsing.browse(window, "Choose the latest values", browsing.DATA)):
            return

        def ahead(asker: QWidget, steps: int | None) -> Forecast | None:
            return document.engine.attempt(
                asker, "Forecasting…", lambda live: forecasting.forecast(live.project, steps, file)
            )

        if first := ahead(window, None):
            has_learned = document.engine.ask(lambda live: live.project.model.has_learned)
            warning = (
                "" if has_learned else "This network has not been trained, so this is the forecast it starts with."
            )
            dialog = ForecastDialog(window, first, warning, ahead, lambda asker, made: self._save(asker, made, file))
            shown = series_charts.series_at(document.data, document.focus.row)
            dialog.series.setCurrentIndex(int(np.argmax(first.series == shown)))
            dialog.plot.offered.connect(self._saver.offer)
            dialog.show()

    def _save(self, dialog: QDialog, forecast: Forecast, file: Path | None) -> None:
        suggested = Path(f"{self._window.work.document.title} forecast.xlsx")
        save_sheet(self._window, dialog, "forecast", suggested, lambda live: forecast.sheet(live.project.inputs(file)))
