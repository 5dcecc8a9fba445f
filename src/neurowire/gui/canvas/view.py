"""The canvas widget: it pans and zooms, and hands the mouse to a gesture."""

import functools
from collections.abc import Sequence

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QBrush,
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPixmap,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsView

from neurowire.gui import drawing, theme
from neurowire.gui.canvas import gestures
from neurowire.gui.canvas.editing import Editing
from neurowire.gui.canvas.scene import Scene
from neurowire.gui.document import Document
from neurowire.gui.widgets.controls import label
from neurowire.network.layer import Layer
from neurowire.network.layers import Dense

SMALLEST = 0.08
LARGEST = 3.0
_EMPTY = "Drag an Input here from the list, then some layers and an Output.\nDrag between their dots to wire them."


class Canvas(QGraphicsView):
    zoomed = Signal()
    rename_requested = Signal()
    weight_requested = Signal(object)  # the Owner of a weight to type
    menu_requested = Signal(QPoint)

    def __init__(self, document: Document) -> None:
        self.board = Scene(document)
        super().__init__(self.board)
        self.document = document
        self.editing = Editing(self)
        self.gesture: gestures.Gesture | None = None
        self._fitted = True
        self._space = False
        self._pressed = QPoint()
        self.setAccessibleName("Canvas")
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self.setResizeAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.viewport().setMouseTracking(True)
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
        self.zoom_by(
            min(largest, self.viewport().width() / box.width(), self.viewport().height() / box.height()) / self.zoom
        )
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
        self._linger.start() if linger else self._linger.stop()
        self.reason.setVisible(bool(reason))
        if reason:
            self.reason.setText(reason)
            self.reason.resize(250, self.reason.heightForWidth(250))
            at = self.mapFromScene(point) + QPoint(14, 16)
            self.reason.move(min(at.x(), self.width() - 254), min(at.y(), self.height() - self.reason.height() - 4))

    def carry(self, kind: type[Layer], at: QPoint, drop: bool) -> None:
        """Follow a block that is being dragged from the palette. `at` is on the screen."""
        inside = self.viewport().mapFromGlobal(at)
        if not self.viewport().rect().contains(inside):
            self.cancel()
            return
        self.gesture = self.gesture or gestures.PlaceBlock(self, kind)
        self.gesture.move(self.mapToScene(inside))
        if drop:
            self._finish(inside)

    def cancel(self) -> None:
        self._finish(None)

    def _finish(self, at: QPoint | None) -> None:
        gesture = self.gesture
        self.gesture = None
        if gesture:
            gesture.tidy_up()
            self.reason.hide()
            gesture.abandon() if at is None else gesture.finish(self.mapToScene(at))

    def _edited(self) -> None:
        self.cancel()  # an undo in the middle of a drag may have removed what is being dragged
        self._fitted = False
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.gesture:
            return
        self._pressed = event.position().toPoint()
        point = self.mapToScene(self._pressed)
        self.reason.hide()
        if event.button() == Qt.MouseButton.LeftButton and not self._space:
            self.gesture = gestures.begin(self, point, event.modifiers())
        else:
            self.gesture = gestures.Pan(self, point)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.mapToScene(event.position().toPoint())
        if self.gesture:
            self.gesture.move(point)
            return
        item = self.board.node_at(point)
        shape = Qt.CursorShape.ArrowCursor
        if item and item.button_at(point):
            shape = Qt.CursorShape.PointingHandCursor
        elif self.board.port_at(point, self.reach):
            shape = Qt.CursorShape.CrossCursor
        elif self.board.weight_at(point, self.reach / 2):
            shape = Qt.CursorShape.SizeVerCursor
        self.viewport().setCursor(shape)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        self._finish(at)
        if event.button() == Qt.MouseButton.RightButton and (at - self._pressed).manhattanLength() < 4:
            item = self.board.node_at(self.mapToScene(at))
            wire = self.board.wire_at(self.mapToScene(at), self.reach / 2)
            if (
                clicked := item.node if item else wire.id if wire else None
            ) and clicked not in self.document.selection.ids:
                self.document.selection.select([clicked])
            self.menu_requested.emit(event.globalPosition().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.mapToScene(event.position().toPoint())
        item = self.board.node_at(point)
        if event.button() != Qt.MouseButton.LeftButton or (item and item.button_at(point)):
            self.mousePressEvent(event)
        elif owner := self.board.weight_at(point, self.reach / 2):
            self.weight_requested.emit(owner)
        elif item and item.card.folded and not item.is_on_name(point):
            self.editing.unfold()
        elif item and item.card.kind is Dense and not item.is_on_name(point):
            self.editing.look_inside()
        elif item:
            self.rename_requested.emit()
        else:
            self.editing.choose_block(None if self.board.wire_at(point, self.reach / 2) else point)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a touchpad pan, or zoom with Ctrl."""
        if (
            event.phase() != Qt.ScrollPhase.NoScrollPhase
            and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            self.pan(QPointF(-event.pixelDelta()))
        else:
            self.zoom_by(1.15 ** (event.angleDelta().y() / 120), event.position().toPoint())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.cancel() if self.gesture else self.document.selection.select([])
        self._space = event.key() == Qt.Key.Key_Space

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._space = False

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        box = self.board.extent
        if self._fitted or (box.height() * self.zoom <= event.oldSize().height() and not self._in_sight.contains(box)):
            self.fit()

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        painter.save()
        painter.setBrushOrigin(self.mapFromScene(QPointF(0, 0)))
        painter.resetTransform()
        painter.fillRect(self.mapFromScene(QRectF(rect)).boundingRect().adjusted(-1, -1, 1, 1), QBrush(self._dots))
        if not self.board.nodes:
            drawing.paragraph(painter, QRectF(self.viewport().rect()), _EMPTY, theme.MUTED, 14)
        painter.restore()
