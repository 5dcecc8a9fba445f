"""Questions and messages. Their words are always shown as typed."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QMessageBox, QWidget

from neurowire.gui.widgets.controls import literal

Button = QMessageBox.StandardButton
Icon = QMessageBox.Icon
_ANY = Button.Yes, Button.YesToAll, Button.No, Button.NoToAll


def ask(
    parent: QWidget,
    words: str,
    buttons: Mapping[Button, str],
    tick: QCheckBox | None = None,
    icon: Icon = Icon.Question,
) -> int:
    """The first button is the default."""
    box = QMessageBox(icon, "Neurowire", words, parent=QApplication.activeModalWidget() or parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    for button, name in buttons.items():
        box.addButton(button).setText(literal(name))
    box.setDefaultButton(next(iter(buttons)))
    if tick:
        box.setCheckBox(tick)
    answer = box.exec()
    box.deleteLater()
    return answer


def choose(parent: QWidget, words: str, options: Sequence[str]) -> str | None:
    buttons = dict(zip(_ANY, options, strict=False))
    return buttons.get(Button(ask(parent, words, buttons | {Button.Cancel: "Cancel"})))


def warn(parent: QWidget, words: object, icon: Icon = Icon.Warning) -> None:
    ask(parent, str(words), {Button.Ok: "OK"}, icon=icon)
