"""Every lesson that ships, taken through the window at the largest text that a small screen has room for."""

import pytest
from pictures import write_x_rays
from PySide6.QtWidgets import QMessageBox
from student import Student

from neurowire.gui import theme
from neurowire.gui.lesson import performer
from neurowire.gui.lesson.performer import Performer
from neurowire.lessons import course, progress
from neurowire.project import examples

NAMES = [entry.name for entry in course.entries()]


@pytest.fixture
def largest_text(themed, qapp):
    theme.apply(qapp, size=1.5)
    yield
    theme.apply(qapp)


@pytest.fixture
def student(largest_text, user, monkeypatch):
    monkeypatch.setattr(performer, "PAUSE", 0)
    return Student(user)


def start(student, name, folder):
    """Data that is a download is chosen from a file instead."""
    lesson = course.lesson(name)
    if any(start.example and examples.example(start.example).download for start in lesson.starts):
        student.user.answer(QMessageBox.StandardButton.YesToAll, write_x_rays(folder / "x-rays.npz"))
    student.start(lesson)
    return lesson


@pytest.mark.parametrize("name", NAMES)
def test_a_lesson_can_be_completed_with_nothing_clipped_scrolled_or_missing(student, name, tmp_path):
    start(student, name, tmp_path)
    student.complete()
    assert student.faults == []
    assert all(record.is_done for record in student.attempt.records)
    assert "You did every step" in student.page.tally.toPlainText()
    assert student.user.window.size().toTuple() == (1366, 745)


def test_pressing_on_alone_leaves_every_task_and_question_of_every_lesson_marked_as_skipped(
    user, monkeypatch, tmp_path
):
    # Neither bears on the marks, and both take time.
    monkeypatch.setattr(Performer, "make", lambda *_: iter(()))
    monkeypatch.setattr(progress, "keep_project", lambda *_: False)
    student = Student(user)
    for name in NAMES:
        lesson = start(student, name, tmp_path)
        for _ in lesson.steps:
            user.click(student.column.forward)
            student.wait(lambda: not student.guide.is_busy and user.work.isVisible())
        expected = ["done" if step.kind == "read" else "skipped" for step in lesson.steps]
        assert "skipped" in expected, name
        assert list(student.column.strip.marks) == expected, name
        assert "You skipped step" in student.page.tally.toPlainText(), name
