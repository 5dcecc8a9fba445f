"""A plain table of text, with a bar in a cell where one helps."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QTableView

from neurowire.gui import drawing, theme
from neurowire.gui.widgets.controls import tip
from neurowire.wording import in_two_lines

Role = Qt.ItemDataRole
_ROW = 19  # pixels
_LINE = 14  # that each further line of text adds
_SPREAD = 120  # pixels for a histogram, at any size of text
_MOST_MAGNIFIED = 3
_MOST_FOLDED = 8  # columns: a table with more is read by scrolling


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
        self.magnification = 1.0
        self.folded_headers: set[int] = set()  # the columns that are written on two lines
        self.folded_cells: dict[int, int] = {}  # and how many times the cells of each are folded
        self.cell: Callable[[int, int], Cell] = lambda row, column: Cell()

    def rowCount(self, parent: Any = None) -> int:
        return self.count

    def columnCount(self, parent: Any = None) -> int:
        return len(self.headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return _folded(self.headers[section]) if section in self.folded_headers else self.headers[section]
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
            return theme.font(theme.px(12 * self.magnification), cell.bold)
        if role == Role.ToolTipRole:
            return tip(cell.text) if len(cell.text) > 20 else None
        if role == Role.DisplayRole:
            return _folded(cell.text, self.folded_cells.get(index.column(), 0))
        return None


def _folded(text: str, times: int = 1) -> str:
    """Each time, its longest line is broken in two."""
    lines = [text]
    for _ in range(times):
        place = lines.index(max(lines, key=len))
        lines[place : place + 1] = in_two_lines(lines[place])
    return "\n".join(lines)


def _width(text: str, size: int, bold: bool = False) -> int:
    """Of its longest line, with a cell's margins."""
    metrics = QFontMetrics(theme.font(theme.px(size), bold))
    return max(map(metrics.horizontalAdvance, text[:200].split("\n"))) + theme.px(14)


