"""What lies behind the verdict's one sentence."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from neurowire.data.targets import Target
from neurowire.evaluation import listings, verdicts
from neurowire.gui.dialogs.sizing import open_at
from neurowire.gui.plots.chart import ListingPlot
from neurowire.gui.widgets.controls import boxed, button, column, label, row, scrolling


class VerdictDialog(QDialog):
    def __init__(self, parent: QWidget, result: dict[str, Any], target: Target, noun: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Details")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        verdict = verdicts.verdict(result, target, noun)
        self.words = label("\n\n".join([*verdicts.cautions(result), *verdict.details]), wrap=True)
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.scores = ListingPlot()
        listing = listings.of_metrics(result["targets"][target.name], target)
        self.scores.show_listing(listing)
        self.done_button = button("Close", self.accept, "primary")
        said = column(label(verdict.lead, "heading", wrap=True), self.words, None)
        parts = (scrolling(boxed(said)), 2), (self.scores, 1), row(None, self.done_button)
        self.setLayout(column(*parts, margins=(16, 14, 16, 12)))
        self.done_button.setFocus()
        open_at(self, 720, 580)
