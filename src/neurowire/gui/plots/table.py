"""A plain table of text, with a bar in a cell where one helps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QTableView

from neurowire.gui import drawing, theme

Role = Qt.ItemDataRole


@dataclass(frozen=True)
class Cell:
    text: str = ""
    colour: str = theme.INK
    bold: bool = False
    bar: float | None = None  # from −1 to 1
    fill: float = 0  # from 0 to 1


class _Cells(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.headers: Sequence[str] = ()
        self.count, self.named = 0, False
        self.cell: Callable[[int, int], Cell] = lambda row, column: Cell()

    def rowCount(self, parent: Any = None) -> int:
        return self.count

    def columnCount(self, parent: Any = None) -> int:
        return len(self.headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return self.headers[section]
        return self._align(section) if role == Role.TextAlignmentRole else None

    def _align(self, column: int) -> Any:
        return drawing.LEFT if self.named and not column else drawing.RIGHT

    def data(self, index: Any, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return self._align(index.column())
        cell = self.cell(index.row(), index.column())
        if role == Role.BackgroundRole and cell.fill:
            return QColor(*theme.ramp(theme.PAPER, theme.ACCENT_SOFT)[int(254 * cell.fill)].tolist())
        if role == Role.ForegroundRole:
            return QColor(cell.colour)
        if role == Role.FontRole:
            return theme.font(12, cell.bold)
        return cell.text if role == Role.DisplayRole else cell.bar if role == Role.UserRole else None


class _Bars(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        super().paint(painter, option, index)
        if (share := index.data(Role.UserRole)) is not None:
            box = QRectF(option.rect).adjusted(8, 0, -4, 0)
            bar = QRectF(box.center().x(), box.top() + 5, share * box.width() / 2, box.height() - 10)
            painter.fillRect(bar.normalized(), QColor(theme.FOR if share > 0 else theme.AGAINST))
            painter.fillRect(QRectF(box.center().x(), box.top(), 1, box.height()), QColor(theme.WIRE))


class Table(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.cells = _Cells()
        self.setModel(self.cells)
        self.setItemDelegate(_Bars(self))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(19)
        self.verticalHeader().setDefaultSectionSize(19)

    def show_cells(
        self, headers: Sequence[str], count: int, cell: Callable[[int, int], Cell], named: bool = False
    ) -> None:
        """Cells are asked for only as they come into sight. A `named` table's first column is wide and to the left."""
        cells = self.cells
        if (list(headers), count) == (list(cells.headers), cells.count):
            cells.cell = cell
            self.viewport().update()
            return
        cells.beginResetModel()
        cells.headers, cells.count, cells.cell, cells.named = headers, count, cell, named
        cells.endResetModel()
        self._share_width()

    def show_rows(self, headers: Sequence[str], rows: Sequence[Sequence[Cell]], named: bool = False) -> None:
        self.show_cells(headers, len(rows), lambda row, column: rows[row][column], named)

    def texts(self) -> list[list[str]]:
        cells = self.cells
        return [[cells.cell(row, column).text for column in range(len(cells.headers))] for row in range(cells.count)]

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        header, named = self.horizontalHeader(), self.cells.named
        needs = [
            max(header.sectionSizeHint(c), 120 if named and not c else 58 if named else 38)
            for c in range(header.count())
        ]
        spare = max(0, self.maximumViewportSize().width() - 11 - sum(needs)) // max(1, len(needs))
        for column, width in enumerate(needs):
            header.resizeSection(column, width + spare)