class _Bars(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        super().paint(painter, option, index)
        cell = index.model().cell(index.row(), index.column())
        if any(cell.spread):
            box = QRectF(option.rect).adjusted(4, 4, -12, -4)
            width = min(theme.px(14), box.width() / len(cell.spread))
            for place, count in enumerate(cell.spread):
                height = max(1, box.height() * count / max(cell.spread)) * (count > 0)
                painter.fillRect(
                    QRectF(box.left() + place * width, box.bottom() - height, width - 1, height), QColor(theme.INPUT)
                )
        if (share := cell.bar) is not None:
            box = QRectF(option.rect).adjusted(8, 0, -4, 0)
            bar = QRectF(box.center().x(), box.top() + 5, share * box.width() / 2, box.height() - 10)
            painter.fillRect(bar.normalized(), QColor(cell.colour or (theme.FOR if share > 0 else theme.AGAINST)))
            painter.fillRect(QRectF(box.center().x(), box.top(), 1, box.height()), QColor(theme.WIRE))


class TextTable(QTableView):
    entered_by_key = Signal(QModelIndex)
    widest = 0  # unscaled pixels. If it is set, columns fit their top cells up to this, and read from the left
    widest_name = 200  # unscaled pixels, for the first column of a named table
    name_slack = 0  # unscaled pixels, for names a little longer than those that were measured
    folds_cells = False  # whether they may take several lines, so that the last column stays in sight
    grows = False  # whether its text grows to fill its room, for a table of a few short cells
    long_rows: Sequence[int] = ()  # further down, whose cells the columns must fit too

    def __init__(self) -> None:
        super().__init__()
        self.cells = _Cells()
        self._fitted: dict[tuple[int, int], int] = {}  # the width of a column's cells, when folded so many times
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
        self.verticalHeader().setMinimumSectionSize(theme.px(_ROW))
        self.verticalHeader().setDefaultSectionSize(theme.px(_ROW))
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)

    def show_cells(
        self, headers: Sequence[str], count: int, cell: Callable[[int, int], Cell], named: bool = False
    ) -> None:
        """Cells are asked for only as they come into sight. A `named` table's first column is wide and to the left."""
        cells = self.cells
        if (list(headers), count) == (list(cells.headers), cells.count):
            cells.cell = cell
            if named:  # whose names may be others
                self._widen_for_names()
            self.viewport().update()
            return
        cells.beginResetModel()
        cells.headers = headers
        cells.count = count
        cells.cell = cell
        cells.named = named
        cells.to_the_left = bool(self.widest)
        self._fitted = {}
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
        room = self.maximumViewportSize().width() - theme.px(11)
        needs = self._fold_to_fit(room)
        if self.grows:
            self._magnify(room / max(1, sum(needs)))
            needs = [int(need * self.cells.magnification) for need in needs]
        spare = max(0, room - sum(needs))
        for column, width in enumerate(needs):
            if self.widest:
                header.resizeSection(column, width + spare if column == len(needs) - 1 else width)
            else:
                header.resizeSection(column, width + spare // len(needs))

    def _magnify(self, most: float) -> None:
        by_height = self.height() / theme.px(_ROW * (self.cells.count + 2))
        times = max(1, int(4 * min(most, by_height, _MOST_MAGNIFIED)) / 4)
        if times != self.cells.magnification:
            self.cells.magnification = times
            self.verticalHeader().setDefaultSectionSize(theme.px(_ROW * times))
            self.horizontalHeader().setStyleSheet(f"QHeaderView::section {{ font-size: {theme.px(11 * times)}px }}")

    def _fold_to_fit(self, room: int) -> list[int]:
        """Writes headers on two lines, and then cells, until the columns fit. Gives the width that each needs."""
        cells = self.cells
        columns = range(len(cells.headers))
        before = cells.folded_headers, cells.folded_cells
        cells.folded_headers = set()
        cells.folded_cells = {}
        needs = [self._need(column) for column in columns]
        if sum(needs) > room and len(columns) <= _MOST_FOLDED:
            cells.folded_headers = set(columns)
            needs = [self._need(column) for column in columns]
            widest_first = sorted(columns, key=lambda column: -needs[column])
            for times, column in itertools.product((1, 2), widest_first if self.folds_cells else ()):
                if sum(needs) > room:
                    cells.folded_cells[column] = times
                    needs[column] = self._need(column)
        if before != (cells.folded_headers, cells.folded_cells):
            more_lines = max(cells.folded_cells.values(), default=0)
            self.verticalHeader().setDefaultSectionSize(theme.px(_ROW + _LINE * more_lines))
            cells.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, max(0, len(columns) - 1))
            self.updateGeometries()
        return needs

    def _need(self, column: int) -> int:
        cells = self.cells
        header = _width(cells.headerData(column, Qt.Orientation.Horizontal), 11)
        holds_names = cells.named and not column
        if not (self.widest or holds_names):
            return max(header, theme.px(58 if cells.named else 38))
        key = column, cells.folded_cells.get(column, 0)
        if key not in self._fitted:
            self._fitted[key] = self._fit(*key)
        if holds_names:
            fitted = self._fitted[key] + theme.px(self.name_slack)
            return min(theme.px(max(self.widest, self.widest_name)), max(header, fitted))
        return min(theme.px(self.widest), max(header, self._fitted[key]))

    def _fit(self, column: int, folds: int) -> int:
        cells = self.cells
        top = range(min(cells.count, 20 if column < 60 else 1))
        further = () if column else range(0, cells.count, cells.count // 20 + 1)  # a sorted table's names differ there
        widths = [theme.px(36)]
        for cell in (cells.cell(row, column) for row in (*top, *further, *self.long_rows)):
            text = _folded(cell.text, folds)
            is_bold = cell.bold or not self.folds_cells  # which leaves some room for longer cells further down
            widths.append(_SPREAD if cell.spread else _width(text, 12, is_bold))
        return max(widths)

    def _widen_for_names(self) -> None:
        """Never narrower, or the columns would tremble while it trains."""
        if (width := self._fit(0, 0)) > self._fitted.get((0, 0), 0):
            self._fitted[0, 0] = width
            self._share_width()

    def refit(self) -> None:
        self._fitted = {}
        self._share_width()
