"""Starting, resuming and leaving a lesson, and going on to the next."""

import functools
from pathlib import Path

from PySide6.QtCore import QSettings

from neurowire.gui.actions import browsing
from neurowire.gui.actions.downloading import Fetching
from neurowire.gui.actions.files import FileActions
from neurowire.gui.dialogs.message_boxes import Icon, warn
from neurowire.gui.lesson.course_list import ON_THE_HOUR, is_on_the_hour
from neurowire.gui.lesson.guide import Guide, Offer
from neurowire.gui.project_window import ProjectWindow
from neurowire.gui.teaching.actions import TeachingActions
from neurowire.gui.workspace import Workspace
from neurowire.lessons import course, lesson_files, progress
from neurowire.lessons.attempt import Attempt, Cue
from neurowire.lessons.format import Start
from neurowire.lessons.lesson import Lesson
from neurowire.project import examples
from neurowire.project.project import Project


class LessonActions:
    def __init__(
        self, window: ProjectWindow, files: FileActions, fetching: Fetching, teaching: TeachingActions
    ) -> None:
        self._window = window
        self._files = files
        self._fetching = fetching
        self._teaching = teaching
        self.guide: Guide | None = None  # of the lesson that is open
        window.workspace_made.connect(self._carry_on_in)
        window.replacing.connect(self._end_unless)

    def open(self, path: Path | None = None) -> None:
        path = path or browsing.browse(self._window, "Open a lesson", lesson_files.FILTER)
        lesson = self._window.attempt("Opening…", functools.partial(self._read, path)) if path else None
        if path and lesson:
            browsing.remember(path)
            self.start(lesson)

    def _read(self, path: Path) -> Lesson:
        lesson = lesson_files.read(path)
        lesson.require_commands_among(self._window.commands)
        return lesson

    def change_student(self) -> None:
        if self.guide:
            warn(self._window, "Leave this lesson first. Its progress is kept.", Icon.Information)
        elif self._teaching.choose_student() and not self._window.workspace:
            self._window.emptied.emit()  # so that the start page shows their progress

    def resume_the_course(self) -> None:
        if not self._teaching.settle_the_student():
            return
        entry = progress.next_entry(is_on_the_hour()) or course.entries(is_on_the_hour())[0]
        self.start(entry.lesson)

    def start_the_hour(self) -> None:
        QSettings().setValue(ON_THE_HOUR, True)
        self.resume_the_course()

    def start(self, lesson: Lesson) -> None:
        """Where the student left it, if they have begun it."""
        if not self._teaching.settle_the_student():
            return
        known = {example.name: example for example in examples.examples()}
        needed = (known[start.example] for start in lesson.starts if start.example in known)
        example = next((one for one in needed if one.download), None)
        file = self._fetching.example_data(example) if example else None
        if example and not file:
            return
        if self.guide and self.guide.attempt.lesson == lesson:
            self.guide.keep_the_place()
        resumed = self._fetching.attempt("Opening…", lambda: _with_its_data(progress.resume(lesson, file)))
        if not resumed or not self._files.may_leave():
            return
        attempt, project, cue = resumed
        self._end()
        name = f"Lesson {course.entry(lesson.name).number}" if lesson.is_shipped else "Lesson"
        opening = functools.partial(self._open_project, lesson, file)
        self.guide = Guide(self._window, attempt, name, opening, *self._offers(lesson))
        self.guide.left.connect(self.leave)
        self._window.show_project(project, practice=True)
        self.guide.begin(cue)

    def save_hand_in(self) -> None:
        if self.guide:
            self._teaching.save_hand_in(self.guide.attempt)
        else:
            warn(self._window, "A hand-in is made from a lesson. Open the lesson first.", Icon.Information)

    def leave(self) -> None:
        """For the start page. A project of the user's own stays open."""
        if not self.guide:
            return
        if self._window.work.document.is_for_practice:
            self._window.show_project(None)
        else:
            self.guide.stage.remove()
            self._end()

    def _take_again(self) -> None:
        assert self.guide
        self.guide.start_afresh()

    def _offers(self, lesson: Lesson) -> tuple[list[Offer], Offer]:
        """The closing page's buttons, and its main one."""
        offers: list[Offer] = [("Save a hand-in…", self.save_hand_in), ("Take this lesson again", self._take_again)]
        to_the_course = "Back to the course", self._files.close
        following = course.following(lesson.name, is_on_the_hour()) if lesson.is_shipped else None
        if not following:
            return offers, to_the_course
        return [*offers, to_the_course], ("Next lesson", lambda: self.start(following.lesson))

    def _open_project(self, lesson: Lesson, file: Path | None, start: Start | Project) -> bool:
        def started() -> Project:
            project = start if isinstance(start, Project) else lesson.project(file, start)
            _ = project.data
            return project

        project = self._fetching.attempt("Opening…", started)
        if not project or not self._files.may_leave():
            return False
        self._window.show_project(project, practice=True)
        return True

    def _carry_on_in(self, work: Workspace) -> None:
        if self.guide:
            self.guide.take(work)

    def _end_unless(self, carries_on: bool) -> None:
        """A lesson goes on beside data that the student brings, and ends when they open something else."""
        if not carries_on:
            self._end()

    def _end(self) -> None:
        if self.guide:
            self.guide.end()
        self.guide = None


def _with_its_data(resumed: tuple[Attempt, Project, Cue]) -> tuple[Attempt, Project, Cue]:
    """Reading that may take a while."""
    _ = resumed[1].data
    return resumed
