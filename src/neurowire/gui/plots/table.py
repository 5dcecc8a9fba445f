"""A plain table of text, with a bar in a cell where one helps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QTableView

from neurowire.gui import drawing, theme
from neurowire.gui.widgets.controls import tip

Role = Qt.ItemDataRole


@dataclass(frozen=True)
class Cell:
    text: str = ""
    colour: str = ""  # by default, ink
    bold: bool = False
    bar: float | None = None  # from −1 to 1
    fill: float = 0  # from 0 to 1
    spread: tuple[float, ...] = ()  # a histogram's counts


class _Cells(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.headers: Sequence[str] = ()
        self.count = 0
        self.named = False
        self.to_the_left = False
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
        return drawing.LEFT if self.to_the_left or (self.named and not column) else drawing.RIGHT

    def data(self, index: Any, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return self._align(index.column())
        cell = self.cell(index.row(), index.column())
        if role == Role.BackgroundRole and cell.fill:
            return QColor(*theme.ramp(theme.PAPER, theme.ACCENT_SOFT)[int(254 * cell.fill)].tolist())
        if role == Role.ForegroundRole:
            return QColor(cell.colour or theme.INK)
        if role == Role.FontRole:
            return theme.font(12, cell.bold)
        if role == Role.ToolTipRole:
            return tip(cell.text) if len(cell.text) > 20 else None
        return cell.text if role == Role.DisplayRole else None


class _Bars(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        super().paint(painter, option, index)
        cell = index.model().cell(index.row(), index.column())
        if any(cell.spread):
            box = QRectF(option.rect).adjusted(4, 4, -12, -4)
            width = min(14, box.width() / len(cell.spread))
            for place, count in enumerate(cell.spread):
                height = max(1, box.height() * count / max(cell.spread)) * (count > 0)
                painter.fillRect(
                    QRectF(box.left() + place * width, box.bottom() - height, width - 1, height), QColor(theme.INPUT)
                )
        if (share := cell.bar) is not None:
            box = QRectF(option.rect).adjusted(8, 0, -4, 0)
            bar = QRectF(box.center().x(), box.top() + 5, share * box.width() / 2, box.height() - 10)
            painter.fillRect(bar.normalized(), QColor(theme.FOR if share > 0 else theme.AGAINST))
            painter.fillRect(QRectF(box.center().x(), box.top(), 1, box.height()), QColor(theme.WIRE))


class TextTable(QTableView):
    entered_by_key = Signal(QModelIndex)
    widest = 0  # pixels. If it is set, columns fit their top cells up to this, and read from the left
    long_rows: Sequence[int] = ()  # further down, whose cells the columns must fit too

    def __init__(self) -> None:
        super().__init__()
        self.cells = _Cells()
        self._fitted: list[int] | None = None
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
        cells.headers = headers
        cells.count = count
        cells.cell = cell
        cells.named = named
        cells.to_the_left = bool(self.widest)
        self._fitted = None
        cells.endResetModel()
        self._share_width()

    def show_rows(self, headers: Sequence[str], rows: Sequence[Sequence[Cell]], named: bool = False) -> None:
        self.show_cells(headers, len(rows), lambda row, column: rows[row][column], named)

    def texts(self) -> list[list[str]]:
        cells = self.cells
        return [[cells.cell(row, column).text for column in range(len(cells.headers))] for row in range(cells.count)]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return) and self.currentIndex().isValid():
            self.entered_by_key.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        header = self.horizontalHeader()
        named = self.cells.named
        if self.widest:
            self._fitted = self._fitted or [self._fit(column) for column in range(header.count())]
            spare = max(0, self.maximumViewportSize().width() - 11 - sum(self._fitted))
            for column, width in enumerate(self._fitted):
                is_last = column == header.count() - 1
                header.resizeSection(column, width + spare if is_last else width)
            return
        needs = [
            max(header.sectionSizeHint(c), 120 if named and not c else 58 if named else 38)
            for c in range(header.count())
        ]
        spare = max(0, self.maximumViewportSize().width() - 11 - sum(needs)) // max(1, len(needs))
        for column, width in enumerate(needs):
            header.resizeSection(column, width + spare)

    def _fit(self, column: int) -> int:
        cells = self.cells
        metrics = QFontMetrics(theme.font(12, True))
        top = range(min(cells.count, 20 if column < 60 else 1))
        measured = [cells.cell(row, column) for row in (*top, *self.long_rows)]
        widths = (120 if cell.spread else metrics.horizontalAdvance(cell.text[:200]) + 16 for cell in measured)
        return min(self.widest, max(self.horizontalHeader().sectionSizeHint(column) + 6, *widths, 44))

    def refit(self) -> None:
        self._fitted = None
        self._share_width()
