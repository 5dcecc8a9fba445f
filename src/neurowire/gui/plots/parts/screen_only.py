"""What belongs on the screen, and is left out of a saved plot."""

from typing import TypeVar

from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QWidget

Widget = TypeVar("Widget", bound=QWidget)
_CONTROLS = QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox
_MARKED = "is_screen_only"


class Hint(str):
    """A caption that says what to do with a plot, and not what it shows."""


def screen_only(widget: Widget) -> Widget:
    """Controls need not be marked."""
    widget.setProperty(_MARKED, True)
    return widget


def is_screen_only(widget: QWidget) -> bool:
    return isinstance(widget, _CONTROLS) or bool(widget.property(_MARKED))
