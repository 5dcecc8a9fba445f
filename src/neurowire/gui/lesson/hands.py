"""Working the window's controls as a student would, for Show me."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

from neurowire.data.kinds import TextRows
from neurowire.errors import DataError
from neurowire.explain.inside.spelling import Spelling
from neurowire.gui.document import Document
from neurowire.gui.lesson import finding
from neurowire.gui.workspace import Workspace
from neurowire.gui.writing.tab import WritingTab

SETTABLE = QAbstractSlider, QDoubleSpinBox, QComboBox, QLineEdit, QPlainTextEdit, QTextEdit, QAbstractButton


def set_control(control: QWidget, value: Any) -> None:
    """A slider's value is the number of its notch."""
    if isinstance(control, QAbstractSlider):
        control.setValue(round(value))
    elif isinstance(control, QDoubleSpinBox):
        control.setValue(value)
    elif isinstance(control, QComboBox):
        place = control.findText(str(value), Qt.MatchFlag.MatchStartsWith)
        if place < 0:
            raise DataError(f'"{control.accessibleName()}" does not offer "{value}".')
        control.setCurrentIndex(place)
        control.activated.emit(place)
        control.textActivated.emit(control.currentText())
    elif isinstance(control, QLineEdit):
        control.selectAll()
        control.insert(str(value))
        control.editingFinished.emit()
    elif isinstance(control, QPlainTextEdit | QTextEdit):
        control.setPlainText(str(value))
    elif isinstance(control, QAbstractButton) and control.isChecked() != bool(value):
        control.click()


def open_view(work: Workspace, title: str) -> Any:
    """Even one that the step does not show."""
    results = work.open_tab("Results")
    results.offer(title)
    results.open_view(title)
    return results.view(title)


def give_input(document: Document, column: str, value: float | str) -> None:
    """As in the Try it tab."""
    preparation = document.preparation
    focus = document.focus
    if not document.data or column not in preparation.column_names:
        raise DataError(f'The data has no column called "{column}".')
    place = preparation.column_names.index(column)
    example = (document.data.x[focus.row] if focus.case is None else focus.case).astype(float)
    if isinstance(preparation, TextRows) and preparation.column_kind(place) == "text":
        example = preparation.with_texts(example, place, [str(value)])[0]
    elif isinstance(value, str):
        categories = list(preparation.categories(place))
        if value not in categories:
            raise DataError(f'"{column}" is never "{value}".')
        example[..., place] = categories.index(value)
    else:
        example[..., place] = value
    document.look(case=example)
    document.deeds["slide"] += 1


def give_text(work: Workspace, text: str) -> None:
    """The start for a language model to go on from, or the sentence that a network is shown."""
    document = work.document
    writer = finding.made_tab(work, "Try it")
    if isinstance(writer, WritingTab):
        writer.page.setPlainText(text)
    elif spelling := Spelling.of(document.preparation):
        snapshot = document.snapshot
        document.look(case=spelling.example_for(text, snapshot.example if snapshot else None)[0])
    else:
        columns = range(len(document.preparation.column_names))
        place = next((one for one in columns if document.preparation.column_kind(one) == "text"), None)
        if place is None:
            raise DataError("This network takes no text.")
        give_input(document, document.preparation.column_names[place], text)
