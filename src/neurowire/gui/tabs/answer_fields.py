"""A field for the right answer to each target."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from neurowire.data.targets import Target
from neurowire.gui.kinds import target_display
from neurowire.gui.widgets.form import add_row, grid
from neurowire.wording import with_unit


class AnswerFields(QWidget):
    def __init__(self, targets: Sequence[Target]) -> None:
        super().__init__()
        self.fields = {target.name: target_display(target).answer_field(target) for target in targets}
        rows = grid()
        for target in targets:
            add_row(rows, with_unit(target.name, target.unit), self.fields[target.name].widget, "The right answer.")
        self.setLayout(rows)

    def answers(self) -> dict[str, Any]:
        return {name: field.answer() for name, field in self.fields.items()}
