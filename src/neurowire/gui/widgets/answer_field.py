"""The field in which the user gives the right answer to one target."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from neurowire.arrays import Array
from neurowire.data.targets import Classes, Numbers
from neurowire.gui.widgets.form import Menu
from neurowire.gui.widgets.number_box import NumberBox


class AnswerField(ABC):
    widget: QWidget
    is_corrected = False  # whether the user has typed over what was suggested

    @abstractmethod
    def answer(self) -> Any: ...

    @abstractmethod
    def suggest(self, said: Array, known: Any = None) -> None:
        """Shows the `known` right answer, or else the network's own as a start, unless the user has given one."""

    def _note_the_correction(self) -> None:
        self.is_corrected = True


class ClassField(AnswerField):
    widget: Menu

    def __init__(self, target: Classes) -> None:
        self._classes = target.classes
        self.widget = Menu()
        self.widget.addItems(target.class_names)
        self.widget.activated.connect(self._note_the_correction)

    def answer(self) -> Any:
        return self._classes[self.widget.currentIndex()]

    def suggest(self, said: Array, known: Any = None) -> None:
        if not self.is_corrected:
            self.widget.setCurrentIndex(self._classes.index(known) if known in self._classes else int(said.argmax()))


class NumberField(AnswerField):
    widget: NumberBox

    def __init__(self, target: Numbers) -> None:
        self.widget = NumberBox(step=0.5, digits=6)
        self.widget.valueChanged.connect(self._note_the_correction)

    def answer(self) -> float:
        return self.widget.value()

    def suggest(self, said: Array, known: Any = None) -> None:
        if not self.is_corrected:
            self.widget.show_value(float(f"{said[0]:.4g}" if known is None else np.asarray(known).item()))
