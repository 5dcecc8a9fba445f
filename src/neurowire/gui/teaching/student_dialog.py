"""Asking which of the students who share an account is here."""

from PySide6.QtWidgets import QComboBox, QDialog, QWidget

from neurowire.gui import theme
from neurowire.gui.widgets.controls import button, column, label, row
from neurowire.lessons.teaching import students
from neurowire.lessons.teaching.hand_in import LONGEST_NAME, on_one_line

_WORDS = "Each person on this computer has their own progress. Choose your name, or type it if you are new here."


class StudentDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, modal=True)
        self.setWindowTitle("Who is learning?")
        self.names = QComboBox(editable=True)
        self.names.setAccessibleName("Your name")
        self.names.setCompleter(None)  # type: ignore[arg-type]  # which would turn Ann into Anna
        self.names.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.names.addItems(students.names())
        self.names.setCurrentIndex(self.names.findText(students.present()))
        self.go_on = button("Continue", self.accept, "primary")
        self.go_on.setDefault(True)
        body = column(
            label("Who is learning?", "title"),
            label(_WORDS, wrap=True),
            row(label("Your name"), (self.names, 1)),
            row(None, button("Cancel", self.reject), self.go_on),
            spacing=12,
            margins=(16, 12, 16, 12),
        )
        self.setLayout(body)
        self.resize(theme.px(420), body.heightForWidth(theme.px(420)))
        self.names.editTextChanged.connect(lambda: self.go_on.setEnabled(bool(self.name)))
        typed = self.names.lineEdit()
        assert typed
        typed.setMaxLength(LONGEST_NAME)
        typed.selectAll()

    @property
    def name(self) -> str:
        return on_one_line(self.names.currentText())
