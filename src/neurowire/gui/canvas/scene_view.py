"""Looking at the canvas's scene: panning, zooming, and keeping things in sight."""

import functools
import math
from collections.abc import Iterable, Sequence

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent, QPixmap, QResizeEvent, QTransform
from PySide6.QtWidgets import QGraphicsView

from neurowire.gui import drawing, theme
from neurowire.gui.canvas.node_item import NodeItem
from neurowire.gui.canvas.round_item import RoundItem
from neurowire.gui.canvas.scene import Scene
from neurowire.gui.document import Document
from neurowire.gui.widgets.controls import label

SMALLEST = 0.08
LARGEST = 3.0
# With text of the normal size, these are the least zooms at which blocks still show their names.
_READABLE_CARDS = 0.29
_READABLE_NEURONS = 0.53
_BIASES_SHOWN = 0.65  # and their biases
_FOR_A_PART = 1.32  # times that, when not all fits anyway, so that their pictures and numbers show too
_ROOMY = 450  # pixels of height. In more, a fitted network may grow in proportion
_MOST_ROOMINESS = 2
_FILLING_ZOOM = 1.7  # times the usual largest, for a network that is to fill its room
_GROWTH = 0.25  # a network asks for more height by this power of the size of text
_EMPTY = "Drag an Input here from the list, then some layers and an Output.\nDrag between their dots to wire them."


def _has_neurons(items: Iterable[NodeItem]) -> bool:
    return any(isinstance(item, RoundItem) for item in items)


def _least_zoom(items: Iterable[NodeItem]) -> float:
    return (_READABLE_NEURONS if _has_neurons(items) else _READABLE_CARDS) * theme.scale


