"""The first screen: examples, a blank canvas and recent files."""

import functools
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QWidget

from neurowire.gui import theme
from neurowire.gui.widgets import boxed, button, column, label, row, tip
from neurowire.project.examples import examples

_COLUMNS = 3


class StartPage(QWidget):
    example_chosen = Signal(str)
    blank_chosen = Signal()
    file_chosen = Signal(object)  # a Path, or None to browse for one

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("start")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.cards = {
            example.name: _card(
                example.title, example.summary, functools.partial(self.example_chosen.emit, example.name)
            )
            for example in examples()
        }
        summary = "Drag blocks and wire your own network, with the MNIST digits to train it on."
        self.cards["blank"] = _card("Blank canvas", summary, self.blank_chosen.emit)
        grid = QGridLayout()
        grid.setSpacing(14)
        for place, card in enumerate(self.cards.values()):
            grid.addWidget(card, *divmod(place, _COLUMNS))
        logo = QLabel()
        logo.setPixmap(theme.app_icon().pixmap(44))
        self.recent = QWidget()
        self._column = column(
            None,
            row(logo, 4, label("Neurowire", "hero"), None),
            label("Wire a neural network, train it, and see everything inside as it learns."),
            22,
            label("Start with", "title"),
            grid,
            22,
            row(
                label("Recent projects", "title"), None, button("Open a project…", lambda: self.file_chosen.emit(None))
            ),
            self.recent,
            None,
        )
        self.setLayout(row(None, self._column, None))

    def show_recent(self, paths: list[Path]) -> None:
        links: list[QWidget] = []
        for path in paths:
            folder = self.fontMetrics().elidedText(str(path.parent), Qt.TextElideMode.ElideMiddle, 420)
            links.append(button(f"{path.name}    {folder}", functools.partial(self.file_chosen.emit, path), "link"))
            links[-1].setToolTip(tip(str(path)))
        recent = boxed(
            column(*links or [label("Projects that you save or open will be listed here.", "muted")], spacing=2)
        )
        self._column.replaceWidget(self.recent, recent)
        self.recent.hide()
        self.recent.deleteLater()
        self.recent = recent


def _card(title: str, summary: str, clicked: Callable[[], object]) -> QPushButton:
    card = button("", clicked, "card")
    card.setAccessibleName(title)
    card.setFixedSize(256, 112)
    card.setLayout(
        column(label(title, "title"), label(summary, "muted", wrap=True), None, spacing=5, margins=(16, 14, 14, 8))
    )
    return card
