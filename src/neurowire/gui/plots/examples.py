"""A list of examples with a label for each: a gallery of pictures, or the rows of a table."""

import itertools

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QFontMetrics

from neurowire.arrays import Array
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display, target_display
from neurowire.gui.plots.gallery import Gallery, Labeller
from neurowire.gui.plots.table import Cell, TextTable
from neurowire.wording import number_text

MOST_COLUMNS = 40


class RowList(TextTable):
    picked = Signal(int)  # a row of the data
    widest_name = 280  # a guess ends with the right answer, which must not be cut off
    name_slack = 16  # for the cross before a mistake

    def __init__(self, document: Document, title: str) -> None:
        super().__init__()
        self._document = document
        self._title = title
        self.widest = 420 if document.preparation.texts else 170 if document.source else 0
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
        places = list(itertools.islice(np.ndindex(preparation.given_shape), MOST_COLUMNS))
        names = data.names if data else None
        as_written = data.table_columns if data else {}
        in_words = data_display(preparation).example_words

        def header(place: tuple[int, ...]) -> str:
            *steps, column = place
            return preparation.axis_label(column) + "".join(f" {step + 1}" for step in steps)

        def cell(line: int, column: int) -> Cell:
            if not column:
                words, wrong = labeller(line)
                return Cell(words, theme.BAD if wrong else theme.INK, bold=True)
            row = rows[line]
            if in_words:
                return Cell(in_words(x[row], preparation))
            if names is not None:
                return Cell(names[row], theme.MUTED)
            name = preparation.column_names[places[column - 1][-1]]
            if name in as_written:
                return Cell(as_written[name].text(row))
            return Cell(number_text(x[row].flat[column - 1], digits=3))

        first = self._title if len(rows) else nothing
        others = [header(place) for place in places] if names is None else ["Which"]
        others = ["after this text"] if in_words else others
        self.show_cells([first, *others], len(rows), cell, named=True)

    def rewind(self) -> None:
        self.scrollToTop()

    def mark(self, current: int | None) -> None:
        with QSignalBlocker(self):
            found = np.flatnonzero(self.rows == current)
            if len(found):
                self.selectRow(int(found[0]))
            else:
                self.clearSelection()


def examples_view(document: Document, explanation: str, title: str = "Guess") -> Gallery | RowList:
    if not data_display(document.preparation).draws_examples:
        return RowList(document, title)
    target = document.preparation.targets[0]
    widest = QFontMetrics(theme.font(11)).horizontalAdvance(target_display(target).widest_guess(target))
    pictures = document.data.x if document.data else np.zeros(0)
    return Gallery(pictures, explanation, widest_label=min(widest + 4, 190))
