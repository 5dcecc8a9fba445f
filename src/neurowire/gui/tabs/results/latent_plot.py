"""An autoencoder's map of real examples, with a ring that the mouse and the arrow keys move."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent

from neurowire.explain.experiments.latent_space import MIDDLE, LatentMap, Spot
from neurowire.gui import theme
from neurowire.gui.plots.parts.axes import Axes
from neurowire.wording import shortened

_ARROWS: dict[int, Spot] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
_NUDGE = 0.02  # of the map's side, for an arrow key
_LEAP = 0.1  # with Shift
_LABEL = 17  # size of font
_DOT_OPACITY = 150


def group_colour(group: int) -> str:
    return theme.SERIES[group % len(theme.SERIES)]


class LatentPlot(Axes):
    moved = Signal(object)  # to a Spot

    def __init__(self) -> None:
        super().__init__("first number", "second number")
        self.found: LatentMap | None = None
        self.labels: dict[str, pg.TextItem] = {}
        self._spot = MIDDLE
        self._dots: list[pg.ScatterPlotItem] = []
        self.ring = pg.ScatterPlotItem(size=theme.px(20), brush=None, pen=pg.mkPen(theme.INK, width=theme.px(3)))
        self.ring.setZValue(2)
        self.addItem(self.ring)
        self.disableAutoRange()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.getViewBox().sigResized.connect(self._place_the_labels)

    def show_map(self, found: LatentMap) -> None:
        if found is self.found:
            return
        if not self.found or self.found.names != found.names:
            self._make_groups(found.names)
        self.found = found
        for group, dots in enumerate(self._dots):
            dots.setData(pos=found.codes[found.groups == group])
        across, up = zip(found.low.tolist(), found.high.tolist(), strict=True)
        self.setRange(xRange=across, yRange=up, padding=0)
        self._place_the_labels()
        self.show_spot(self._spot)

    def show_spot(self, spot: Spot) -> None:
        self._spot = spot
        if self.found:
            self.ring.setData(pos=self.found.code_at(spot)[None])

    def _make_groups(self, names: list[str]) -> None:
        for item in (*self._dots, *self.labels.values()):
            self.removeItem(item)
        self._dots = []
        self.labels = {}
        for group, name in enumerate(names):
            colour = QColor(group_colour(group))
            if name:
                words = pg.TextItem(shortened(name, 16), colour, anchor=(0.5, 0.5), border=colour, fill=theme.PAPER)
                words.setFont(theme.font(theme.px(_LABEL), True))
                words.textItem.document().setDocumentMargin(theme.px(1))
                words.setZValue(1)
                self.labels[name] = words
            colour.setAlpha(_DOT_OPACITY)
            self._dots.append(pg.ScatterPlotItem(size=theme.px(5), pen=None, brush=colour, name=name))
        for item in (*self._dots, *self.labels.values()):
            self.addItem(item)

    def _place_the_labels(self) -> None:
        """Each at its group's heart or, if another is in the way, on the nearest of its dots that has room."""
        found = self.found
        if not (found and self.labels):
            return
        box = self.getViewBox().size()
        pixels = np.array([box.width(), box.height()]) / (found.high - found.low)  # to a unit, along each axis
        sizes = [words.textItem.boundingRect() for words in self.labels.values()]
        room = np.array([max(size.width() for size in sizes), sizes[0].height()]) + 2
        taken = np.zeros((0, 2))
        hearts = found.hearts()
        for group, words in enumerate(self.labels.values()):
            words.setVisible(group in hearts)
            if group in hearts:
                places = found.codes[found.groups == group] * pixels
                places = places.clip(found.low * pixels + room / 2, found.high * pixels - room / 2)
                overlaps = (np.abs(places[:, None] - taken) < room).all(axis=2).sum(axis=1)
                distances = np.linalg.norm(places - hearts[group] * pixels, axis=1)
                place = places[np.lexsort((distances, overlaps))[0]]
                taken = np.vstack([taken, place])
                words.setPos(*(place / np.maximum(pixels, 1e-12)).tolist())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.found and event.buttons() & Qt.MouseButton.LeftButton:
            code = self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint()))
            self.moved.emit(self.found.spot_of(np.array([code.x(), code.y()])))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _ARROWS:
            event.ignore()
            return
        stride = _LEAP if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else _NUDGE
        spot = np.array(self._spot) + stride * np.array(_ARROWS[event.key()])
        self.moved.emit(tuple(spot.clip(0, 1).tolist()))
