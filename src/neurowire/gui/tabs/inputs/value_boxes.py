"""A box and a slider for one of an example's numbers."""

import math

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QAbstractSpinBox, QSlider

from neurowire.exchange.form.fields import MISSING
from neurowire.gui.widgets.number_box import NumberBox

NOTCHES = 200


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
        self.setSpecialValueText(MISSING)
        self.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.valueChanged.connect(self.given)

    def show_given(self, value: float) -> None:
        self.show_value(self.minimum() if math.isnan(value) else _short(value))
        if not self.hasFocus():
            self.lineEdit().setCursorPosition(0)  # of a number that is too long, the start matters

    def stepBy(self, steps: int) -> None:
        if self.value() != self.minimum():
            super().stepBy(steps)


class ValueSlider(QSlider):
    """The values that it gives are rounded, so that they can be read."""

    given = Signal(float)

    def __init__(self, low: float, high: float, is_whole: bool) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        if is_whole and high - low <= 5 * NOTCHES:
            self._notches = np.arange(math.floor(low), high + 1, dtype=float)
        else:
            decimals = -math.floor(math.log10((high - low) / NOTCHES))
            self._notches = np.linspace(low, high, NOTCHES + 1).round(decimals)
        self.setMaximum(len(self._notches) - 1)
        self.setPageStep(max(1, len(self._notches) // 10))
        self.valueChanged.connect(lambda notch: self.given.emit(float(self._notches[notch])))

    def show_given(self, value: float) -> None:
        if not (self.isSliderDown() or math.isnan(value)):
            distances = np.abs(self._notches - value)
            if distances[self.value()] > distances.min():
                with QSignalBlocker(self):
                    self.setValue(int(distances.argmin()))
