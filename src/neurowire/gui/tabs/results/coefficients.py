"""The coefficients or odds ratios of a network that has no hidden layer."""

from typing import Any

from neurowire.data.targets import Target
from neurowire.evaluation.predictions import Predictions
from neurowire.gui.document import Document
from neurowire.gui.plots.chart import ListingPlot
from neurowire.gui.plots.panel import Panel
from neurowire.gui.tabs.results.view import View
from neurowire.gui.widgets.controls import boxed, column, label, scrolling
from neurowire.live.session import LiveSession
from neurowire.project.linear import coefficients

Found = dict[str, list[dict[str, Any]]]


def _of_the_shown_weights(live: LiveSession) -> Found:
    """The network may have been edited since it was asked for."""
    model, _ = live.shown_weights()
    is_readable = coefficients.is_a_regression(model.network, model.preparation, len(model.members))
    return coefficients.coefficients(model) if is_readable and not model.lowered.blocker else {}


class CoefficientsView(View):
    title = "Coefficients"
    lists_rows = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.listing = ListingPlot("Coefficients")
        self.listing.table.widest = 300
        words = scrolling(boxed(column(label(coefficients.HOW_TO_READ, wrap=True), None)))
        self.side_by_side((self.listing, 7), (Panel("How to read them", words), 3))

    @staticmethod
    def is_possible(document: Document) -> bool:
        return coefficients.is_a_regression(document.network, document.preparation, document.settings.members)

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        self.document.engine.later(_of_the_shown_weights, lambda found: self._show(found, said.target))

    def _show(self, found: Found, target: Target) -> None:
        if target.name in found:
            self.listing.show_listing(coefficients.as_a_listing(found[target.name], target))
