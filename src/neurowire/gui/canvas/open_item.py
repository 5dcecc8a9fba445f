"""A Dense layer being looked inside: a column of its neurons."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPen
from PySide6.QtWidgets import QStyleOptionGraphicsItem, QWidget

from neurowire.arrays import Array
from neurowire.gui import drawing, theme
from neurowire.gui.canvas import faces, lettering
from neurowire.gui.canvas.node_item import Card, NodeItem, as_rect
from neurowire.gui.document import Document
from neurowire.live.snapshots import Snapshot
from neurowire.network.geometry.boxes import Box

MOST_NEURONS = 128
TALLEST = 480
_HEAD = 34


class OpenItem(NodeItem):
    PORT = 4.0

    def __init__(self, node: int, card: Card) -> None:
        super().__init__(node, card)
        self.values: Array = np.zeros(0)
        self._maps: list[QImage] = []
        self._chosen: int | None = None
        self._ys: Array = np.zeros(0)
        self._pitch = 0.0
        self.show_card(card)

    def lay_out(self) -> None:
        count = min(self.card.neurons, MOST_NEURONS)
        self._pitch = min(36, (min(TALLEST, self.card.room) - _HEAD) / count)
        self._ys = (np.arange(count) - (count - 1) / 2) * self._pitch
        half = count * self._pitch / 2 + 5
        self.box = QRectF(-22, -half, 44, 2 * half)
        self.footprint = Box(-90, -half - _HEAD, 90, half)
        self.offer_notice()

    def show_live(self, snapshot: Snapshot | None, document: Document) -> None:
        values = snapshot.insides.get(self.node) if snapshot else None
        self.values = np.zeros(0) if values is None else np.nan_to_num(values.reshape(-1, values.shape[-1])[-1])
        small = snapshot.map.small.get(self.node, ()) if snapshot and snapshot.map else ()
        self._maps = [faces.map_image(one) for one in small]
        self._chosen = document.focus.neuron if document.focus.node == self.node else None
        self.update()

    def heights(self, count: int) -> list[float]:
        return [float(self.y() + y) for y in self._ys[:count]]

    def covers(self, point: QPointF) -> bool:
        return super().covers(point) or self.box.adjusted(0, -_HEAD, 0, 0).contains(point - self.pos())

    def neuron_at(self, point: QPointF) -> int | None:
        return (
            int(np.abs(self._ys - (point.y() - self.y())).argmin()) if self.box.contains(point - self.pos()) else None
        )

    def is_on_name(self, point: QPointF) -> bool:
        return point.y() - self.y() < self.box.top()

    def boundingRect(self) -> QRectF:
        return self.with_notice(as_rect(self.footprint.grown(2, 3)))

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        card = self.card
        head = QRectF(-90, self.box.top() - _HEAD, 180, _HEAD)
        summary = f"first {MOST_NEURONS} of {card.neurons:,} neurons" if card.neurons > MOST_NEURONS else card.summary
        self.paint_leader(painter)
        if card.smallest <= 15:
            head.setHeight(_HEAD / 2)
            lettering.line(painter, head.translated(0, 16), summary, theme.MUTED, 11, align=drawing.CENTRE)
        lettering.line(painter, head, card.name, theme.INK, 13, True, drawing.CENTRE)
        drawing.rounded(
            painter, self.box, 10, theme.PAPER, theme.ACCENT if card.selected else theme.LINE, 1 + card.selected
        )
        limit = float(np.abs(self.values).max(initial=0)) or 1
        radius = self._pitch * 0.44
        table = theme.ramp(theme.IDLE, theme.ACCENT)
        for neuron, (y, value) in enumerate(zip(self._ys.tolist(), self.values.tolist(), strict=False)):
            colour = QColor(*table[int(254 * abs(value) / limit)].tolist())
            cell = QRectF(-max(radius, 8), y - radius, 2 * max(radius, 8), 2 * radius)
            if self._maps:
                painter.drawImage(cell, self._maps[neuron])
                cell = QRectF(-radius / 3, y - radius / 3, radius / 1.5, radius / 1.5)
            painter.setPen(QPen(colour, max(1, cell.height() / 6)))
            painter.setBrush(colour if value >= 0 else QColor(theme.PAPER))
            painter.drawRoundedRect(cell, radius, radius)
            if neuron == self._chosen:
                drawing.rounded(painter, QRectF(-20, y - radius - 1.5, 40, 2 * radius + 3), 4, None, theme.OUTPUT, 1.5)
        self.paint_ports(painter)
        self.paint_notice(painter, self.box.topRight() + QPointF(20, 0))
