"""The class table, with the hardest questions and each student's answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTabWidget, QWidget

from neurowire.gui import theme
from neurowire.gui.dialogs.sizing import open_at
from neurowire.gui.plots.table import Cell, TextTable
from neurowire.gui.widgets.controls import boxed, button, column, label, row
from neurowire.lessons.teaching import class_table
from neurowire.lessons.teaching.class_table import ClassRow, ClassTable
from neurowire.lessons.teaching.hand_in import NOT_PROOF

# The rest of a row is shown under the table, once that row is chosen.
_ROW_KEYS = ("student", "lesson", "done", "helped", "skipped", "left", "right_first_time", "challenge", "note")
_STUDENTS = "Done, With help, Skipped and Left to do count steps. Click a student to see their answers."
_QUESTIONS = "The hardest comes first: the one that the smallest share of the students got right at their first try."


def _table(name: str, widest: int) -> TextTable:
    table = TextTable()
    table.widest = widest
    table.folds_cells = True
    table.setAccessibleName(name)
    return table


def _fill(table: TextTable, headings: Mapping[str, str], rows: Sequence[Mapping[str, Any]]) -> None:
    def cell(line: int, place: int) -> Cell:
        key = list(headings)[place]
        value = rows[line][key]
        return Cell(str(value), theme.NOTE if key == "note" else theme.MUTED if value == 0 else "")

    table.long_rows = range(min(len(rows), 100))
    table.show_cells(list(headings.values()), len(rows), cell)
    table.refit()


def _without(headings: Mapping[str, str], *keys: str) -> dict[str, str]:
    return {key: heading for key, heading in headings.items() if key not in keys}


def _out_of(row: Mapping[str, Any], whole: str) -> dict[str, Any]:
    return {**row, "right_first_time": f"{row['right_first_time']} of {row[whole]}"}


class ClassDialog(QDialog):
    """It has no parent, so that it can wait behind the main window while the teacher looks at a student's network."""

    def __init__(
        self,
        window: QWidget,
        table: ClassTable,
        open_network: Callable[[ClassRow], object],
        export: Callable[[QDialog], object],
    ) -> None:
        super().__init__()
        self.setStyleSheet(window.styleSheet())
        window.destroyed.connect(self.close)
        self.setWindowTitle(f"Hand-ins in {table.place.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self._table = table
        self.students = _table("Students", 220)
        self.answers = _table("The student's answers", 520)
        self.questions = _table("Hardest questions", 520)
        self.left_out = _table("Files that were left out", 520)
        self.about = label(_STUDENTS, "muted", wrap=True)
        self.summary = label(table.summary, "heading", wrap=True)
        self.open_network = button("Open their network", lambda: open_network(self._chosen))
        self.export = button("Save as a spreadsheet…", lambda: export(self), "primary")

        self.tabs = QTabWidget()
        chosen = row((self.about, 1), self.open_network)
        self.tabs.addTab(boxed(column((self.students, 3), chosen, (self.answers, 2))), "Students")
        self.tabs.addTab(boxed(column(label(_QUESTIONS, "muted", wrap=True), self.questions)), "Hardest questions")
        self.tabs.addTab(self.left_out, f"Left out ({len(table.left_out):,})")
        self.tabs.setTabVisible(1, bool(table.questions))
        self.tabs.setTabVisible(2, bool(table.left_out))
        foot = row((label(NOT_PROOF, "muted", wrap=True), 1), button("Close", self.reject), self.export)
        self.setLayout(column(self.summary, (self.tabs, 1), foot, margins=(16, 12, 16, 12)))

        self._fill_the_tables()
        self.students.selectionModel().currentRowChanged.connect(self._show_the_student)
        self.answers.hide()
        self.open_network.setEnabled(False)
        open_at(self, 1100, 660)
        self.export.setFocus()

    def _fill_the_tables(self) -> None:
        table = self._table
        headings = {key: class_table.ROW_HEADINGS[key] for key in _ROW_KEYS}
        students = [
            _out_of(one.values, "questions") | {"note": "Click to read" if one.note else ""} for one in table.rows
        ]
        _fill(self.students, headings, students)
        questions = [_out_of(asdict(one), "students") for one in table.questions]
        _fill(self.questions, _without(class_table.QUESTION_HEADINGS, "students"), questions)
        _fill(self.left_out, class_table.LEFT_OUT_HEADINGS, [asdict(file) for file in table.left_out])

    @property
    def _chosen(self) -> ClassRow:
        return self._table.rows[self.students.currentIndex().row()]

    def _show_the_student(self) -> None:
        chosen = self._chosen
        values = chosen.values
        lacking = "" if chosen.found.has_network else "It holds no network."
        self.about.setText(f"Saved {values['saved']}, as {values['file']}. {chosen.note} {lacking}".strip())
        self.open_network.setEnabled(chosen.found.has_network)
        self.answers.show()
        _fill(self.answers, _without(class_table.ANSWER_HEADINGS, "student", "lesson"), chosen.answers)
