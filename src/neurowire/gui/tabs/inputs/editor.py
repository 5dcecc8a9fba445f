from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from neurowire.arrays import Array


class ExampleEditor(QWidget):
    """Shows one example, and offers a changed copy of it whenever the user alters a value."""

    edited = Signal(object)

    def show_example(self, example: Array) -> None:
        raise NotImplementedError
