"""A list of examples with a label for each: a gallery of pictures, or the rows of a table."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QFontMetrics

from neurowire.arrays import Array
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.plots.gallery import Gallery, Labeller
from neurowire.gui.plots.table import Cell, TextTable
from neurowire.wording import number_text

MOST_COLUMNS = 40


class RowList(TextTable):
    picked = Signal(int)  # a row of the data

    def __init__(self, document: Document, title: str) -> None:
        super().__init__()
        self._document = document
        self._title = title
        self.widest = 170 if document.source else 0
        self.setAccessibleName("Examples")
        self.rows: Array = np.zeros(0, int)
        self.selectionModel().currentRowChanged.connect(self._pick)

    def _pick(self) -> None:
        if self.hasFocus() and (place := self.currentIndex().row()) >= 0:
            self.picked.emit(int(self.rows[place]))

    def show_examples(self, rows: Array, labeller: Labeller, nothing: str = "") -> None:
        preparation = self._document.preparation
        data = self._document.data
        x = data.x if data else np.zeros(0)
        self.rows = rows
        places = list(zip(range(MOST_COLUMNS), np.ndindex(preparation.given_shape), strict=False))
        headers = [
            preparation.axis_label(place[-1]) + "".join(f" {step + 1}" for step in place[:-1]) for _, place in places
        ]

        names = data.names if data else None

        def cell(line: int, column: int) -> Cell:
            if names is not None and column:
                return Cell(names[rows[line]], theme.MUTED)
            if column:
                if data and data.table:
                    return Cell(data.table.columns[preparation.column_names[column - 1]].text(rows[line]))
                return Cell(number_text(x[rows[line]].flat[column - 1], digits=3))
            words, wrong = labeller(line)
            return Cell(words, theme.BAD if wrong else theme.INK, bold=True)

        self.show_cells(
            [self._title if len(rows) else nothing, *(headers if names is None else ["Which"])],
            len(rows),
            cell,
            named=True,
        )

    def rewind(self) -> None:
        self.scrollToTop()

    def mark(self, current: int | None) -> None:
        with QSignalBlocker(self):
            found = np.flatnonzero(self.rows == current)
            self.selectRow(int(found[0])) if len(found) else self.clearSelection()


def examples_view(document: Document, explanation: str, title: str = "Guess") -> Gallery | RowList:
    if len(document.preparation.shape) == 3:
        names = sorted(document.preparation.targets[0].class_names, key=len)[-2:]
        widest = QFontMetrics(theme.font(11)).horizontalAdvance(f"× {', is '.join(names)}" if names else "888, is 888")
        return Gallery(
            document.data.x if document.data else np.zeros(0), explanation, widest_label=min(widest + 4, 140)
        )
    return RowList(document, title)
