"""A plot as it is saved: its title, its caption and its body, with no controls, and sharp at any size."""

import contextlib
import itertools
import math
from collections.abc import Iterator

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QFontMetricsF, QPainter, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QApplication,
    QGraphicsItem,
    QGraphicsPathItem,
    QScrollBar,
    QTableView,
    QWidget,
)

from neurowire.gui import drawing, theme
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.age_mark import AgeMark
from neurowire.gui.plots.parts.legend import SYMBOLS
from neurowire.gui.plots.parts.screen_only import Hint, is_screen_only

_SMALLEST = QSize(520, 320)  # a plot that is cramped on the screen is given this much room
_LARGEST_TABLE = QSize(2400, 1200)
_MARGIN = 14
_ON_TOP = 1e6


class Printout:
    """Make it inside `laid_out_for_print`."""

    def __init__(self, panel: Panel) -> None:
        self._body = panel.body
        self._title = panel.accessibleName()
        captions = [panel.caption.text(), *_ages(panel)]
        self.caption = ". ".join(words for words in captions if words and not isinstance(words, Hint))
        self._margin = theme.px(_MARGIN)
        self._title_box = self._box_for(self._title, theme.px(14), self._margin)
        self._caption_box = self._box_for(self.caption, theme.px(12), self._title_box.bottom())
        self._top = round(self._caption_box.bottom()) + theme.px(6)
        self.size = self._body.size() + QSize(2 * self._margin, self._top + self._margin)

    def _box_for(self, words: str, size: int, top: float) -> QRectF:
        box = QRectF(self._margin, top, self._body.width(), 0)
        if words:
            metrics = QFontMetricsF(theme.font(size, True))
            box.setHeight(metrics.boundingRect(box, Qt.TextFlag.TextWordWrap, words).height())
        return box

    def paint(self, painter: QPainter) -> None:
        drawing.paragraph(painter, self._title_box, self._title, theme.INK, theme.px(14), drawing.LEFT)
        drawing.paragraph(painter, self._caption_box, self.caption, theme.MUTED, theme.px(12), drawing.LEFT)
        with _drawn_as_shapes(self._body):
            QWidget.render(self._body, painter, QPoint(self._margin, self._top))  # a view's own is another thing


def _ages(panel: Panel) -> list[str]:
    """From its own mark, or from that of the tab that it is in."""
    widget: QWidget | None = panel
    while widget:
        if marks := widget.findChildren(AgeMark, options=Qt.FindChildOption.FindDirectChildrenOnly):
            return [mark.text() for mark in marks]
        widget = widget.parentWidget()
    return []


@contextlib.contextmanager
def laid_out_for_print(panel: Panel) -> Iterator[Printout]:
    """The screen is not repainted meanwhile, so nothing is seen to move."""
    body = panel.body
    widgets = [body, *body.findChildren(QWidget)]
    with contextlib.ExitStack() as undo:
        if focused := QApplication.focusWidget():
            undo.callback(focused.setFocus)
        for widget in widgets:
            if isinstance(widget, QScrollBar):
                undo.callback(widget.setValue, widget.value())
        page = body.parentWidget()
        if page and (holder := page.layout()):  # or it would put the body back to its size on the screen
            undo.callback(holder.setEnabled, True)
            holder.setEnabled(False)
        undo.callback(_resize, body, body.size())
        for widget in widgets:
            if isinstance(widget, QAbstractScrollArea):
                undo.callback(widget.setHorizontalScrollBarPolicy, widget.horizontalScrollBarPolicy())
                undo.callback(widget.setVerticalScrollBarPolicy, widget.verticalScrollBarPolicy())
                widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
                widget.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            elif is_screen_only(widget) and widget.isVisible():
                undo.callback(widget.show)
                widget.hide()
        _resize(body, body.size().expandedTo(_SMALLEST * theme.scale))
        for table in (widget for widget in widgets if isinstance(widget, QTableView)):
            _make_room_for(table, body)
        yield Printout(panel)


