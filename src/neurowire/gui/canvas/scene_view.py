"""Looking at the canvas's scene: panning, zooming, and keeping things in sight."""

import functools
from collections.abc import Sequence

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QBrush, QColor, QPainter, QPixmap, QResizeEvent, QTransform
from PySide6.QtWidgets import QGraphicsView

from neurowire.gui import drawing, theme
from neurowire.gui.canvas.scene import Scene
from neurowire.gui.document import Document
from neurowire.gui.widgets.controls import label

SMALLEST = 0.08
LARGEST = 3.0
_EMPTY = "Drag an Input here from the list, then some layers and an Output.\nDrag between their dots to wire them."


class SceneView(QGraphicsView):
    zoomed = Signal()

    def __init__(self, document: Document) -> None:
        self.board = Scene(document)
        super().__init__(self.board)
        self.document = document
        self._fitted = True
        self.setAccessibleName("Canvas")
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self.setResizeAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)
        self._dots = QPixmap(24, 24)
        self._dots.fill(QColor(theme.CANVAS))
        with QPainter(self._dots) as painter:
            painter.fillRect(0, 0, 2, 2, QColor(theme.LINE))
        self.reason = label(role="problem", wrap=True)
        self.reason.setParent(self)
        self.reason.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.reason.hide()
        self._linger = QTimer(self, singleShot=True, interval=4000)
        self._linger.timeout.connect(self.reason.hide)
        document.network_changed.connect(self._edited)

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    @property
    def reach(self) -> float:
        """How near to a port counts as on it."""
        return min(18, 13 / min(1, self.zoom))

    @property
    def centre(self) -> QPointF:
        return self.mapToScene(self.viewport().rect().center())

    @property
    def _in_sight(self) -> QRectF:
        return self.mapToScene(self.viewport().rect()).boundingRect()

    def pan(self, pixels: QPointF) -> None:
        self._fitted = False
        for bar, by in ((self.horizontalScrollBar(), pixels.x()), (self.verticalScrollBar(), pixels.y())):
            bar.setValue(bar.value() + round(by))

    def zoom_by(self, factor: float, around: QPoint | None = None) -> None:
        around = self.viewport().rect().center() if around is None else around
        anchor = self.mapToScene(around)
        zoom = min(LARGEST, max(SMALLEST, self.zoom * factor))
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.pan(QPointF(self.mapFromScene(anchor) - around))
        self.zoomed.emit()

    def fit(self, only: Sequence[int] = ()) -> None:
        boxes = [self.board.nodes[node].sceneBoundingRect() for node in only if node in self.board.nodes]
        box = functools.reduce(QRectF.united, boxes or [self.board.extent]).adjusted(-16, -10, 16, 10)
        largest = 1.2 if any(node.layer.is_round for node in self.document.network.nodes) else 1
        zoom = min(largest, self.viewport().width() / box.width(), self.viewport().height() / box.height())
        self.zoom_by(zoom / self.zoom)
        self.centerOn(box.center())
        self._fitted = not boxes

    def leave_room(self, height: int) -> None:
        """For a banner. A view that the user has arranged is left alone."""
        if height != self.viewportMargins().top() and (self._fitted or not height):
            self.setViewportMargins(0, height, 0, 0)

    def reveal(self, pushed: bool = False) -> None:
        """Keep the selection in sight or, if an edit may have `pushed` others aside, everything."""
        self.setFocus()
        if pushed and len(self.board.nodes) < 40 and not self._in_sight.contains(self.board.extent):
            self.fit()
        for node in self.document.selection.nodes[-1:]:
            self.ensureVisible(self.board.nodes[node.id], 8, 8)

    def explain(self, reason: str | None, point: QPointF, linger: bool = False) -> None:
        """Say at the cursor why something is refused."""
        if linger:
            self._linger.start()
        else:
            self._linger.stop()
        self.reason.setVisible(bool(reason))
        if reason:
            self.reason.setText(reason)
            self.reason.resize(250, self.reason.heightForWidth(250))
            at = self.mapFromScene(point) + QPoint(14, 16)
            self.reason.move(min(at.x(), self.width() - 254), min(at.y(), self.height() - self.reason.height() - 4))

    def _edited(self) -> None:
        self._fitted = False
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        box = self.board.extent
        had_room = box.height() * self.zoom <= event.oldSize().height()
        if self._fitted or (had_room and not self._in_sight.contains(box)):
            self.fit()

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        painter.save()
        painter.setBrushOrigin(self.mapFromScene(QPointF(0, 0)))
        painter.resetTransform()
        painter.fillRect(self.mapFromScene(QRectF(rect)).boundingRect().adjusted(-1, -1, 1, 1), QBrush(self._dots))
        if not self.board.nodes:
            drawing.paragraph(painter, QRectF(self.viewport().rect()), _EMPTY, theme.MUTED, 14)
        painter.restore()
