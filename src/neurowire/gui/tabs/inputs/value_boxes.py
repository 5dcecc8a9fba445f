"""Boxes for one value of an example: a number, a date or a category. Any of them may be missing."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QDate, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QAbstractSpinBox, QDateEdit

from neurowire.gui.widgets.form import Menu
from neurowire.gui.widgets.number_box import NumberBox

_MISSING = "missing"
_FIRST_DAY = QDate(1970, 1, 1)  # from which an example counts its dates


class NumberInput(NumberBox):
    given = Signal(float)

    def __init__(self) -> None:
        super().__init__(digits=7)
        self.setSpecialValueText(_MISSING)
        self.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.valueChanged.connect(lambda value: self.given.emit(math.nan if value == self.minimum() else value))

    def show_given(self, value: float) -> None:
        self.show_value(self.minimum() if math.isnan(value) else value)
        if not self.hasFocus():
            self.lineEdit().setCursorPosition(0)  # of a number that is too long, the start matters

    def stepBy(self, steps: int) -> None:
        if self.value() != self.minimum():
            super().stepBy(steps)

    def valueFromText(self, text: str) -> float:
        return self.minimum() if text == _MISSING else super().valueFromText(text)


class DateInput(QDateEdit):
    given = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.setDisplayFormat("yyyy-MM-dd")
        self.setSpecialValueText(_MISSING)
        self.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.dateChanged.connect(lambda date: self.given.emit(_FIRST_DAY.daysTo(date)))

    def show_given(self, days: float) -> None:
        date = self.minimumDate() if math.isnan(days) else _FIRST_DAY.addDays(math.floor(days))
        if date != self.date():
            with QSignalBlocker(self):
                self.setDate(date)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a panel must not change a field that happens to pass under the mouse."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class CategoryInput(Menu):
    given = Signal(float)

    def __init__(self, values: Sequence[str]) -> None:
        super().__init__()
        self.addItems(values)
        self.activated.connect(self.given.emit)

    def show_given(self, place: float) -> None:
        self.setPlaceholderText(_MISSING if math.isnan(place) else "another")
        self.setCurrentIndex(round(place) if 0 <= place < self.count() else -1)
