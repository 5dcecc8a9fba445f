"""Asking a student for their name, and saying what a hand-in holds."""

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from neurowire.gui import theme
from neurowire.gui.widgets.controls import button, column, label, row
from neurowire.lessons.teaching.hand_in import LONGEST_NAME, on_one_line

_HOLDS = (
    "A hand-in is a file for your teacher. It holds your name, your answers, your tries, and the help that you used."
)
_WITH_NETWORK = "It also holds your network as it is now."
_WITHOUT_NETWORK = "Your network is left out, because it was made from your own data or is too large."
_STAYS = "Neurowire sends it nowhere, so give it to your teacher yourself."


class HandInDialog(QDialog):
    def __init__(self, parent: QWidget, name: str, has_network: bool) -> None:
        super().__init__(parent, modal=True)
        self.setWindowTitle("Save a hand-in")
        self.name = QLineEdit(name, maxLength=LONGEST_NAME)
        self.name.setAccessibleName("Your name")
        self.save = button("Save…", self.accept, "primary")
        self.save.setDefault(True)
        self.words = label(f"{_HOLDS} {_WITH_NETWORK if has_network else _WITHOUT_NETWORK} {_STAYS}", wrap=True)
        body = column(
            label("Save a hand-in", "title"),
            self.words,
            row(label("Your name"), (self.name, 1)),
            row(None, button("Cancel", self.reject), self.save),
            spacing=12,
            margins=(16, 12, 16, 12),
        )
        self.setLayout(body)
        self.resize(theme.px(460), body.heightForWidth(theme.px(460)))
        self.name.textChanged.connect(self._allow_saving)
        self._allow_saving()
        self.name.selectAll()

    def _allow_saving(self) -> None:
        self.save.setEnabled(bool(on_one_line(self.name.text())))
