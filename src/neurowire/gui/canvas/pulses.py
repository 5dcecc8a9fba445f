"""The step-through's animation: values running forwards, and blame running back."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF, QVariantAnimation
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsObject, QStyleOptionGraphicsItem, QWidget

from neurowire.gui import drawing, theme
from neurowire.gui.canvas.node_item import NodeItem
from neurowire.gui.canvas.wire_item import WireItem
from neurowire.gui.document import Document

_MILLISECONDS = 1300
_MOST_DOTS = 200
_DOT_RADIUS = 6


def _box_of(dot: QPointF) -> QRectF:
    return QRectF(dot.x() - _DOT_RADIUS, dot.y() - _DOT_RADIUS, 2 * _DOT_RADIUS, 2 * _DOT_RADIUS)


class Pulses(QGraphicsObject):
    def __init__(self, document: Document, nodes: Mapping[int, NodeItem], wires: Mapping[int, WireItem]) -> None:
        """The scene keeps `nodes` and `wires` up to date."""
        super().__init__()
        self._document = document
        self._nodes = nodes
        self._wires = wires
        self._bounds = QRectF()
        self.dots: list[QPointF] = []
        self.rings: list[QRectF] = []
        self.setZValue(3)
        self._animation = QVariantAnimation(self)
        self._animation.setStartValue(0.0)
        self._animation.setEndValue(1.0)
        self._animation.setDuration(_MILLISECONDS)
        self._animation.setLoopCount(2)
        self._animation.valueChanged.connect(self._advance)

    def play(self) -> None:
        self._animation.stop()
        self._advance(1.0)
        if self._document.stage:
            self._animation.start()

    def _advance(self, time: float) -> None:
        stage = self._document.stage
        self.dots = []
        self.rings = []
        if time < 1 and stage == "Decide":
            self.dots = self._dots_at(time)
        elif time < 1 and stage == "Blame":
            self.dots = self._dots_at(1 - time)
        elif time < 1 and stage:
            self.rings = self._rings_of(stage, margin=2 + 6 * time)
        self.setOpacity(1 - time if self.rings else 1)
        self.prepareGeometryChange()
        self._bounds = QRectF()
        for box in self.rings + [_box_of(dot) for dot in self.dots]:
            self._bounds |= box.adjusted(-3, -3, 3, 3)
        self.update()

    def _dots_at(self, share: float) -> list[QPointF]:
        """A dot on each wire that crosses a front, which is this share of the way through the network."""
        network = self._document.network
        depths = network.depths()
        front = share * max(depths.values(), default=0)
        dots = []
        for wire in network.drawn_wires[:_MOST_DOTS]:
            first = depths[wire.source]
            last = depths[wire.target]
            along = (front - first) / (last - first) if last > first else front % 1
            if 0 < along < 1:
                dots.append(self._wires[wire.id].path.pointAtPercent(along))
        return dots

    def _rings_of(self, stage: str, margin: float) -> list[QRectF]:
        """A ring round each block that the stage is about."""
        network = self._document.network
        ringed = {
            "Inputs": [node for node in network.nodes if not node.layer.takes_wires],
            "Loss": [node for node in network.nodes if not node.layer.gives_wires],
            "Adjust": [node for node in network.nodes if node.id in self._document.lowered.parameters],
        }[stage]
        items = [self._nodes[network.hosts[node.id]] for node in ringed[:_MOST_DOTS]]
        return [item.box.translated(item.pos()).adjusted(-margin, -margin, margin, margin) for item in items]

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        colour = theme.ACCENT_DARK if self._document.stage in ("Inputs", "Decide") else theme.OUTPUT
        for dot in self.dots:
            drawing.rounded(painter, _box_of(dot), _DOT_RADIUS, colour, theme.PAPER, 1.5)
        for ring in self.rings:
            radius = ring.width() / 2 if ring.width() == ring.height() else 20
            drawing.rounded(painter, ring, radius, None, colour, 3)
