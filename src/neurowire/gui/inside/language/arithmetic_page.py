"""One pair of steps in one head: a query meets a key, and takes a share of a value."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from neurowire.arrays import Array
from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.language.looks import LookingPage
from neurowire.gui.inside.shades import Shades
from neurowire.wording import chance_text

LOWEST_ROW = 18
TALLEST_ROW = 30
ROOMY = 300  # the height from which there is room for sentences as well as numbers


class ArithmeticPage(LookingPage):
    title = "The arithmetic"
    hint = "The arrow keys move the one that looks. With Shift, they move the one that it looks at."

    def draw(self, painter: QPainter, box: QRectF) -> None:
        self._is_roomy = box.height() >= ROOMY
        looks, comparing, sharing, taking = figures.columns(box, 1.1, 1, 0.95, 1.1, gap=0.025)
        self.draw_looks(painter, looks)
        self._draw_comparing(painter, comparing)
        self._draw_sharing(painter, sharing)
        self._draw_taking(painter, taking)

    def _remark(self, painter: QPainter, box: QRectF, words: str) -> None:
        if self._is_roomy:
            drawing.paragraph(painter, figures.take_bottom(box, 54), words, theme.MUTED, 12)

    def _draw_comparing(self, painter: QPainter, box: QRectF) -> None:
        numbers = self.numbers
        figures.heading(painter, box, "1. Compare")
        figures.note(painter, box, f"The query of {numbers.quoted(self.query)}, the key of {numbers.quoted(self.key)}")
        self._remark(
            painter, box, "A query says what a step is looking for, and a key what it has. Both come from its numbers."
        )
        products = numbers.products(self.head, self.query, self.key)
        _draw_columns(painter, box, ("query", "× key", "= product"), products, products[:, 2])

    def _draw_sharing(self, painter: QPainter, box: QRectF) -> None:
        pair = self.head, self.query, self.key
        figures.heading(painter, box, "2. Score, and share out")
        figures.note(painter, box, "A better match gets more.")
        self._remark(painter, box, "This is a softmax. The shares of all that it can see add up to 1, which is 100%.")
        box = figures.centred(box, box.width(), 210)
        figures.ledger(painter, figures.take_top(box, box.height() / 2), self.numbers.scoring(*pair))
        figures.ledger(painter, box, self.numbers.sharing(*pair))

    def _draw_taking(self, painter: QPainter, box: QRectF) -> None:
        numbers = self.numbers
        share = chance_text(float(self.shares[self.key]))
        figures.heading(painter, box, "3. Take that share of its value")
        if self.is_silenced(self.head):
            figures.note(painter, box, "Silenced, it passes on 0 instead.")
        else:
            figures.note(painter, box, f"{share} of the value of {numbers.quoted(self.key)}")
        self._remark(
            painter, box, "A value is what a step passes on. Last of all, weights mix the results of the heads."
        )
        taken = numbers.taking(self.head, self.query, self.key)
        _draw_columns(painter, box, ("value", f"× {share}", "+ others", "= result"), taken, taken[:, 1])


def _draw_columns(painter: QPainter, box: QRectF, titles: Sequence[str], table: Array, sizes: Array) -> None:
    """A row for each of a head's channels or, if they do not fit, for those with the largest sizes."""
    box = box.adjusted(0, 4, 0, 0)
    band = figures.take_top(box, figures.NOTE).adjusted(24, 0, 0, 0)
    for cell, title in zip(figures.columns(band, *[1] * len(titles), gap=0), titles, strict=True):
        figures.note(painter, cell, title, drawing.CENTRE)
    if len(table) * LOWEST_ROW > box.height():
        fitting = max(1, int((box.height() - figures.NOTE) // LOWEST_ROW))
        words = f"the {fitting} of {len(table):,} that count most"
        figures.note(painter, figures.take_bottom(box, figures.NOTE), words, drawing.RIGHT)
    else:
        fitting = len(table)
    listed = np.sort(np.argsort(-np.abs(sizes), kind="stable")[:fitting])
    box.setHeight(max(1, min(box.height(), TALLEST_ROW * len(listed))))
    beside = figures.take_left(box, 24).adjusted(0, 0, -4, 0)
    for row, channel in enumerate(listed.tolist()):
        cell = figures.cell_of(beside, (len(listed), 1), row, 0)
        drawing.text(painter, cell, str(channel + 1), theme.MUTED, 10, align=drawing.RIGHT)
    figures.number_grid(painter, box, table[listed], Shades.of_values(table))
