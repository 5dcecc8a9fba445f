"""The step-through's animation: values running forwards, and blame running back."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, QVariantAnimation
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsObject, QStyleOptionGraphicsItem, QWidget

from neurowire.gui import drawing, theme

if TYPE_CHECKING:
    from neurowire.gui.canvas.scene import Scene

_MILLISECONDS = 1300
_MOST_DOTS = 200


class Pulses(QGraphicsObject):
    def __init__(self, board: "Scene") -> None:
        super().__init__()
        self._board = board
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
        if self._board.document.stage:
            self._animation.start()

    def _advance(self, time: float) -> None:
        board = self._board
        stage = self._board.document.stage
        network = self._board.document.network
        self.dots = []
        self.rings = []
        if time < 1 and stage in ("Decide", "Blame"):
            depths = network.depths()
            front = (time if stage == "Decide" else 1 - time) * max(depths.values(), default=0)
            for wire in network.drawn_wires[:_MOST_DOTS]:
                first, last = depths[wire.source], depths[wire.target]
                along = (front - first) / (last - first) if last > first else front % 1
                if 0 < along < 1:
                    self.dots.append(board.wires[wire.id].path.pointAtPercent(along))
        elif time < 1 and stage:
            stars = {
                "Inputs": [node for node in network.nodes if not node.layer.takes_wires],
                "Loss": [node for node in network.nodes if not node.layer.gives_wires],
                "Adjust": [node for node in network.nodes if node.id in board.document.lowered.parameters],
            }[stage]
            grow = 2 + 6 * time
            items = (board.nodes[network.hosts[node.id]] for node in stars[:_MOST_DOTS])
            self.rings = [item.box.translated(item.pos()).adjusted(-grow, -grow, grow, grow) for item in items]
        self.setOpacity(1 - time if self.rings else 1)
        self.prepareGeometryChange()
        self._bounds = QRectF()
        for box in (*self.rings, *(QRectF(dot.x() - 6, dot.y() - 6, 12, 12) for dot in self.dots)):
            self._bounds |= box.adjusted(-3, -3, 3, 3)
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        colour = theme.ACCENT_DARK if self._board.document.stage in ("Inputs", "Decide") else theme.OUTPUT
        for dot in self.dots:
            drawing.rounded(painter, QRectF(dot.x() - 6, dot.y() - 6, 12, 12), 6, colour, theme.PAPER, 1.5)
        for ring in self.rings:
            drawing.rounded(painter, ring, ring.width() / 2 if ring.width() == ring.height() else 20, None, colour, 3)
