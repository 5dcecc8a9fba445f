"""What a plot's lines, marks and colours mean. It has room of its own above the plot, so it never hides any data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QLinearGradient, QPainter, QPen, QTransform
from PySide6.QtWidgets import QWidget

from neurowire.gui import drawing, theme
from neurowire.gui.widgets.controls import boxed, column, tip
from neurowire.gui.widgets.painted import Painted

SYMBOLS = pg.graphicsItems.ScatterPlotItem.Symbols  # each mark's outline, one unit wide
_LINE = 15
_SIZE = 11
_GAP = 10
_SAMPLE_WIDTHS = {"line": 18, "dashed": 18, "mark": 12, "ring": 15, "note": 0}
_RAMP = 54
_SHARE = 0.3  # of the plot's height, that it may take


def _width(words: str) -> float:
    return QFontMetricsF(theme.font(_SIZE)).horizontalAdvance(words) + 1


@dataclass(frozen=True)
class Key:
    """A sample of a line or a mark, and its name. A note has only words."""

    kind: Literal["line", "dashed", "mark", "ring", "note"]
    words: str
    colour: str = ""
    symbol: str = "o"  # as pyqtgraph names a mark's shape

    @property
    def width(self) -> float:
        return _SAMPLE_WIDTHS[self.kind] + _width(self.words)

    def draw(self, painter: QPainter, box: QRectF) -> None:
        centre = QPointF(box.left() + 5, box.center().y())
        if self.kind == "mark":
            place = QTransform().translate(centre.x(), centre.y()).scale(8, 8)
            painter.fillPath(place.map(SYMBOLS[self.symbol]), QColor(self.colour))
        elif self.kind == "ring":
            painter.setPen(QPen(QColor(self.colour), 1.6))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(centre + QPointF(1, 0), 4.5, 4.5)
        elif self.kind != "note":
            pen = QPen(QColor(self.colour), 2, c=Qt.PenCapStyle.FlatCap)
            if self.kind == "dashed":
                pen.setDashPattern([3, 1.5])
            painter.setPen(pen)
            painter.drawLine(centre - QPointF(5, 0), centre + QPointF(10, 0))
        beside = box.adjusted(_SAMPLE_WIDTHS[self.kind], 0, 0, 0)
        drawing.text(painter, beside, self.words, theme.MUTED, drawing.fitting_size(self.words, beside.width(), _SIZE))


@dataclass(frozen=True)
class ColourKey:
    """A scale of colours, between the words for its two ends."""

    name: str
    low: str
    high: str
    colours: tuple[str, ...]

    @property
    def words(self) -> str:
        return f"{self.name} from {self.low} to {self.high}".strip()

    @property
    def width(self) -> float:
        return _width(self._before) + _RAMP + _width(self.high) + 8

    @property
    def _before(self) -> str:
        return f"{self.name}:  {self.low}" if self.name else self.low

    def draw(self, painter: QPainter, box: QRectF) -> None:
        """Where room is short the scale shrinks, and then the name."""
        length = max(_RAMP / 3, _RAMP - (self.width - box.width()))
        bar = QRectF(box.right() - _width(self.high) - 4 - length, box.center().y() - 4.5, length, 9)
        blend = QLinearGradient(bar.topLeft(), bar.topRight())
        for place, colour in enumerate(self.colours):
            blend.setColorAt(place / (len(self.colours) - 1), QColor(colour))
        painter.setPen(QPen(QColor(theme.LINE), 0.8))
        painter.setBrush(blend)
        painter.drawRect(bar)
        before = QRectF(box.left(), box.top(), bar.left() - 3 - box.left(), box.height())
        words = QFontMetricsF(theme.font(_SIZE)).elidedText(self._before, Qt.TextElideMode.ElideMiddle, before.width())
        drawing.text(painter, before, words, theme.MUTED, _SIZE)
        drawing.text(painter, box.adjusted(bar.right() + 4 - box.left(), 0, 1, 0), self.high, theme.MUTED, _SIZE)


Entry = Key | ColourKey


def _flowed(entries: Sequence[Entry], width: float) -> list[tuple[Entry, QRectF]]:
    """From left to right, and then on the next line."""
    placed = []
    left = top = 0.0
    for entry in entries:
        if left and left + entry.width > width:
            left = 0
            top += _LINE
        placed.append((entry, QRectF(left, top, min(entry.width, width), _LINE)))
        left += entry.width + _GAP
    return placed


class Legend(Painted):
    """It takes as many lines as it needs, up to a share of the plot's height. Past that it says how many are left."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self._always: list[Entry] = []
        self.placed: list[tuple[Entry, QRectF]] = []
        self.show_face(self._draw)
        self.setFixedHeight(0)

    def above(self, plot: QWidget) -> QWidget:
        both = boxed(column(self, (plot, 1), spacing=0))
        both.installEventFilter(self)
        return both

    def show_entries(self, entries: Sequence[Entry], always: Sequence[Entry] = ()) -> None:
        """Those that are `always` shown come last, and are never left out for lack of room."""
        if (list(entries), list(always)) != (self.entries, self._always):
            self.entries = list(entries)
            self._always = list(always)
            self.setToolTip("".join(tip(entry.words) for entry in [*entries[:40], *always]))
            self.setAccessibleName(", ".join(self.words))
            self._lay_out()

    @property
    def words(self) -> list[str]:
        return [entry.words for entry in (*self.entries, *self._always)]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._lay_out()
        return False

    def _lay_out(self) -> None:
        both = self.parentWidget()
        assert both
        width = both.width() / theme.scale
        tallest = max(2 * _LINE, _SHARE * both.height() / theme.scale)
        self.placed = _flowed([*self.entries, *self._always], width)
        count = sum(box.bottom() <= tallest for _, box in self.placed[: len(self.entries)])
        while count > 3 and self.placed[-1][1].bottom() > tallest:
            count = min(count - 1, len(self.entries) - 2)
            more = Key("note", f"and {len(self.entries) - count:,} more")
            self.placed = _flowed([*self.entries[:count], more, *self._always], width)
        self.setFixedHeight(theme.px(self.placed[-1][1].bottom() + 1) if self.placed else 0)
        if layout := both.layout():
            layout.activate()  # at once, or the plot lies over it for a moment
        self.update()

    def _draw(self, painter: QPainter, box: QRectF) -> None:
        for entry, place in self.placed:
            entry.draw(painter, place)
