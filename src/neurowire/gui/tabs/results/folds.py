"""Cross-validation."""

from typing import Any

from PySide6.QtGui import QAction

from neurowire.evaluation import listings, verdicts
from neurowire.evaluation.predictions import Predictions
from neurowire.gui.dialogs.verdict import VerdictDialog
from neurowire.gui.document import Document
from neurowire.gui.plots.chart import ListingPlot
from neurowire.gui.plots.panel import Panel
from neurowire.gui.tabs.results.view import View
from neurowire.gui.widgets.controls import action_button, boxed, button, column, label, row, scrolling

_HOW = (
    "With few rows, one score depends on which were held out. This trains five new copies of the network, each with "
    "another fifth of the training and validation rows held out, and prepares the data afresh for each."
)


class FoldsView(View):
    title = "Cross-validation"
    lists_rows = False

    def __init__(self, document: Document, run: QAction) -> None:
        super().__init__(document)
        self._result: tuple[object, dict[str, Any]] | None = None
        self.words = label(wrap=True)
        self.start = action_button(run)
        self.details = button("Details…", self._show_details, "small")
        self.listing = ListingPlot("Folds")
        self.side_by_side(
            (
                Panel(
                    "Cross-validation", scrolling(boxed(column(row(self.start, self.details, None), self.words, None)))
                ),
                9,
            ),
            (self.listing, 11),
        )

    @staticmethod
    def is_possible(document: Document) -> bool:
        return bool(document.data and not document.data.whole)

    @property
    def _design(self) -> object:
        return self.document.generation, self.document.settings, self.document.data

    @property
    def result(self) -> dict[str, Any] | None:
        """Unless the network or the settings have changed since."""
        return self._result[1] if self._result and self._result[0] == self._design else None

    def take_over_from(self, old: "FoldsView") -> None:
        self._result = old._result

    def run(self) -> None:
        if result := self.document.engine.attempt(
            self, "Training five copies…", lambda live: live.project.cross_validate()
        ):
            self._result = self._design, result
            self.document.deeds["cross-validate"] += 1

    def _show_details(self) -> None:
        data = self.document.data
        if self.result and data:
            VerdictDialog(self, self.result, self._target, f"held-out {data.noun}").open()

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        result = self.result
        target = said.target
        data = self.document.data
        self.start.setVisible(not result)
        self.details.setVisible(bool(result))
        self._target = target
        if result and data:
            lead = verdicts.verdict(result, target, f"held-out {data.noun}").lead
            self.words.setText(" ".join([lead, *verdicts.cautions(result)]))
            self.listing.show_listing(listings.of_folds(result["folds"], result, target))
        else:
            self.words.setText(_HOW)
            self.listing.explain_empty("Each fold’s score will appear here, beside the simple models’.")
