"""The selected layer's weights, as a heatmap with its colour scale."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from neurowire.explain.mosaics import Mosaic, WeightMap
from neurowire.gui import drawing, theme
from neurowire.gui.document import Document
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.picture_view import PictureView
from neurowire.gui.widgets.controls import boxed, button, row

_MARGIN = 16  # for a matrix's axis labels
_FOOT = 38


class WeightsPlot(Panel):
    def __init__(self, document: Document) -> None:
        self.view = PictureView(self._overlay)
        self.previous = button("‹", lambda: self._turn(-1), "link")
        self.next = button("›", lambda: self._turn(1), "link")
        self.previous.setAccessibleName("Previous neurons")
        self.next.setAccessibleName("Next neurons")
        self._pager = boxed(row(self.previous, self.next, spacing=0))
        super().__init__("Weights", self.view, self._pager)
        self._document = document
        self.map: WeightMap | None = None
        self._mosaic: Mosaic | None = None
        self._limit = 1.0
        self._pointer = QPointF(-1, -1)
        self._bar = drawing.image(theme.ramp(*theme.WEIGHT_SCALE)[None])
        self.view.resized.connect(self.redraw)
        self.view.pointed.connect(self._point)

    def _turn(self, by: int) -> None:
        self._document.look(page=self._document.focus.page + by)

    def _point(self, point: QPointF) -> None:
        self._pointer = point
        self.view.update()

    @property
    def reading(self) -> str:
        """The weight under the cursor or, away from the weights, which of them are shown."""
        if not (self.map and self._mosaic):
            return ""
        if (pixel := self.view.pixel_at(self._pointer)) and (found := self._mosaic.locate(*pixel)):
            return self.map.describe(*found)
        return self.map.extent

    def numbers(self) -> Iterable[Sequence[Any]]:
        yield "tile", "row", "column", "weight"
        for place, weight in np.ndenumerate(self.map.tiles if self.map else []):
            yield *(index + 1 for index in place), float(weight)

    def redraw(self) -> None:
        if not (snapshot := self._document.snapshot):
            return
        self.map = shown = snapshot.weights
        if shown is None or snapshot.weights_node is None:
            self.explain_empty("Weights will appear here once a layer is wired to an Input and has no problem.")
            return
        self.explain_empty(None)
        name = self._document.network[snapshot.weights_node].name
        gated = "'s gate" if shown.gates else ""
        captions = {"pictures": f"what the neurons of {name} look for", "kernels": f"the kernels of {name}"}
        self.caption.setText(captions.get(shown.kind, f"of {name}, a row for each neuron{gated}"))
        self._pager.setVisible(len(shown.neurons) < shown.all_neurons)

        box = self.view.box.adjusted(0, 0, 0, -_FOOT)
        if box.isEmpty():
            return
        self._mosaic = Mosaic.fitted(shown.tiles, box.width() / box.height(), shown.channels)
        self._limit = shown.limit
        pixels = theme.coloured(self._mosaic.image(), self._limit, *theme.WEIGHT_SCALE)
        place = box.adjusted(_MARGIN, _MARGIN, 0, 0)
        place.setHeight(min(place.height(), max(64, place.height() / 4) * len(pixels)))
        if shown.kind != "matrix":
            place = QRectF(0, 0, pixels.shape[1], pixels.shape[0])
            place.setSize(place.size().scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio))
            place.moveCenter(box.center())
        self.view.show_pixels(pixels, place)

    def _overlay(self, painter: QPainter) -> None:
        if not self.map:
            return
        width = self.view.box.right()
        bottom = self.view.box.bottom()
        place = self.view.place
        drawing.text(
            painter, QRectF(0, bottom - _FOOT + 2, width, 18), self.reading, theme.MUTED, 11, align=drawing.CENTRE
        )
        length = min(max(width - 210, 24), 160)
        bar = QRectF((width - length) / 2 + 12, bottom - 13, length, 9)
        painter.drawImage(bar, self._bar)
        left = QRectF(0, bottom - 18, bar.left() - 6, 18)
        right = QRectF(bar.right() + 6, bottom - 18, width - bar.right() - 6, 18)
        drawing.text(painter, left, f"against  −{self._limit:.2g}", theme.MUTED, 11, align=drawing.RIGHT)
        drawing.text(painter, right, f"+{self._limit:.2g}  for", theme.MUTED, 11)
        if self.map.kind == "matrix":
            self._label_cells(painter, self.map)
            drawing.text(
                painter,
                QRectF(place.left(), 0, place.width(), _MARGIN),
                "" if self._named else f"{self.map.across} →",
                theme.MUTED,
                11,
            )
            side = QRectF(0, place.top(), _MARGIN - 2, max(place.height(), 60))
            drawing.upright(painter, side, "← neuron", drawing.RIGHT)

    @property
    def _named(self) -> bool:
        return bool(self.map and 0 < len(self.map.names) * 56 < self.view.place.width())

    def _label_cells(self, painter: QPainter, shown: WeightMap) -> None:
        """Names and numbers, where there is room."""
        weights = shown.tiles[0]
        place = self.view.place
        width = place.width() / weights.shape[1]
        height = place.height() / weights.shape[0]
        names = shown.names if self._named else ()
        size = min((drawing.fitting_size(name, width - 3, 11) for name in names), default=11)
        metrics = QFontMetricsF(theme.font(size))
        for column, name in enumerate(names):
            box = QRectF(place.left() + column * width, 0, width, _MARGIN - 2)
            words = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, width - 3)  # names often differ at the end
            drawing.text(painter, box, words, theme.MUTED, size, align=drawing.CENTRE)
        if width > 36 and height > 11:
            for (line, column), weight in np.ndenumerate(weights):
                box = QRectF(place.left() + column * width, place.top() + line * height, width, height)
                strength = abs(weight) if theme.is_dark else weight  # dark ink can still be read on orange
                colour = theme.PAPER if strength > 0.7 * self._limit else theme.INK
                words = drawing.signed(weight)
                if drawing.fitting_size(words, width, 11) < 11:  # a number is never cut short
                    words = drawing.signed(round(float(weight), 2))
                drawing.text(painter, box, words, colour, 11, align=drawing.CENTRE)
