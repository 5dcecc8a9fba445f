"""The questions that a file may raise before it is scored."""

from PySide6.QtWidgets import QDialog, QWidget

from neurowire.data.findings import SCALE, Finding, Fix, for_column
from neurowire.gui import theme
from neurowire.gui.dialogs.message_boxes import choose
from neurowire.gui.widgets.controls import button, column, label, row
from neurowire.gui.widgets.number_box import NumberBox


def answer_to(parent: QWidget, question: Finding) -> Fix | None:
    """None if the user cancels."""
    if question.code != SCALE:
        answer = choose(parent, question.message, list(question.fixes))
        return question.fixes[answer] if answer else None
    dialog = ScaleDialog(parent, question)
    dialog.exec()
    dialog.deleteLater()
    return dialog.fix


class ScaleDialog(QDialog):
    """A column seems to be in another unit. There is no default answer."""

    def __init__(self, parent: QWidget, question: Finding) -> None:
        super().__init__(parent, modal=True)
        self.setWindowTitle("Another unit?")
        self.fix: Fix | None = None
        name = question.column or ""
        self.factor = NumberBox(lowest=0)
        self.factor.setAccessibleName("Factor")
        self.factor.setKeyboardTracking(True)
        self.factor.setMinimumWidth(theme.px(110))
        self.factor.show_value(1)
        self.multiply = button("Multiply", lambda: self._answer(for_column(name, factor=self.factor.value())))
        self.divide = button("Divide", lambda: self._answer(for_column(name, factor=1 / self.factor.value())))
        self.factor.valueChanged.connect(self._offer)
        self._offer(1)
        ((words, as_they_are),) = question.fixes.items()
        self.keep = button(words, lambda: self._answer(as_they_are))
        self.cancel = button("Cancel", self.reject)
        for other in (self.multiply, self.divide, self.keep, self.cancel):
            other.setAutoDefault(False)
        self.setLayout(
            column(
                label(question.message, wrap=True),
                row(label("Convert them by a factor of"), self.factor, self.multiply, self.divide, None),
                label(
                    "Multiply if they are too small, and divide if too large. Your file is not changed.",
                    "muted",
                ),
                row(self.keep, None, self.cancel),
                margins=(16, 14, 16, 14),
            )
        )
        self.factor.selectAll()
        self.factor.setFocus()

    def _offer(self, factor: float) -> None:
        for way in (self.multiply, self.divide):
            way.setEnabled(0 < factor != 1)

    def _answer(self, fix: Fix) -> None:
        self.fix = fix
        self.accept()
