"""The confusion matrix: how often each class is taken for each other."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter

from neurowire.arrays import Array
from neurowire.gui import drawing, theme
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.legend import ColourKey, Legend
from neurowire.gui.plots.parts.picture_view import PictureView
from neurowire.gui.plots.parts.screen_only import Hint
from neurowire.wording import distinctive

_TITLE = 14
_NAMES = 14
_SMALLEST_TEXT = 9  # pixels on the screen


class ConfusionPlot(Panel):
    picked = Signal(int, int)  # the true class and the guess

    def __init__(self) -> None:
        self.view = PictureView(self._overlay)
        self.legend = Legend()
        super().__init__("Confusion matrix", self.legend.above(self.view))
        self.counts: Array = np.zeros((0, 0), int)
        self._names: list[str] = []
        self._chosen: tuple[int, int] | None = None
        self.view.setCursor(Qt.CursorShape.PointingHandCursor)
        self.view.resized.connect(self._redraw)
        self.view.clicked.connect(self._click)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_counts(self, counts: Array, names: list[str]) -> None:
        self.counts = counts
        self._names = names
        self.explain_empty(None)
        self.caption.setText(Hint("click a cell to list its examples"))
        self._redraw()

    def numbers(self) -> Iterable[Sequence[Any]]:
        yield "really is", *(f"guessed {name}" for name in self._names)
        yield from ((name, *counts) for name, counts in zip(self._names, self.counts.tolist(), strict=True))

    def mark(self, cell: tuple[int, int] | None) -> None:
        self._chosen = cell
        self.view.update()

    def cell(self, truth: int, guess: int) -> QRectF:
        place = self.view.place
        classes = len(self.counts)
        width = place.width() / classes
        height = place.height() / classes
        return QRectF(place.left() + guess * width, place.top() + truth * height, width, height)

    def _redraw(self) -> None:
        if not self.counts.size:
            return
        right = np.eye(len(self.counts), dtype=bool)
        most_wrong = max(10, (self.counts * ~right).max())
        mistakes = np.sqrt(self.counts * ~right / most_wrong)
        self.legend.show_entries(
            [
                ColourKey("right", "0", "100%", (theme.CANVAS, theme.ACCENT_SOFT)),
                ColourKey("wrong", "0", f"{most_wrong:,}", (theme.CANVAS, theme.BAD_SOFT)),
            ]
        )
        strengths = np.where(right, self.counts / np.maximum(1, self.counts.sum(axis=1)), -mistakes)
        left = _TITLE + min(self.view.box.width() / 5 + 20, 10 + 7 * max(map(len, self._names)))
        place = self.view.box.adjusted(left, _TITLE + _NAMES, 0, 0)
        self.view.show_pixels(theme.coloured(strengths, 1, theme.BAD_SOFT, theme.CANVAS, theme.ACCENT_SOFT), place)

    def _overlay(self, painter: QPainter) -> None:
        if not self.counts.size:
            return
        place = self.view.place
        first = self.cell(0, 0)
        drawing.text(
            painter, QRectF(place.left(), 0, place.width(), _TITLE), "guessed", theme.MUTED, 11, align=drawing.CENTRE
        )
        height = max(place.height(), 52)
        drawing.upright(painter, QRectF(0, place.bottom() - height, _TITLE, height), "really is")
        self._write_names(painter, first)
        if min(first.height(), first.width() / 2) * theme.scale >= _SMALLEST_TEXT:
            self._write_counts(painter, first)
        if self._chosen:
            drawing.rounded(painter, self.cell(*self._chosen), 2, None, theme.INK, 1.6)

    def _write_names(self, painter: QPainter, cell: QRectF) -> None:
        """Only every second or third, if they would touch."""
        place = self.view.place
        smallest = math.ceil(_SMALLEST_TEXT / theme.scale)
        size = min(11, max(smallest, int(cell.height()) - 1))
        every = math.ceil(max(size / max(cell.height(), 0.1), 14 / max(cell.width(), 0.1)))
        short_names = distinctive(self._names)
        longest = max(short_names, key=len)
        gap = 2 if len(longest) > 2 else 0
        top_size = drawing.fitting_size(longest, 0.88 * every * cell.width() - 2 * gap, size, min(size, 9))  # in bold
        for c in range(0, len(self._names), every):
            middle = self.cell(c, c).center()
            top = QRectF(middle.x() - every * cell.width() / 2, _TITLE, every * cell.width(), _NAMES)
            side = QRectF(_TITLE, middle.y() - _NAMES / 2, place.left() - _TITLE - 5, _NAMES)
            drawing.text(
                painter, top.adjusted(gap, 0, -gap, 0), short_names[c], theme.INK, top_size, True, drawing.CENTRE
            )
            drawing.text(painter, side, self._names[c], theme.INK, size, True, drawing.RIGHT)

    def _write_counts(self, painter: QPainter, cell: QRectF) -> None:
        largest = min(int(cell.height()) - 1, max(11, min(20, int(cell.height() / 4))))
        size = drawing.fitting_size(str(self.counts.max()), cell.width(), largest, min(8, largest))
        painter.setFont(theme.font(size))
        for truth, guess in np.argwhere(self.counts).tolist():
            painter.drawText(self.cell(truth, guess), drawing.CENTRE, str(self.counts[truth, guess]))

    def _click(self, point: QPointF) -> None:
        self.setFocus()
        if cell := self.view.pixel_at(point):
            self.picked.emit(*cell)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        moves = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0)}
        if event.key() in moves and self.counts.size:
            cell = np.add(self._chosen, moves[Qt.Key(event.key())]) if self._chosen else np.zeros(2, int)
            self.picked.emit(*(cell % len(self.counts)).tolist())
        else:
            super().keyPressEvent(event)
