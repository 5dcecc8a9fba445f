"""The canvas widget: it hands the mouse to a gesture, and the keys and double clicks to a command."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QInputDevice, QKeyEvent, QMouseEvent, QWheelEvent

from neurowire.gui.canvas import gestures
from neurowire.gui.canvas.editing import Editing
from neurowire.gui.canvas.scene_view import SceneView
from neurowire.gui.canvas.touch import Fingers
from neurowire.gui.document import Document
from neurowire.network.layer import Layer
from neurowire.network.layers import Dense

_DOUBLE_TAP = 40  # pixels between its two taps, at most


class Canvas(SceneView):
    rename_requested = Signal()
    block_opened = Signal(int, int)  # a node, and the channel to start at
    weight_requested = Signal(object)  # the Owner of a weight to type
    menu_requested = Signal(QPoint)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.editing = Editing(self)
        self.gesture: gestures.Gesture | None = None
        self._fingers = Fingers(self, self._begin_pinch)
        self._space = False
        self._pressed = QPoint()
        self._has_pinched = False  # since the last press
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.viewport().setMouseTracking(True)

    def carry(self, kind: type[Layer], at: QPoint, drop: bool) -> None:
        """Follow a block that is being dragged from the palette. `at` is on the screen."""
        inside = self.viewport().mapFromGlobal(at)
        if not self.viewport().rect().contains(inside):
            self.cancel()
            return
        self.gesture = self.gesture or gestures.PlaceBlock(self, self.editing, kind)
        self.gesture.move(self.mapToScene(inside))
        if drop:
            self._finish(inside)

    def cancel(self) -> None:
        self._finish(None)

    def _begin_pinch(self) -> None:
        self.cancel()
        self._has_pinched = True

    def _finish(self, at: QPoint | None) -> None:
        gesture = self.gesture
        self.gesture = None
        if not gesture:
            return
        gesture.tidy_up()
        self.reason.hide()
        if at is None:
            gesture.abandon()
        else:
            gesture.finish(self.mapToScene(at))

    def _edited(self) -> None:
        self.cancel()  # an undo in the middle of a drag may have removed what is being dragged
        super()._edited()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.gesture:
            return
        self._pressed = event.position().toPoint()
        self._has_pinched = False
        point = self.mapToScene(self._pressed)
        self.reason.hide()
        if event.button() == Qt.MouseButton.LeftButton and not self._space:
            self.gesture = gestures.begin(self, self.editing, point, event.modifiers())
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
            clicked = self.board.id_at(self.mapToScene(at), self.reach / 2)
            if clicked and clicked not in self.document.selection.ids:
                self.document.selection.select([clicked])
            self.menu_requested.emit(event.globalPosition().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.mapToScene(event.position().toPoint())
        item = self.board.node_at(point)
        if (
            self._is_a_single_tap(event)
            or event.button() != Qt.MouseButton.LeftButton
            or (item and item.button_at(point))
        ):
            self.mousePressEvent(event)
        elif owner := self.board.weight_at(point, self.reach / 2):
            self.weight_requested.emit(owner)
        elif item and item.card.kind is Dense and not item.is_on_name(point):
            self.editing.look_inside()
        elif item and (item.card.kind.is_round or not item.is_on_name(point)):
            self.block_opened.emit(item.node, item.channel_at(point))
        elif item:
            self.rename_requested.emit()
        else:
            self.editing.choose_block(None if self.board.wire_at(point, self.reach / 2) else point)

    def _is_a_single_tap(self, event: QMouseEvent) -> bool:
        """Qt reports a touch that soon follows another as a double click, even if that was far away, or a pinch."""
        is_far = (event.position().toPoint() - self._pressed).manhattanLength() > _DOUBLE_TAP
        return event.deviceType() == QInputDevice.DeviceType.TouchScreen and (self._has_pinched or is_far)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._fingers.scroll(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.isVisible():  # a canvas that a lesson has hidden can still hold the keyboard
            return
        if event.key() == Qt.Key.Key_Escape:
            if self.gesture:
                self.cancel()
            elif self.document.focus.opened:
                self.document.look(opened=frozenset())
            else:
                self.document.selection.select([])
        self._space = event.key() == Qt.Key.Key_Space

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._space = False
