"""The course on the start page: its parts, the lessons of one of them, and how far the student has come."""

import functools

from PySide6.QtCore import QSettings, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QPushButton, QWidget

from neurowire.gui import theme
from neurowire.gui.lesson.headings import heading_of
from neurowire.gui.widgets.controls import Caption, button, column, label, row, tip
from neurowire.lessons import course, progress
from neurowire.lessons.course import CourseEntry, CoursePart
from neurowire.lessons.teaching import students

ON_THE_HOUR = "course/hour"  # the setting that says whether the student follows the one-hour path
_STAR = "★"
_MARKS = {"new": "", "begun": "◐", "finished": "✓"}
_STANDINGS = {"new": "Not begun.", "begun": "You have begun it.", "finished": "You have finished it."}


def is_on_the_hour() -> bool:
    return bool(QSettings().value(ON_THE_HOUR, False, bool))


def _line(made: QPushButton, *parts: QWidget | tuple[QWidget, int]) -> None:
    made.setLayout(row(*parts, spacing=4, margins=(4, 0, 4, 0)))
    made.setFixedHeight(theme.px(23))
    for child in made.findChildren(QWidget):
        child.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)


class CourseList(QWidget):
    lesson_chosen = Signal(object)
    path_changed = Signal()
    other_student_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.lessons: dict[str, QPushButton] = {}
        self.parts: dict[str, QPushButton] = {}
        self._marks = {entry.name: label(role="done") for entry in course.entries()}
        self._tallies = {part.title: label(role="muted") for part in course.parts()}
        self._arrows = {part.title: label(role="muted") for part in course.parts()}
        self._open = ""  # the title of the part whose lessons are listed
        self.hour = QCheckBox(f"{_STAR} One hour, for health and care staff")
        self.hour.setFont(theme.font(theme.px(12)))
        self.hour.setToolTip(tip("Take only the starred lessons. They make sense without the others."))
        self.hour.toggled.connect(self._choose_the_path)
        lines: list[QWidget] = []
        for part in course.parts():
            lines += [self._part_line(part), *map(self._lesson_line, part.entries)]
        self.change_student = button("Change student…", self.other_student_wanted.emit, "link")
        self.change_student.setStyleSheet("padding: 0 6px")
        heading = row(label("The course", "title"), None, self.change_student)
        self.setLayout(column(heading, 2, self.hour, 4, *lines, spacing=0))

    def _part_line(self, part: CoursePart) -> QPushButton:
        made = self.parts[part.title] = button("", functools.partial(self._open_or_close, part.title), "line")
        arrow = self._arrows[part.title]
        arrow.setFixedWidth(theme.px(14))
        _line(made, arrow, (Caption(part.title, "heading"), 1), self._tallies[part.title])
        return made

    def _lesson_line(self, entry: CourseEntry) -> QPushButton:
        made = self.lessons[entry.name] = button("", lambda: self.lesson_chosen.emit(entry.lesson), "line")
        mark = self._marks[entry.name]
        mark.setFixedWidth(theme.px(14))
        title = Caption(f"{entry.number}.  {heading_of(entry).title}")
        title.setFont(theme.font(theme.px(12)))
        _line(made, mark, (title, 1), label(_STAR if entry.is_in_the_hour else "", "muted"))
        return made

    def show_progress(self) -> None:
        """It opens the part that the next lesson is in."""
        with QSignalBlocker(self.hour):
            self.hour.setChecked(is_on_the_hour())
        is_begun = any(progress.standing(entry) != "new" for entry in course.entries())
        self.change_student.setVisible(is_begun or students.are_known())
        following = progress.next_entry(is_on_the_hour())
        self._open = next((part.title for part in course.parts() if following in part.entries), "")
        self._show_lines()

    def _choose_the_path(self, is_the_hour: bool) -> None:
        QSettings().setValue(ON_THE_HOUR, is_the_hour)
        self.show_progress()
        self.path_changed.emit()

    def _open_or_close(self, title: str) -> None:
        self._open = "" if title == self._open else title
        self._show_lines()

    def _show_lines(self) -> None:
        """The one-hour path is short enough to be listed whole."""
        on_the_path = course.entries(is_on_the_hour())
        for part in course.parts():
            standings = {entry.name: progress.standing(entry) for entry in part.entries if entry in on_the_path}
            is_open = part.title == self._open
            tally = f"{list(standings.values()).count('finished')} of {len(standings)}"
            self.parts[part.title].setVisible(bool(standings) and not is_on_the_hour())
            self.parts[part.title].setAccessibleName(f"{part.title}: {tally} lessons finished")
            self._tallies[part.title].setText(tally)
            self._arrows[part.title].setText("▾" if is_open else "▸")
            for entry in part.entries:
                self.lessons[entry.name].setVisible(entry.name in standings and (is_open or is_on_the_hour()))
                self._show_standing(entry, standings.get(entry.name, "new"))

    def _show_standing(self, entry: CourseEntry, standing: str) -> None:
        lesson = heading_of(entry)
        line = self.lessons[entry.name]
        self._marks[entry.name].setText(_MARKS[standing])
        length = f"It takes about {lesson.minutes} minutes." if lesson.minutes else ""
        line.setAccessibleName(f"Lesson {entry.number}: {lesson.title}")
        line.setAccessibleDescription(_STANDINGS[standing])
        line.setToolTip(tip(" ".join(filter(None, [lesson.summary or lesson.title, length, _STANDINGS[standing]]))))
