"""The control for each kind of field in a table's form. Each gives and shows the values at its field's places."""

import math

import numpy as np
from PySide6.QtCore import QSignalBlocker, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from neurowire.arrays import Array
from neurowire.errors import DataError
from neurowire.exchange.form.fields import MISSING, ChoiceField, TextField, TicksField, TypedField
from neurowire.gui import theme
from neurowire.gui.widgets.controls import column, literal, tip
from neurowire.gui.widgets.form import Menu

_PAUSE = 700  # milliseconds after the last key, at which a value is read without waiting for Enter


class TypedInput(QLineEdit):
    """What was typed stays as it is, until the field's values change in some other way."""

    given = Signal(list)
    was_read = Signal()

    def __init__(self, field: TypedField) -> None:
        super().__init__(placeholderText=MISSING)
        self._field = field
        self._shown: Array | None = None
        self.problem = ""
        self.remark = ""
        hint = f"{field.hint[0].upper()}{field.hint[1:]}. " if field.hint else ""
        self.setToolTip(tip(f"{hint}Leave it empty if it is not known."))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE)
        self._pause.timeout.connect(self._read)
        self.textEdited.connect(lambda: self._pause.start())
        self.editingFinished.connect(self._read)

    def _read(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        try:
            values, self.remark = self._field.read(self.text())
        except DataError as error:
            self.problem = str(error)
        else:
            self.problem = ""
            self._shown = np.array(values)
            self.given.emit(values)
        self.was_read.emit()

    def forget_typing(self) -> None:
        self._shown = None

    def show_given(self, values: Array) -> None:
        if self._shown is None or not np.array_equal(values, self._shown, equal_nan=True):
            self._shown = values
            self.problem = self.remark = ""
            self.setText("" if np.isnan(values[0]) else self._field.as_typed(values))
            self.setCursorPosition(0)  # of a number that is too long, the start matters
            self.was_read.emit()


class ChoiceInput(Menu):
    given = Signal(list)

    def __init__(self, field: ChoiceField) -> None:
        super().__init__()
        self.addItems([f"({MISSING})", *field.entries])
        self.activated.connect(lambda entry: self.given.emit([entry - 1 if entry else field.blank]))

    def show_given(self, values: Array) -> None:
        (place,) = values
        is_listed = math.isnan(place) or place in range(self.count() - 1)
        self.setPlaceholderText(f"{place:g}")  # a column of 0 and 1 may have another number in a held-out row
        self.setCurrentIndex(-1 if not is_listed else 0 if math.isnan(place) else round(place) + 1)


class TicksInput(QWidget):
    given = Signal(list)

    def __init__(self, field: TicksField) -> None:
        super().__init__()
        self.ticks = [QCheckBox(literal(entry)) for entry in field.entries]
        for tick, entry in zip(self.ticks, field.entries, strict=True):
            tick.setToolTip(tip(entry))
            tick.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            tick.clicked.connect(lambda: self.given.emit([float(one.isChecked()) for one in self.ticks]))
        self.setLayout(column(*self.ticks, spacing=2, margins=(0, 3, 0, 3)))

    def show_given(self, values: Array) -> None:
        for tick, value in zip(self.ticks, values, strict=True):
            tick.setChecked(bool(value > 0.5))


class TextInput(QPlainTextEdit):
    given = Signal(list)

    def __init__(self, field: TextField) -> None:
        super().__init__()
        self._field = field
        self.setTabChangesFocus(True)
        self.setPlaceholderText("Type a text of your own.")
        self.setFixedHeight(theme.px(84))
        self.textChanged.connect(lambda: self.given.emit(self._values))

    @property
    def _values(self) -> list[float]:
        return self._field.read(self.toPlainText()).values

    def show_given(self, values: Array) -> None:
        """What is being typed may end in a space, which an example does not keep."""
        if not np.array_equal(self._values, values, equal_nan=True):
            with QSignalBlocker(self):
                self.setPlainText(self._field.as_typed(values))
