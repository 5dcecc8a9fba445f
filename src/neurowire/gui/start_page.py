"""The first screen: examples, a blank canvas, lessons and recent files."""

import functools
import itertools
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from neurowire.gui import theme
from neurowire.gui.lesson.course_list import CourseList, is_on_the_hour
from neurowire.gui.lesson.headings import heading_of
from neurowire.gui.widgets.controls import Slot, boxed, button, column, label, row, scrolling, tip
from neurowire.gui.widgets.tiles import Tile, Tiles
from neurowire.lessons import course, progress
from neurowire.project.examples import examples

_SIDE_WIDTH = 284  # of the lessons and recent files
_ROOMY = 880  # pixels of height, in which every example is shown at once
_FIRST_LESSON = "New to this?", "Take the first lesson. It starts from one nerve cell."


class ExampleTopic(QWidget):
    """On a small screen it shows one line of its examples, until the rest are asked for."""

    def __init__(self, title: str, tiles: list[Tile]) -> None:
        super().__init__()
        self._is_opened = False
        self._tiles = Tiles(tiles)
        self.more = button("", self._open, "link")
        self.more.setStyleSheet("padding: 0 6px")
        self.setLayout(column(row(label(title, "topic"), None, self.more), self._tiles, spacing=3))
        self.more.hide()
        self._tiles.left_out.connect(self._offer)

    def save_room(self, is_short: bool) -> None:
        self._tiles.keep_to_one_line(is_short and not self._is_opened)

    def _offer(self, count: int) -> None:
        self.more.setText(f"Show {count} more")
        self.more.setVisible(count > 0)

    def _open(self) -> None:
        self._is_opened = True
        self._tiles.keep_to_one_line(False)


class StartPage(QWidget):
    example_chosen = Signal(str)
    lesson_chosen = Signal(object)
    file_chosen = Signal(object)  # a Path, or None to browse for one

    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.cards: dict[str, Tile] = {}
        self._topics: list[ExampleTopic] = []
        self.course = CourseList()
        self.course.lesson_chosen.connect(self.lesson_chosen)
        self.course.path_changed.connect(self._show_the_next_lesson)
        self.course.other_student_wanted.connect(actions["student"].trigger)
        self.recent = Slot()
        logo = QLabel()
        logo.setPixmap(theme.app_icon().pixmap(theme.px(36)))
        words = label("Wire a neural network, train it, and see everything inside as it learns.", wrap=True)
        head = row(logo, 2, label("Neurowire", "hero"), 16, (words, 1))
        left = column(self._ways_to_start(actions), *self._examples(), None, spacing=4)
        opening = button("Open a project…", lambda: self.file_chosen.emit(None), "small")
        recent = row(label("Recent", "title"), None, opening)
        right = boxed(column(self.course, 14, recent, self.recent, None, spacing=2))
        right.setFixedWidth(theme.px(_SIDE_WIDTH))
        centre = boxed(column(None, head, row((left, 1), right, spacing=20), None, spacing=6))
        centre.setMaximumWidth(theme.px(1500))
        whole = boxed(row(None, (centre, 1000), None, spacing=0, margins=(16, 6, 16, 8)))
        whole.setObjectName("start")
        self.setLayout(column(scrolling(whole)))

    def _ways_to_start(self, actions: Mapping[str, QAction]) -> Tiles:
        ways = {
            "lesson": Tile(*_FIRST_LESSON, actions["resume"].trigger),
            "data": Tile(
                "Your own table", "Drop a spreadsheet here, paste cells, or click.", actions["import"].trigger
            ),
            "pictures": Tile("Your own pictures", "Drop a folder here, or click.", actions["import folder"].trigger),
            "blank": Tile("Blank canvas", "Wire your own network, and choose its data.", actions["new"].trigger),
        }
        for tile in ways.values():
            tile.setObjectName("own")
        self.cards |= ways
        return Tiles(list(ways.values()), is_balanced=True)

    def _examples(self) -> list[ExampleTopic]:
        for topic, some in itertools.groupby(examples(), lambda example: example.topic):
            tiles = {
                one.name: Tile(
                    one.title, one.summary, functools.partial(self.example_chosen.emit, one.name), one.picture_file
                )
                for one in some
            }
            self.cards |= tiles
            self._topics.append(ExampleTopic(topic, list(tiles.values())))
        return self._topics

    def resizeEvent(self, event: QResizeEvent) -> None:
        for topic in self._topics:
            topic.save_room(self.height() < theme.px(_ROOMY))

    def show_progress(self) -> None:
        self.course.show_progress()
        self._show_the_next_lesson()

    def _show_the_next_lesson(self) -> None:
        entries = course.entries(is_on_the_hour())
        following = progress.next_entry(is_on_the_hour())
        if all(progress.standing(entry) == "new" for entry in entries):
            words = _FIRST_LESSON
        elif following:
            words = "Resume the course", f"Lesson {following.number}: {heading_of(following).title}"
        else:
            words = "You have finished", "Click to look at the first lesson again."
        self.cards["lesson"].show_words(*words)

    def show_recent(self, paths: list[Path]) -> None:
        links: list[QWidget] = []
        for path in paths:
            words = f"{path.name}    {path.parent}"
            words = self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, theme.px(_SIDE_WIDTH - 10))
            links.append(button(words, functools.partial(self.file_chosen.emit, path), "link"))
            links[-1].setToolTip(tip(str(path)))
        none = label("Project and lesson files that you open will be listed here.", "muted", wrap=True)
        self.recent.hold(boxed(column(*links or [none], spacing=0)))
