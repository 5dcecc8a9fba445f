"""A field for the right answer to each target."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from neurowire.data.targets import Target
from neurowire.gui.widgets.form import Menu, add_row, grid
from neurowire.gui.widgets.number_box import NumberBox
from neurowire.wording import with_unit


class AnswerFields(QWidget):
    def __init__(self, targets: Sequence[Target]) -> None:
        super().__init__()
        self._targets = targets
        rows = grid()
        self.fields: dict[str, Any] = {}
        for target in targets:
            field = self.fields[target.name] = NumberBox(step=0.5, digits=6) if target.scaling else Menu()
            if isinstance(field, Menu):
                field.addItems(target.class_names)
            add_row(rows, with_unit(target.name, target.unit), field, "The right answer.")
        self.setLayout(rows)

    def answers(self) -> dict[str, Any]:
        return {
            t.name: t.classes[self.fields[t.name].currentIndex()] if t.classes else self.fields[t.name].value()
            for t in self._targets
        }