def _resize(body: QWidget, size: QSize) -> None:
    body.resize(size)
    for _ in range(3):  # a legend finds its height, and then the axes find their ticks and their widths
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def _make_room_for(table: QTableView, body: QWidget) -> None:
    """For all its rows and columns, and no more."""
    missing = max(0, table.horizontalHeader().length() - table.viewport().width())
    _resize(body, (body.size() + QSize(missing, 0)).boundedTo(_LARGEST_TABLE))
    missing = table.verticalHeader().length() - table.viewport().height()
    _resize(body, (body.size() + QSize(0, missing)).boundedTo(_LARGEST_TABLE))


@contextlib.contextmanager
def _drawn_as_shapes(body: QWidget) -> Iterator[None]:
    """Puts plain shapes in place of lines and dots.

    pyqtgraph stamps its dots from small pictures, and its lines keep their width whatever the scale. So the dots would
    blur in print, and the lines would be thin in a PNG, and smeared by many programs that read SVG.
    """
    plots = [widget for widget in (body, *body.findChildren(QWidget)) if isinstance(widget, pg.PlotWidget)]
    with contextlib.ExitStack() as undo:
        for plot in plots:
            undo.callback(plot.setRenderHints, plot.renderHints())
            plot.setRenderHint(QPainter.RenderHint.Antialiasing)
            box = plot.getViewBox()
            box.prepareForPaint()
            for item in plot.scene().items(Qt.SortOrder.AscendingOrder):
                if isinstance(item, pg.ScatterPlotItem | pg.PlotCurveItem | pg.InfiniteLine) and item.isVisible():
                    undo.callback(item.show)
                    item.hide()
                    for shape in _shapes(item, item.itemTransform(box)[0], box.rect()):
                        undo.callback(plot.scene().removeItem, shape)
                        shape.setParentItem(box)
                        shape.setZValue(_ON_TOP)
        yield


def _shapes(item: QGraphicsItem, to_pixels: QTransform, frame: QRectF) -> Iterator[QGraphicsPathItem]:
    """Cut to the frame, since Qt writes no clipping into an SVG. An upright line is a control, and has no shape."""
    if isinstance(item, pg.PlotCurveItem):
        points = [to_pixels.map(QPointF(x, y)) for x, y in zip(*item.getData(), strict=True)]
        if not (line := _line_within(points, frame)).isEmpty():
            yield _shape(line, item.opts["pen"], QBrush())
    elif isinstance(item, pg.ScatterPlotItem):
        for spot in item.points():
            centre = to_pixels.map(QPointF(spot.pos()))
            place = QTransform().translate(centre.x(), centre.y()).scale(spot.size(), spot.size())
            if frame.contains(centre):
                yield _shape(place.map(SYMBOLS[spot.symbol()]), spot.pen(), spot.brush())


def _line_within(points: list[QPointF], frame: QRectF) -> QPainterPath:
    """Without the parts above and below the frame, or at a value that is not finite."""
    path = QPainterPath()
    for start, end in itertools.pairwise(points):
        rise = end.y() - start.y() or 1e-9
        if not math.isfinite(rise):
            continue
        crossings = [(edge - start.y()) / rise for edge in (frame.top(), frame.bottom())]  # as shares of the way
        enters = max(0, min(crossings))
        leaves = min(1, max(crossings))
        if enters < leaves:
            if path.isEmpty() or enters > 0 or path.currentPosition() != start:
                path.moveTo(start + (end - start) * enters)
            path.lineTo(start + (end - start) * leaves)
    return path


def _shape(path: QPainterPath, pen: QPen, brush: QBrush) -> QGraphicsPathItem:
    scaling = QPen(pen)
    scaling.setCosmetic(False)
    shape = QGraphicsPathItem(path)
    shape.setPen(scaling)
    shape.setBrush(brush)
    return shape
