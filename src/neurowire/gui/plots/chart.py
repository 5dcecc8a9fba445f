"""A chart, drawn from the same SVG as in a report."""

from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFontInfo, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from neurowire.charts.chart import Chart
from neurowire.charts.svg import FONTS, Drawing
from neurowire.evaluation.listings import Listing
from neurowire.gui import theme
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.table import Cell, TextTable
from neurowire.gui.widgets.controls import boxed, column, explained


def renderer(drawn: str) -> QSvgRenderer:
    """Qt takes a list of fonts for the name of one."""
    return QSvgRenderer(
        drawn.replace(f'font-family="{FONTS}"', f'font-family="{QFontInfo(theme.font()).family()}"', 1).encode()
    )


class _Paper(QWidget):
    picked = Signal(object)
    chart: Chart | None = None
    _drawn: tuple[object, Drawing, QSvgRenderer] | None = None

    def drawn(self) -> tuple[Drawing, QSvgRenderer]:
        assert self.chart
        if not self._drawn or self._drawn[0] != (self.chart, self.size()):
            drawing = Drawing(self.chart, self.width() / theme.scale, self.height() / theme.scale)
            self._drawn = (self.chart, self.size()), drawing, renderer(theme.recoloured(drawing.svg()))
        return self._drawn[1:]

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.chart:
            with QPainter(self) as painter:
                self.drawn()[1].render(painter, QRectF(self.rect()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position() / theme.scale
        if self.chart and len(places := self.drawn()[0].places_at(point.x(), point.y())):
            self.picked.emit(places)


class ChartPlot(Panel):
    def __init__(self, title: str = "", *tools: QWidget) -> None:
        self.paper = _Paper()
        self._column = column((self.paper, 1), spacing=2)
        super().__init__(title, boxed(self._column), *tools)
        self.picked = self.paper.picked  # with the places of the bar or the dots that were clicked

    def put_above(self, control: QWidget) -> None:
        """For one that needs more room than there is beside the heading."""
        self._column.insertWidget(0, control)

    def show_chart(self, chart: Chart | None, otherwise: str = "") -> None:
        self.explain_empty(None if chart else otherwise)
        if chart and chart is not self.paper.chart:
            self.set_title(chart.title)
            self.paper.setToolTip(explained(f"{chart.title} {chart.caption}"))
            can_pick = any(one.places is not None for one in chart.series)
            self.paper.setCursor(Qt.CursorShape.PointingHandCursor if can_pick else Qt.CursorShape.ArrowCursor)
            self.paper.update()
        self.caption.setText(chart.caption if chart else "")
        self.paper.chart = chart

    def numbers(self) -> Iterable[Sequence[Any]]:
        return self.paper.chart.numbers() if self.paper.chart else ()


class ListingPlot(Panel):
    def __init__(self, title: str = "", *tools: QWidget) -> None:
        self.table = TextTable()
        self.table.widest = 220
        self.table.folds_cells = True
        super().__init__(title, self.table, *tools)

    def show_listing(self, listing: Listing) -> None:
        self.explain_empty(None)
        self.set_title(listing.title)
        self.table.show_rows(listing.headers, [[Cell(text) for text in row] for row in listing.rows])
        self.table.refit()
