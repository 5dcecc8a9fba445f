import csv

import numpy as np
import pytest
from dialogs import dialog
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from tables import write

import neurowire as nw
from neurowire.gui.dialogs.forecast import ForecastDialog


def test_the_menus_offer_a_forecast_only_for_a_series(user, tmp_path):
    def offered():
        return {name for name in ("forecast", "recurrent", "try picture") if user.window.commands[name].isVisible()}

    assert not offered()
    columns = {"day": np.datetime64("2020-01-01") + np.arange(200), "visits": 50 + 9 * np.sin(np.arange(200))}
    user.show(nw.Project.from_data(write(tmp_path / "visits.csv", columns), "visits"))
    assert offered() == {"forecast", "recurrent"}
    assert user.window.commands["forecast"].isEnabled()


def test_each_series_is_forecast_plotted_and_saved(user, tmp_path):
    quarters = (np.datetime64("2015-01") + 3 * np.arange(40)).astype("M8[D]")
    births = np.outer([1, 10], np.tile([300.5, 340, 360, 310], 10)) * np.random.default_rng(0).normal(1, 0.01, (2, 40))
    columns = {"town": np.repeat(["Ash", "<b>Elm"], 40), "quarter": np.tile(quarters, 2), "births": births.ravel()}
    user.show(nw.Project.from_data(write(tmp_path / "births.csv", columns), "births"))
    user.open_tab("Results")
    user.click(user.open_view("Forecast").ahead)
    shown = dialog(user, ForecastDialog)
    assert [row[0] for row in shown.table.texts()] == ["2025 Q1", "2025 Q2", "2025 Q3", "2025 Q4"]

    shown.ahead.selectAll()
    QTest.keyClicks(shown.ahead, "6")
    QTest.keyClick(shown.ahead, Qt.Key.Key_Return)
    assert shown.series.currentText() == "<b>Elm"
    assert shown.plot.paper.chart.series[-1].y[1:] == pytest.approx([3005, 3400, 3600, 3100, 3005, 3400], rel=0.05)
    QTest.keyClick(shown.series, Qt.Key.Key_Down)
    assert shown.plot.paper.chart.series[-1].y[1] == pytest.approx(300, rel=0.05)
    band = shown.plot.paper.chart.series[0]
    assert shown.table.texts()[0][2] == f"{band.y[1]:.1f} to {band.tops[1]:.1f}"

    user.answer(tmp_path / "out.csv")
    QTest.mouseClick(shown.save, Qt.MouseButton.LeftButton)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[-1]["town"], rows[-1]["quarter"]) == (12, "Ash", "2026-04-01")
    assert float(rows[-1]["high_births"]) == pytest.approx(band.tops[-1])

    view = user.open_view("Forecast")
    QTest.keyClick(view.series, Qt.Key.Key_Down)
    assert view.plot.paper.chart.caption.startswith("Ash")
    assert "ash" in user.document.data.describe(user.document.focus.row).lower()
    user.click(view.ahead)
    assert dialog(user, ForecastDialog).series.currentText() == "Ash"
