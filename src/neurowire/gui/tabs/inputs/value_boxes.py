"""Boxes for one value of an example: a number, a date, a category or a text. Any of them may be missing."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QPlainTextEdit

from neurowire.gui import theme
from neurowire.gui.widgets.controls import show_tip, tip
from neurowire.gui.widgets.form import Menu
from neurowire.gui.widgets.number_box import NumberBox
from neurowire.wording import date_text

_MISSING = "missing"
_FIRST_DAY = datetime(1970, 1, 1)  # from which an example counts its dates


def _short(value: float) -> float:
    """To about six figures, counting the zeros after the point, so that it fits its box."""
    if abs(value) < 0.01:
        return float(f"{value:.3g}")
    before_the_point = len(f"{value:.0f}")
    return round(value, max(0, 6 - before_the_point))


class NumberInput(NumberBox):
    given = Signal(float)

    def __init__(self) -> None:
        super().__init__(digits=7)
        self.setSpecialValueText(_MISSING)
        self.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.valueChanged.connect(self.given)

    def show_given(self, value: float) -> None:
        self.show_value(self.minimum() if math.isnan(value) else _short(value))
        if not self.hasFocus():
            self.lineEdit().setCursorPosition(0)  # of a number that is too long, the start matters

    def stepBy(self, steps: int) -> None:
        if self.value() != self.minimum():
            super().stepBy(steps)


class DateInput(QLineEdit):
    given = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._shown = ""
        self.setToolTip(tip("Type the year, the month and the day, such as 2024-03-31. A time may follow."))
        self.editingFinished.connect(self._read)

    def show_given(self, days: float) -> None:
        self._shown = _MISSING if math.isnan(days) else date_text(days)
        if not self.isModified():
            self.setText(self._shown)
            self.setCursorPosition(0)

    def _read(self) -> None:
        """What is not a date gives way to the one that was there."""
        typed = self.text().strip()
        was_modified = self.isModified()
        self.setText(self._shown)
        try:
            moment = datetime.fromisoformat(typed).replace(tzinfo=None)
        except ValueError:
            if was_modified:
                show_tip(self)
            return
        if was_modified:
            self.given.emit((moment - _FIRST_DAY) / timedelta(days=1))


class CategoryInput(Menu):
    given = Signal(float)

    def __init__(self, values: Sequence[str]) -> None:
        super().__init__()
        self.addItems(values)
        self.activated.connect(self.given.emit)

    def show_given(self, place: float) -> None:
        self.setPlaceholderText(_MISSING if math.isnan(place) else "another")
        self.setCurrentIndex(round(place) if 0 <= place < self.count() else -1)


class TextInput(QPlainTextEdit):
    given = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setTabChangesFocus(True)
        self.setPlaceholderText("Type a text of your own.")
        self.setFixedHeight(theme.px(84))
        self.textChanged.connect(lambda: self.given.emit(self.toPlainText()))

    def show_given(self, text: str) -> None:
        with QSignalBlocker(self):
            self.setPlainText(text)
