"""A field for a number."""

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QValidator, QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit

_LARGEST = 1e15


def is_for_the_network(event: QEvent, field: QLineEdit) -> bool:
    """Whether it is an Undo or Redo that a field should leave to the window, having no typing of its own to undo."""
    keys = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
    overriding = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
    return overriding and any(map(event.matches, keys)) and not field.isModified()  # type: ignore[attr-defined]


class NumberBox(QDoubleSpinBox):
    """Reads 0.001, 0,001 and 1e-3 alike. Its arrows stay in range, but it passes on whatever is typed, to be judged."""

    def __init__(
        self, lowest: float | None = None, highest: float | None = None, step: float | None = None, digits: int = 10
    ) -> None:
        self._digits = digits
        self._whole = step == 1
        super().__init__()
        self._lowest = -_LARGEST if lowest is None else lowest
        self._highest = _LARGEST if highest is None else highest
        self.setDecimals(12)
        self.setRange(-_LARGEST, _LARGEST)
        self.setSingleStep(step) if step else self.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(36)
        self.editingFinished.connect(lambda: self.lineEdit().setModified(False))

    def show_value(self, value: float) -> None:
        """Without signalling. A value that follows training leaves any typing alone."""
        if value != self.value() and not (self.hasFocus() and self.lineEdit().isModified() and self._digits < 10):
            with QSignalBlocker(self):
                self.setValue(float(self.textFromValue(value)))

    def textFromValue(self, value: float) -> str:
        shown = round(value, self._digits + 1) if self._digits < 10 and abs(value) > 1e-3 else value  # to fit a grid
        return f"{shown + 0:.{self._digits}g}"

    def valueFromText(self, text: str) -> float:
        return float(text.replace(",", "" if self._whole else ".").replace("−", "-"))

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        try:
            good = abs(self.valueFromText(text)) <= _LARGEST
        except ValueError:
            good = False
        return QValidator.State.Acceptable if good else QValidator.State.Intermediate, text, position

    def fixup(self, text: str) -> str:
        return text

    def stepBy(self, steps: int) -> None:
        with QSignalBlocker(self):
            super().stepBy(steps)
            self.setValue(min(self._highest, max(self._lowest, self.value())))
        self.valueChanged.emit(self.value())

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Typing replaces the number, however the field was reached."""
        super().focusInEvent(event)
        QTimer.singleShot(0, self, self._select_unless_typed_in)

    def _select_unless_typed_in(self) -> None:
        if not self.lineEdit().isModified():
            self.selectAll()

    def wheelEvent(self, event: QWheelEvent) -> None:
        super().wheelEvent(event) if self.hasFocus() else event.ignore()

    def event(self, event: QEvent) -> bool:
        return (
            event.type() == QEvent.Type.ShortcutOverride and is_for_the_network(event, self.lineEdit())
        ) or super().event(event)
