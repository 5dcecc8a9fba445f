"""Predictions for new rows, to look over and save."""

import functools
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from neurowire.gui import theme
from neurowire.gui.dialogs.sizing import open_at
from neurowire.gui.plots.table import Cell, TextTable
from neurowire.gui.widgets.controls import button, column, label, row, rule
from neurowire.project.outputs.sheets import Sheet
from neurowire.wording import counted, number_text

LONG_NOTES = 20  # that are measured, since the one with the most letters need not be the widest


class SheetDialog(QDialog):
    def __init__(
        self, parent: QWidget, title: str, sheet: Sheet, warning: str, save: Callable[[QDialog], object]
    ) -> None:
        super().__init__(parent, modal=True)
        self.setWindowTitle("Predictions")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._sheet = sheet
        lengths = np.fromiter(map(len, sheet.columns["note"] if sheet.noted else ()), int)
        self._noted = np.flatnonzero(lengths)
        self._with_long_notes = self._noted[np.argsort(lengths[self._noted])[-LONG_NOTES:]]
        self.table = TextTable()
        self.table.widest = 420
        self.table.setAccessibleName("Predictions")
        noted = f" {sheet.noted:,} {'has' if sheet.noted == 1 else 'have'} a note." if sheet.noted else ""
        self.summary = label(" ".join([f"{counted(sheet.count, 'row')}.{noted}", *sheet.remarks]), "muted", wrap=True)
        self.only_noted = QCheckBox("Show only rows with a note")
        caution = label(warning, "note", wrap=True)
        self.only_noted.toggled.connect(self._show)
        self.save = button("Save as a spreadsheet…", lambda: save(self), "primary")
        foot = row(self.only_noted, None, button("Close", self.reject), self.save)
        self.setLayout(
            column(
                label(f"Predictions for {title}", "title"),
                self.summary,
                caution,
                rule(),
                (self.table, 1),
                rule(),
                foot,
                margins=(16, 12, 16, 12),
            )
        )
        caution.setVisible(bool(warning))
        self.only_noted.setVisible(bool(noted))
        open_at(self, 1200, 720)
        self.save.setFocus()
        self._show()

    def _show(self) -> None:
        """The answers come first here, where in the file they follow the row's own columns."""
        sheet = self._sheet
        names = list(self._sheet.columns)
        first = len(names) - sheet.own

        def rank(place: int) -> int:
            if place < first:
                return 4 if place else 0
            if names[place].startswith("probability_"):
                return 3
            return 2 if names[place] == "note" else 1

        order = sorted(range(len(names)), key=rank)
        rows = self._noted if self.only_noted.isChecked() else np.arange(sheet.count)
        self.table.long_rows = np.searchsorted(rows, self._with_long_notes).tolist()
        values = functools.lru_cache(200)(lambda line: sheet.block(int(rows[line]), int(rows[line]) + 1))

        def cell(line: int, place: int) -> Cell:
            name = names[order[place]]
            (value,) = values(line)[order[place]]
            if order[place] < first:
                return Cell(str(value), theme.MUTED)
            if name == "note":
                return Cell(value, theme.NOTE)
            is_a_chance = name.startswith("probability_")
            if not isinstance(value, float):
                return Cell(str(value), bold=not is_a_chance)
            return Cell(f"{value:.1%}") if is_a_chance else Cell(number_text(value, digits=5), bold=True)

        self.table.show_cells([names[c] for c in order], len(rows), cell)
