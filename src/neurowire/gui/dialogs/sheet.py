"""Predictions for new rows, to look over and save."""

import functools
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from neurowire.data.choices import plain
from neurowire.gui import theme
from neurowire.gui.dialogs.findings import FindingsDialog
from neurowire.gui.dialogs.sizing import open_at
from neurowire.gui.plots.table import Cell, TextTable
from neurowire.gui.widgets.controls import boxed, button, column, label, row, rule
from neurowire.project.outputs.sheets import Sheet
from neurowire.wording import counted, even_text, listed

LONG_NOTES = 20  # that are measured, since the one with the most letters need not be the widest
_MOST_LEADS = 2
_CHANCES = "probability_", "risk_"  # how the names of their columns start
_FEW_CHANCES = 3  # more would push the notes out of sight


def _briefly(sheet: Sheet) -> str:
    """Several drifted columns are only named, to leave room for the rows."""
    check = sheet.check
    if not check:
        return ""
    names = [one["column"] for one in check.result["drift"]]
    drift = check.drift if len(names) < 2 else [f"They are {listed(names)}."]
    judged = " ".join([*check.leads[:_MOST_LEADS], check.note(sheet.remarks)]).strip()
    return "\n".join(filter(None, [judged, " ".join([check.drift_lead, *drift])]))


class SheetDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        sheet: Sheet,
        warning: str,
        save: Callable[[Sheet, QDialog], object],
        update: Callable[[], object] | None = None,
    ) -> None:
        """`update` is offered if the rows have outcomes that the project does not."""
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
        is_a_chance = sheet.risk_column.startswith(_CHANCES)
        self.by_risk = QCheckBox("Highest risk first" if is_a_chance else "Highest first")
        self.by_risk.toggled.connect(self._show)
        self.save = button("Save as a spreadsheet…", lambda: save(self._in_order(), self), "primary")
        findings = sheet.check.sentences(sheet.remarks) if sheet.check else []
        self.findings = label(_briefly(sheet), "note" if sheet.check and sheet.check.drift else "", wrap=True)
        self.details = button("Details…", lambda: self._show_details(findings), "small")
        self.update_button = button("Update with these rows…", lambda: self._leave_for(update), "small")
        check = boxed(row((self.findings, 1), column(self.details, self.update_button, None, spacing=4)))
        foot = row(self.by_risk, self.only_noted, None, button("Close", self.reject), self.save)
        self.setLayout(
            column(
                label(f"Predictions for {title}", "title"),
                self.summary,
                caution,
                check,
                rule(),
                (self.table, 1),
                rule(),
                foot,
                margins=(16, 12, 16, 12),
            )
        )
        caution.setVisible(bool(warning))
        check.setVisible(bool(findings))
        self.update_button.setVisible(bool(update and sheet.check and sheet.check.has_new_outcomes))
        self.by_risk.setVisible(bool(sheet.risk_column) and sheet.count > 1)
        self.only_noted.setVisible(bool(noted))
        open_at(self, 1200, 720)
        self.save.setFocus()
        self._show()

    def _in_order(self) -> Sheet:
        return self._sheet.by_risk() if self.by_risk.isChecked() else self._sheet

    def _leave_for(self, action: Callable[[], object] | None) -> None:
        self.accept()
        if action:
            action()

    def _show_details(self, findings: list[str]) -> None:
        assert self._sheet.check
        dialog = FindingsDialog(self, "Details", findings[0], findings[1:], self._sheet.check.listings)
        close = button("Close", dialog.accept, "primary")
        dialog.offer(close, default=close)
        dialog.show()

    def _show(self) -> None:
        """The answers come first here, where in the file they follow the row's own columns."""
        sheet = self._sheet
        names = list(self._sheet.columns)
        first = len(names) - sheet.own
        outcomes = set(map(plain, sheet.check.result.get("targets", ()))) if sheet.check else set()
        has_many_chances = sum(name.startswith("probability_") for name in names[first:]) > _FEW_CHANCES

        def rank(place: int) -> int:
            if place < first:
                return 0 if not place or plain(names[place]) in outcomes else 4
            if names[place].startswith("probability_") and has_many_chances:
                return 3
            return 2 if names[place] == "note" else 1

        order = sorted(range(len(names)), key=rank)
        rows = sheet.risk_order() if self.by_risk.isChecked() else np.arange(sheet.count)
        if self.only_noted.isChecked():
            rows = rows[np.isin(rows, self._noted)]
        self.table.long_rows = np.flatnonzero(np.isin(rows, self._with_long_notes)).tolist()
        values = functools.lru_cache(200)(lambda line: sheet.block(int(rows[line]), int(rows[line]) + 1))
        size_of = functools.cache(sheet.telling_size)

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
            text = f"{value:.1%}" if name.startswith(_CHANCES) else even_text(value, size_of(name))
            return Cell(text, bold=not is_a_chance)

        self.table.show_cells([names[c] for c in order], len(rows), cell)
