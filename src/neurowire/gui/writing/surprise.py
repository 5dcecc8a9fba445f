"""A stretch of held-out text, with each token shaded by how much it surprised the network."""

import html

from PySide6.QtGui import QColor

from neurowire.data.targets import NextToken
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.text import TokenPredictions
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.plots.panel import Panel
from neurowire.gui.tabs.results.view import View
from neurowire.gui.writing.pages import TextPage

_DARKEST = 6  # nats: a chance of 1 in 400


class SurpriseView(View):
    title = "Surprise"
    wants = "surprise"
    parts = ("excerpt",)
    lists_rows = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.page = TextPage()
        self.panel = Panel("Text that it has not learned from", self.page)
        self.side_by_side((self.panel, 1))
        self._shown: TokenPredictions | None = None

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        snapshot = self.document.snapshot
        excerpt = snapshot.excerpt if snapshot else None
        self.panel.explain_empty(None if excerpt else "Reading…")
        if excerpt and excerpt is not self._shown:
            self._shown = excerpt
            self._show(excerpt)
        self.panel.caption.setText("the stronger the shade, the more it was surprised; point to see its guess")

    def _show(self, excerpt: TokenPredictions) -> None:
        assert isinstance(excerpt.target, NextToken)
        tokens = excerpt.target.tokens
        shades = theme.ramp(theme.PAPER, theme.MAP_SCALE[0])
        strengths = (excerpt.surprises / _DARKEST).clip(0, 1)
        scrolled = self.page.verticalScrollBar().value()
        self.page.clear()
        whole = self.page.textCursor()
        whole.beginEditBlock()  # so that it is laid out once
        for place, token in enumerate(excerpt.truth.tolist()):
            guess = html.escape(tokens.name(int(excerpt.guesses[place])))
            tip = f"<p>{excerpt.surprises[place]:.2f} nats. Its first guess was <b>{guess}</b></p>"
            shade = QColor(*shades[int(254 * strengths[place])].tolist())
            self.page.add(tokens.decode([token]).replace("\n", "↵  "), theme.INK, shade, tip)
        whole.endEditBlock()
        self.page.verticalScrollBar().setValue(scrolled)
