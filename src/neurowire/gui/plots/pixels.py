"""One picture as its table of numbers."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from neurowire.arrays import Array
from neurowire.charts import colours
from neurowire.gui import drawing, theme

Role = Qt.ItemDataRole


class _Numbers(QAbstractTableModel):
    def __init__(self, numbers: Array) -> None:
        super().__init__()
        self.numbers = numbers
        self._shades = drawing.as_rgba(numbers[None])[0, ..., 0]

    def rowCount(self, parent: Any = None) -> int:
        return int(self.numbers.shape[0])

    def columnCount(self, parent: Any = None) -> int:
        return int(self.numbers.shape[1])

    def data(self, index: Any, role: int = Role.DisplayRole) -> Any:
        place = index.row(), index.column()
        if role == Role.DisplayRole:
            return f"{self.numbers[place]:.4g}"
        if role == Role.BackgroundRole:
            return QColor(*[int(self._shades[place])] * 3)
        if role == Role.ForegroundRole:
            shade = self._shades[place]
            return QColor(colours.PAPER if shade < 128 else colours.MUTED if shade == 255 else colours.INK)
        return drawing.CENTRE if role == Role.TextAlignmentRole else None


class PixelTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self._numbers: _Numbers | None = None
        self.setFont(theme.font(theme.px(9)))
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setTabKeyNavigation(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
            header.setMinimumSectionSize(1)

    def show_numbers(self, numbers: Array) -> None:
        """`numbers` is (height, width)."""
        numbers_before = self._numbers
        self._numbers = _Numbers(numbers)
        self.setModel(self._numbers)
        del numbers_before  # only now that the view has let go of it
        self._size_cells()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._size_cells()

    def _size_cells(self) -> None:
        if self._numbers:
            numbers = self._numbers.numbers
            room = self.maximumViewportSize()
            narrowest = theme.px(21 if numbers.dtype.itemsize == 1 else 48)
            width = (room.width() - theme.px(10)) // numbers.shape[1]
            height = room.height() // numbers.shape[0]
            self.horizontalHeader().setDefaultSectionSize(max(narrowest, min(theme.px(64), width)))
            self.verticalHeader().setDefaultSectionSize(max(theme.px(10), min(theme.px(28), height)))
            self.scrollTo(
                self._numbers.index(len(numbers) // 2, numbers.shape[1] // 2), QTableView.ScrollHint.PositionAtCenter
            )
