"""The views of a time to an event: the risk groups, one row's curve, and whether the risks came true."""

import numpy as np

from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.survival import charts, figures, tables
from neurowire.gui.document import Document
from neurowire.gui.plots.chart import ChartPlot, ListingPlot
from neurowire.gui.tabs.results.view import View


class RiskGroupsView(View):
    title = "Risk groups"
    lists_rows = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot = ChartPlot()
        self.listing = ListingPlot()
        self.side_by_side((self.plot, 1), (self.listing, 1))

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        self.plot.show_chart(charts.group_curves(said))
        self.listing.show_listing(tables.numbers_at_risk(said))


class SurvivalCurveView(View):
    title = "Survival curve"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot = ChartPlot(self.title)
        self.side_by_side((self.plot, 1))
        self._said: Predictions | None = None
        document.focus_changed.connect(self._show_the_picked_row)

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        is_the_first = self._said is None
        self._said = said
        if is_the_first and self.document.focus.case is None and self.document.focus.row not in said.rows:
            self.document.show_example(int(said.rows[0]))
        self._show_the_picked_row()

    def _show_the_picked_row(self) -> None:
        said = self._said
        focus = self.document.focus
        if not said:
            return
        places = np.flatnonzero(said.rows == focus.row)
        if focus.case is not None or not len(places):
            self.plot.show_chart(None, "Click a row in the list to see its curve.")
            return
        place = places[0]
        self.plot.show_chart(charts.one_curve(figures.target_of(said), said.said[place, 0], said.truth[place]))


class HorizonView(View):
    title = "At the horizon"
    lists_rows = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot = ChartPlot("Calibration")
        self.listing = ListingPlot()
        self.side_by_side((self.plot, 2), (self.listing, 3))

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        self.plot.show_chart(charts.calibration(said), "None of these rows was followed as far as the horizon.")
        self.listing.show_listing(tables.of_calibration(said, figures.more_figures(said)))
