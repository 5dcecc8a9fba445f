"""The first screen: examples, a blank canvas, lessons and recent files."""

import functools
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QWidget

from neurowire.gui import theme
from neurowire.gui.widgets import Slot, boxed, button, column, label, row, scrolling, tip
from neurowire.project import lessons
from neurowire.project.examples import examples

_COLUMNS = 5


class StartPage(QWidget):
    example_chosen = Signal(str)
    lesson_chosen = Signal(object)
    blank_chosen = Signal()
    data_chosen = Signal()
    file_chosen = Signal(object)  # a Path, or None to browse for one

    def __init__(self) -> None:
        super().__init__()
        self.cards = {
            "data": _card(
                "Your own data",
                "Drop a spreadsheet here, paste cells, or click.",
                self.data_chosen.emit,
            ),
            "blank": _card("Blank canvas", "Wire your own network, and train it on MNIST.", self.blank_chosen.emit),
        }
        for example in examples():
            chosen = functools.partial(self.example_chosen.emit, example.name)
            self.cards[example.name] = _card(example.title, example.summary, chosen)
        self.cards["data"].setObjectName("own")
        grid = QGridLayout()
        grid.setSpacing(8)
        for place, card in enumerate(self.cards.values()):
            grid.addWidget(card, *divmod(place, _COLUMNS))
        self.lessons = [
            button(f"{number}.  {lesson.title}", functools.partial(self.lesson_chosen.emit, lesson), "link")
            for number, lesson in enumerate(lessons.shipped(), 1)
        ]
        logo, self.recent = QLabel(), Slot()
        logo.setPixmap(theme.app_icon().pixmap(44))
        opening = button("Open a project…", lambda: self.file_chosen.emit(None), "small")
        left = column(label("Start with", "title"), grid, None)
        right = boxed(
            column(
                label("Lessons", "title"),
                label("New to this? Start at 1.", "muted"),
                *self.lessons,
                10,
                row(label("Recent", "title"), None, opening),
                self.recent,
                None,
                spacing=2,
            )
        )
        right.setFixedWidth(276)
        words = label("Wire a neural network, train it, and see everything inside as it learns.")
        page = column(
            None, row(logo, 4, label("Neurowire", "hero"), 16, words, None), 12, row((left, 1), right, spacing=20), None
        )
        (centre := boxed(page)).setMaximumWidth(1280)
        (whole := boxed(row(None, (centre, 100), None, margins=(16, 8, 16, 8)))).setObjectName("start")
        self.setLayout(column(scrolling(whole)))

    def show_recent(self, paths: list[Path]) -> None:
        links: list[QWidget] = []
        for path in paths:
            words = self.fontMetrics().elidedText(f"{path.name}    {path.parent}", Qt.TextElideMode.ElideRight, 270)
            links.append(button(words, functools.partial(self.file_chosen.emit, path), "link"))
            links[-1].setToolTip(tip(str(path)))
        none = label("Projects that you save or open will be listed here.", "muted", wrap=True)
        self.recent.hold(boxed(column(*links or [none], spacing=0)))


def _card(title: str, summary: str, clicked: Callable[[], object]) -> QPushButton:
    card = button("", clicked, "card")
    card.setAccessibleName(title)
    card.setMinimumSize(130, 90)
    card.setLayout(
        column(label(title, "heading"), label(summary, "muted", wrap=True), None, spacing=2, margins=(12, 9, 8, 4))
    )
    return card
