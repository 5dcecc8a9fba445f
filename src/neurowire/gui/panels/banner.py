"""A message above the canvas, with a way to put things right where there is one."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from neurowire.gui.widgets import button, label, literal, row


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._remedy: Callable[[], object] = lambda: None
        self.message, self.remedy = label(wrap=True), button("", self._apply)
        self.setLayout(row((self.message, 1), self.remedy, button("Dismiss", self.hide, "link"), margins=(14, 6, 8, 6)))
        self.hide()

    def say(self, message: str, remedy: tuple[str, Callable[[], object]] | None = None) -> None:
        self.message.setText(message)
        self.remedy.setVisible(remedy is not None)
        if remedy:
            self.remedy.setText(literal(remedy[0]))
            self._remedy = remedy[1]
        self.show()

    def _apply(self) -> None:
        self.hide()
        self._remedy()
