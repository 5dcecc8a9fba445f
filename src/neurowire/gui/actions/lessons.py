"""Starting a lesson, and going on to the next."""

import functools

from neurowire.errors import NeurowireError
from neurowire.gui.actions import browsing
from neurowire.gui.actions.downloading import Fetching
from neurowire.gui.actions.files import FileActions
from neurowire.gui.dialogs.message_boxes import warn
from neurowire.gui.project_window import ProjectWindow
from neurowire.lessons import lesson_files
from neurowire.lessons.attempt import Attempt
from neurowire.project import examples


class LessonActions:
    def __init__(self, window: ProjectWindow, files: FileActions, fetching: Fetching) -> None:
        self._window = window
        self._files = files
        self._fetching = fetching

    def open(self) -> None:
        if path := browsing.browse(self._window, "Open a lesson", "Lessons (*.toml)"):
            try:
                self.start(lesson_files.read(path))
            except NeurowireError as error:
                warn(self._window, error)

    def start(self, lesson: lesson_files.Lesson) -> None:
        example = next((one for one in examples.examples() if one.name == lesson.start.example), None)
        file = None
        if example and example.download:
            file = self._fetching.example_data(example)
            if not file:
                return
        if self._files.load(functools.partial(lesson.project, file)):
            work = self._window.work
            work.tabs.setCurrentIndex(0)
            work.document.selection.select([])
            work.document.look(node=None)
            self.show(Attempt(lesson))
            work.bench.reveal("lesson")

    def show(self, attempt: Attempt) -> None:
        shipped = lesson_files.shipped()
        following = shipped[shipped.index(attempt.lesson) + 1 :] if attempt.lesson in shipped else []
        panel = self._window.work.show_lesson(attempt, bool(following))
        panel.next_requested.connect(lambda: self.start(following[0]))
