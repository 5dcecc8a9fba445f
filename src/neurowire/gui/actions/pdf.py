"""A report as a PDF, by way of Qt's rich text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QRectF, QSizeF
from PySide6.QtGui import (
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPyTextObject,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtSvg import QSvgRenderer

from neurowire.gui.plots import chart

if TYPE_CHECKING:
    from neurowire.exchange.report import Report

PAGE_WIDTH = 700  # in the HTML's pixels
_SHORT_TABLE = 9  # rows, with its header
_FIGURE = QTextFormat.ObjectTypes.UserObject.value
_NUMBER = QTextFormat.Property.UserProperty.value
_PLACE, _OBJECT = "figure:", "\ufffc"  # the second is the character that stands for a picture in Qt's text


class _Figures(QPyTextObject):
    """Qt's rich text has no SVG, so this draws each figure in its place. Their words stay text."""

    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self._renderers: list[QSvgRenderer] = []
        document.documentLayout().registerHandler(_FIGURE, self)

    def placeholder(self, drawn: str) -> str:
        self._renderers.append(chart.renderer(drawn))
        return f'<img src="{_PLACE}{len(self._renderers) - 1}">'

    def take_their_places(self, document: QTextDocument) -> None:
        cursor = QTextCursor(document)
        while not (cursor := document.find(_OBJECT, cursor)).isNull():
            if (name := cursor.charFormat().toImageFormat().name()).startswith(_PLACE):
                style = QTextCharFormat()
                style.setObjectType(_FIGURE)
                style.setProperty(_NUMBER, int(name.removeprefix(_PLACE)))
                cursor.insertText(_OBJECT, style)

    def intrinsicSize(self, document: QTextDocument, place: int, style: QTextFormat) -> QSizeF:
        size = self._renderers[style.intProperty(_NUMBER)].defaultSize().toSizeF()
        room = document.pageSize() * 0.92
        return size * min(1, room.width() / size.width(), room.height() / size.height())

    def drawObject(
        self, painter: QPainter, box: QRectF | QRect, document: QTextDocument, place: int, style: QTextFormat
    ) -> None:
        self._renderers[style.intProperty(_NUMBER)].render(painter, box)


def write(report: "Report", buffer: QBuffer) -> None:
    writer = QPdfWriter(buffer)
    writer.setTitle(report.title)
    writer.setPageLayout(
        QPageLayout(QPageSize(QPageSize.PageSizeId.A4), QPageLayout.Orientation.Portrait, QMarginsF(42, 42, 42, 42))
    )
    document = QTextDocument()
    document.setUseDesignMetrics(True)
    document.setPageSize(QSizeF(PAGE_WIDTH, PAGE_WIDTH * writer.height() / writer.width()))
    figures = _Figures(document)
    document.setHtml(report.html(figures.placeholder))
    figures.take_their_places(document)
    _lay_out(document)
    _keep_headings_with_their_text(document)
    document.print_(writer)


def _lay_out(document: QTextDocument) -> None:
    """All of it, now. Qt lays text out lazily, and after a change it forgets whatever it had not yet reached."""
    document.markContentsDirty(0, document.characterCount())
    document.pageCount()


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))


def _keep_headings_with_their_text(document: QTextDocument) -> None:
    """And with all of a short table. Qt's rich text has no `break-after: avoid`, nor `break-inside`."""
    layout = document.documentLayout()
    height = document.pageSize().height()
    for block in _blocks(document):
        if block.blockFormat().headingLevel() and (following := block.next()).isValid():
            top = layout.blockBoundingRect(block).top()
            bottom = max(layout.blockBoundingRect(following).top() + 20, top + 90)
            table = QTextCursor(following).currentTable()
            if table and table.rows() <= _SHORT_TABLE:
                bottom = max(bottom, layout.blockBoundingRect(table.lastCursorPosition().block()).bottom())
            if top // height < bottom // height:
                style = block.blockFormat()
                style.setPageBreakPolicy(style.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).setBlockFormat(style)
                _lay_out(document)