class SceneView(QGraphicsView):
    zoomed = Signal()
    height_wanted = Signal(int)  # pixels that would show the whole network

    def __init__(self, document: Document) -> None:
        self.board = Scene(document)
        super().__init__(self.board)
        self.document = document
        self._fitted = True
        self.is_beside_a_lesson = False
        self.fills_its_room = False  # as when a lesson lays the window out
        self._last_filled = QRectF()
        self._zoom_to_keep = 0.0
        self._has_painted = False
        self._window_size = self.size()
        self._unpanned = QPointF()  # parts of a pixel, which add up over a slow swipe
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
        self.board.filled.connect(self._fit_again)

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
        whole = (self._unpanned + pixels).toPoint()
        self._unpanned += pixels - QPointF(whole)
        for bar, by in ((self.horizontalScrollBar(), whole.x()), (self.verticalScrollBar(), whole.y())):
            bar.setValue(bar.value() + by)

    def zoom_by(self, factor: float, around: QPoint | None = None) -> None:
        around = self.viewport().rect().center() if around is None else around
        anchor = self.mapToScene(around)
        zoom = min(LARGEST * theme.scale, max(SMALLEST, self.zoom * factor))
        self.board.letter_for(self._lettering_zoom(zoom))
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.pan(QPointF(self.mapFromScene(anchor) - around))
        self.zoomed.emit()

    def _lettering_zoom(self, zoom: float) -> float:
        """A lesson speaks of the biases, so it keeps them in sight, even if larger text would have no room for them."""
        if self.fills_its_room and zoom >= _BIASES_SHOWN and _has_neurons(self.board.nodes.values()):
            return max(zoom, _BIASES_SHOWN * theme.scale)
        return zoom

    @property
    def usual_height(self) -> int:
        """That the network takes when it has all the room that it needs, in pixels."""
        return self.height_at(theme.scale**_GROWTH)

    @property
    def filling_height(self) -> int:
        """That the network would take if only the canvas's width held it back."""
        return self.height_at(min(self.viewport().width() / self._around([]).width(), _FILLING_ZOOM))

    def height_at(self, zoom: float) -> int:
        return math.ceil(self._around([]).height() * zoom)

    def fit(self, only: Sequence[int] = ()) -> None:
        """Show the network, or some of its nodes. If the whole would be too small to read, show its start."""
        self.board.fill()
        items = [self.board.nodes[node] for node in only if node in self.board.nodes]
        box = self._around(items)
        self.height_wanted.emit(self.usual_height)
        zoom = self._readable_zoom(box, items or list(self.board.nodes.values()))
        self.zoom_by(zoom / self.zoom)
        self.centerOn(self._start_of(box, items))
        self._fitted = not items

    def follow_the_network(self) -> None:
        """Fit it again if it has grown or shrunk since this last did so."""
        if self.board.is_filled and self.board.extent != self._last_filled:
            self.fit()
            self._last_filled = self.board.extent

    def fit_no_smaller_than(self, zoom: float) -> None:
        """Until the user next asks for a fit, edits the network, or changes the canvas's room."""
        self._zoom_to_keep = zoom
        self.fit()

    def fit_or_survey(self) -> None:
        """Fit the network or, if it has just been fitted and is not all in sight, show it whole however small."""
        self._fitted &= not self._zoom_to_keep
        self._zoom_to_keep = 0
        box = self._around([])
        whole = self._zoom_to_hold(box)
        if self._fitted and whole < 0.99 * self.zoom:
            self.zoom_by(whole / self.zoom)
            self.centerOn(box.center())
        else:
            self.fit()

    def _around(self, items: Sequence[NodeItem]) -> QRectF:
        boxes = [item.sceneBoundingRect() for item in items]
        return functools.reduce(QRectF.united, boxes or [self.board.extent]).adjusted(-12, -8, 12, 8)

    def _zoom_to_hold(self, box: QRectF) -> float:
        return min(self.viewport().width() / box.width(), self.viewport().height() / box.height())

    def _readable_zoom(self, box: QRectF, items: Sequence[NodeItem]) -> float:
        largest = 1.2 if _has_neurons(items) else 1
        roominess = min(_MOST_ROOMINESS, self.viewport().height() / _ROOMY)
        if self.fills_its_room:
            roominess = max(roominess, _FILLING_ZOOM)
        whole = min(self._zoom_to_hold(box), largest * max(theme.scale, roominess))
        zoom = max(whole, self._zoom_to_keep)
        least = _least_zoom(items)
        if self.is_beside_a_lesson:
            least /= theme.scale  # a lesson speaks of the whole network, and its reader may not know how to pan
        return zoom if zoom >= least else _FOR_A_PART * least

    def _start_of(self, box: QRectF, items: Sequence[NodeItem]) -> QPointF:
        """The centre for a view of a box: its middle or, where it overflows the view, towards its first block."""
        shown = (self.board.nodes[node] for node in self.document.network.shown.depths())
        first = next((item for item in shown if not items or item in items), None)
        if first is None:
            return box.center()
        spare_x = max(0, box.width() - self.viewport().width() / self.zoom) / 2
        spare_y = max(0, box.height() - self.viewport().height() / self.zoom) / 2
        towards = first.pos() - box.center()
        return box.center() + QPointF(
            min(spare_x, max(-spare_x, towards.x())), min(spare_y, max(-spare_y, towards.y()))
        )

    def leave_room(self, height: int) -> None:
        """For a banner. A view that the user has arranged is left alone."""
        if height != self.viewportMargins().top() and (self._fitted or not height):
            self.setViewportMargins(0, height, 0, 0)
            self._fit_again()

    def _fit_again(self) -> None:
        if self._fitted and self.board.is_filled:
            self.fit()

    @property
    def shows_all(self) -> bool:
        """Whether some of every block is in sight."""
        in_sight = self._in_sight
        return all(in_sight.intersects(item.sceneBoundingRect()) for item in self.board.nodes.values())

    def keep_all_in_sight(self) -> None:
        """By panning a little if that is enough, and never by making the network too small to read."""
        if self._in_sight.contains(self.board.extent):
            return
        box = self._around([])
        if self._zoom_to_hold(box) >= self.zoom:
            self.ensureVisible(box, 0, 0)
        elif self._zoom_to_hold(box) >= _least_zoom(self.board.nodes.values()):
            self.fit()

    def reveal(self, pushed: bool = False) -> None:
        """Keep the selection in sight or, if an edit may have `pushed` others aside, everything."""
        self.setFocus()
        self.board.fill()
        if pushed:
            self.keep_all_in_sight()
        selected = [self.board.nodes[node.id] for node in self.document.selection.nodes]
        if len(selected) == 1 or not any(self._in_sight.contains(item.pos()) for item in selected):
            for item in selected[-1:]:
                self.ensureVisible(item, 8, 8)

    def explain(self, reason: str | None, point: QPointF, linger: bool = False) -> None:
        """Say at the cursor why something is refused."""
        if linger:
            self._linger.start()
        else:
            self._linger.stop()
        self.reason.setVisible(bool(reason))
        if reason:
            self.reason.setText(reason)
            width = theme.px(250)
            self.reason.resize(width, self.reason.heightForWidth(width))
            at = self.mapFromScene(point) + QPoint(14, 16)
            self.reason.move(
                min(at.x(), self.width() - width - 4), min(at.y(), self.height() - self.reason.height() - 4)
            )

    def _edited(self) -> None:
        self._fitted = False
        self._zoom_to_keep = 0
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A tab that takes or gives back some height leaves the zoom as it is."""
        super().resizeEvent(event)
        only_height = event.size().width() == event.oldSize().width() and self.window().size() == self._window_size
        self._window_size = self.window().size()
        if not self.board.is_filled:
            return
        if self.fills_its_room:
            self._zoom_to_keep = 0
            self.fit()
            return
        if only_height and self._has_painted:
            return
        if self._has_painted:
            self._zoom_to_keep = 0
        box = self.board.extent
        had_room = box.height() * self.zoom <= event.oldSize().height()
        had_room &= box.width() * self.zoom <= event.oldSize().width()
        if self._fitted or (had_room and not self._in_sight.contains(box)):
            self.fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._has_painted = True
        super().paintEvent(event)

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        painter.save()
        painter.setBrushOrigin(self.mapFromScene(QPointF(0, 0)))
        painter.resetTransform()
        painter.fillRect(self.mapFromScene(QRectF(rect)).boundingRect().adjusted(-1, -1, 1, 1), QBrush(self._dots))
        if not self.document.network.nodes:
            drawing.paragraph(painter, QRectF(self.viewport().rect()), _EMPTY, theme.MUTED, theme.px(14))
        painter.restore()
