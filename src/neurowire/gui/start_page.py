"""The first screen: examples, a blank canvas, lessons and recent files."""

import functools
import itertools
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from neurowire.gui import theme
from neurowire.gui.widgets.controls import Slot, boxed, button, column, label, row, scrolling, tip
from neurowire.lessons import lesson_files
from neurowire.project.examples import examples


class StartPage(QWidget):
    example_chosen = Signal(str)
    lesson_chosen = Signal(object)
    file_chosen = Signal(object)  # a Path, or None to browse for one

    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        first = lesson_files.shipped()[0]
        self.cards = {
            "lesson": _card(
                "New to this?",
                "Take the first lesson. It starts from one nerve cell.",
                lambda: self.lesson_chosen.emit(first),
            ),
            "data": _card(
                "Your own table", "Drop a spreadsheet here, paste cells, or click.", actions["import"].trigger
            ),
            "pictures": _card("Your own pictures", "Drop a folder here, or click.", actions["import folder"].trigger),
            "blank": _card("Blank canvas", "Wire your own network, and choose its data.", actions["new"].trigger),
        }
        ways = row(*((card, 1) for card in self.cards.values()))
        for card in self.cards.values():
            card.setObjectName("own")
        topics = []
        for topic, some in itertools.groupby(examples(), lambda example: example.topic):
            links = {
                one.name: button(one.title, functools.partial(self.example_chosen.emit, one.name), "example")
                for one in some
            }
            self.cards |= links
            topics.append((column(label(topic, "muted"), *links.values(), None, spacing=4), 1))
        for example in examples():
            self.cards[example.name].setToolTip(tip(example.summary))
        self.lessons = [
            button(f"{number}.  {lesson.title}", functools.partial(self.lesson_chosen.emit, lesson), "link")
            for number, lesson in enumerate(lesson_files.shipped(), 1)
        ]
        logo = QLabel()
        self.recent = Slot()
        logo.setPixmap(theme.app_icon().pixmap(44))
        opening = button("Open a project…", lambda: self.file_chosen.emit(None), "small")
        recent = row(label("Recent", "title"), 6, opening, None)
        left = column(ways, 10, label("Examples", "title"), row(*topics), 10, recent, self.recent, None)
        right = boxed(column(label("Lessons", "title"), 4, *self.lessons, None, spacing=3))
        words = label("Wire a neural network, train it, and see everything inside as it learns.")
        page = column(
            None, row(logo, 4, label("Neurowire", "hero"), 16, words, None), 12, row((left, 1), right, spacing=28), None
        )
        (centre := boxed(page)).setMaximumWidth(1240)
        (whole := boxed(row(None, (centre, 100), None, margins=(16, 8, 16, 8)))).setObjectName("start")
        self.setLayout(column(scrolling(whole)))

    def show_recent(self, paths: list[Path]) -> None:
        links: list[QWidget] = []
        for path in paths:
            words = self.fontMetrics().elidedText(f"{path.name}    {path.parent}", Qt.TextElideMode.ElideRight, 640)
            links.append(button(words, functools.partial(self.file_chosen.emit, path), "link"))
            links[-1].setToolTip(tip(str(path)))
        none = label("Projects that you save or open will be listed here.", "muted", wrap=True)
        self.recent.hold(boxed(column(*links or [none], spacing=0)))


def _card(title: str, summary: str, clicked: Callable[[], object]) -> QPushButton:
    card = button("", clicked, "card")
    card.setAccessibleName(title)
    card.setMinimumSize(130, 84)
    card.setLayout(
        column(label(title, "heading"), label(summary, "muted", wrap=True), None, spacing=2, margins=(12, 9, 8, 4))
    )
    return card
