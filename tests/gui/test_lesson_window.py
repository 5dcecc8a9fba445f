"""What a lesson shows and points at, the ways between its steps, and what is kept when it is left."""

import pytest
from PySide6.QtCore import QPoint, QSettings
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox, QScrollArea, QToolTip
from student import Student

from neurowire.gui import appearance, theme
from neurowire.gui.lesson import performer
from neurowire.gui.plots.confusion import ConfusionPlot
from neurowire.gui.tabs.inputs.case_views import CaseViews
from neurowire.lessons import course, lesson_files, progress
from neurowire.lessons.attempt import Attempt
from neurowire.project import autosave
from neurowire.project.project import Project

Button = QMessageBox.StandardButton
LESSON = """
title = "<b>Mine</b>"
start = { example = "or" }

[[steps]]
text = "Each wire has a weight."
do = "Make it 2."
done."weight A -> A or B" = 2
after = "Now it is {{weight A -> A or B}}."
point = "weight A -> A or B"
show = { panels = ["canvas"], controls = [] }

[[steps]]
text = "Think."
ask = "What is twice the weight?"
setup = { "bias A or B" = -1, selected = "A or B" }
number = { value = 4, otherwise = "Double it.", wrong = [{ value = 1, why = "That is half." }] }
hints = ["It is even."]
show = { panels = ["canvas", "tabs", "inspector"], tabs = ["Training"], plots = ["Truth table"], fields = ["bias"] }

[[steps]]
text = "Look inside."
show = { page = "A or B" }
"""
BARE_LESSON = """
title = "Bare"
start.example = "readmissions"
[[steps]]
text = "The inputs alone."
show = { panels = ["tabs"], tabs = ["Try it"], plots = ["Inputs"] }
[[steps]]
text = "The matrix alone."
setup.view = "Confusions"
show = { tabs = ["Results"], views = ["Confusions"], plots = [], without = ["rows", "key"] }
[[steps]]
text = "And now its rows."
show.without = []
"""
OLD_LESSON = """
title = "Old"
start.example = "moons"
[[steps]]
do = "Change the learning rate"
why = "It sets the size of each step."
done."setting learning_rate" = 0.5
"""


@pytest.fixture
def lesson(tmp_path):
    (tmp_path / "mine.toml").write_text(LESSON)
    return lesson_files.read(tmp_path / "mine.toml")


@pytest.fixture
def student(user, lesson, monkeypatch):
    monkeypatch.setattr(performer, "PAUSE", 0)
    made = Student(user)
    made.start(lesson)
    return made


def weights(user):
    """Of the wire from A, and the bias."""
    found = user.project(lambda project: project.get_weights())
    return found["A or B.kernel.A"].item(), found["A or B.bias"].item()


def in_sight(user):
    work = user.work
    parts = {
        "canvas": work.canvas,
        "palette": work.blocks,
        "tabs": work.tabs,
        "tab bar": work.tabs.tabBar(),
        "inspector": work.inspector,
        "preview": work.inspector.previews,
        "train": work.top_bar.train,
        "lesson": work.lesson,
    }
    return {name for name, part in parts.items() if part.isVisible()}


def is_ringed(student, place):
    rings = student.guide.stage.rings
    rings.follow()
    return any(ring.contains(student.user.work.mapFrom(student.user.window, place)) for ring in rings.shown)


def test_a_step_shows_only_what_it_needs_and_the_whole_workbench_is_a_click_away(student, user):
    assert student.column.title.toPlainText() == "<b>Mine</b>"
    assert in_sight(user) == {"lesson", "canvas"}
    assert user.canvas.zoom > 1.4
    student.press(student.guide.stage.whole)
    assert in_sight(user) >= {"lesson", "canvas", "tabs", "tab bar", "train"}
    user.press("Alt+4")
    student.press(student.guide.stage.whole)
    assert in_sight(user) == {"lesson", "canvas"}
    assert not [key for key in QSettings().allKeys() if key.startswith("layout")]

    student.press(student.column.forward)
    assert in_sight(user) == {"lesson", "canvas", "tabs", "inspector"}
    tab = user.tab("Training")
    assert [plot.isVisible() for plot in (tab.curves, tab.weights, tab.predictions)] == [False, True, False]
    boxes = user.work.inspector.weights.content.boxes.values()
    assert [box.accessibleName() for box in boxes if box.isVisible()] == ["Bias"]
    student.press(student.column.forward)
    assert user.work.inside.view.isVisible()
    assert in_sight(user) == {"lesson"}


def test_the_ring_follows_what_it_points_at_and_goes_once_show_me_has_done_the_step(student, user):
    first = weights(user)
    before = user.pill("A", "A or B")
    assert is_ringed(student, before)
    user.press("Alt+Down", "Alt+Down")
    student.rest()
    assert not is_ringed(student, before)
    assert is_ringed(student, user.pill("A", "A or B"))
    student.press(student.column.show_me)
    assert student.page.after.toPlainText() == "Now it is 2."
    assert student.attempt.record.mark == "helped"
    assert not is_ringed(student, user.pill("A", "A or B"))
    user.press("Ctrl+Z")
    assert weights(user) == first


def test_skip_does_the_step_and_back_brings_each_step_back_as_it_was_left(student, user):
    first = weights(user)
    user.double_click(user.at(student.column.forward))
    student.rest()
    assert (student.attempt.place, weights(user)) == (1, (2, -1))
    student.press(student.column.back)
    assert (student.attempt.place, weights(user)) == (0, first)
    student.press(student.column.forward)
    assert weights(user) == (2, -1)
    assert user.selected() == {"A or B"}


@pytest.mark.parametrize("way", ["again", "forward"])
def test_a_wrecked_network_is_brought_back_by_starting_the_step_again_or_by_skipping(student, user, way):
    wires = user.wires()
    user.click(user.node("A or B"))
    user.press("Del")
    student.press(student.column.show_me)
    assert "not as this step needs it" in user.work.banner.message.text()
    student.press(getattr(student.column, way))
    assert user.wires() == wires
    assert student.attempt.place == (way == "forward")


def test_a_question_is_answered_and_a_glossary_word_explained_with_the_keyboard_or_mouse(student, user):
    student.column.leave.setFocus()
    user.press("Tab", "Tab")
    assert "Weight:" in QToolTip.text()
    user.press("Tab")
    user.wait(lambda: not QToolTip.isVisible())
    text = student.page.text
    text.setTextCursor(text.document().find("eight"))
    user.hover(user.at(text.viewport(), text.cursorRect().center() - QPoint(12, 0)))
    user.wait(lambda: QToolTip.isVisible() and "Weight:" in QToolTip.text())
    student.column.forward.setFocus()
    user.press("Return")
    student.rest()
    for typed, words in (("1", "That is half."), ("7", "Double it."), ("4", "That is right.")):
        user.type(typed)
        student.rest()
        assert words in student.page.feedback.toPlainText()
    assert QApplication.focusWidget() is student.column.forward
    assert [one.is_right for one in student.attempt.record.tries] == [False, False, True]


def test_a_lesson_is_resumed_and_never_asks_about_saving_or_leaves_anything_to_recover(student, user, lesson):
    student.press(student.column.forward)
    user.fill(list(user.work.inspector.weights.content.boxes.values())[-1], "-3")
    assert not user.window.isWindowModified()
    student.start(course.lesson("logic"))
    user.click(student.column.leave)
    assert user.window.start_page.isVisible()
    student.start(lesson)
    assert (student.attempt.place, weights(user)) == (1, (2, -3))
    assert student.column.strip.marks == ["skipped", None, None]
    user.window.shut_down()
    assert not list(autosave.leftovers())


def test_the_users_own_work_is_protected_before_a_lesson_and_during_one(user, lesson, tmp_path):
    student = Student(user)
    user.window.show_project(Project.from_example("moons"), unsaved=True)
    asked = user.answer(Button.Cancel)
    user.window.lessons.start(lesson)
    assert "Save the changes" in asked[0]
    assert student.guide is None
    user.answer(Button.Discard)
    student.start(lesson)

    (tmp_path / "ward.csv").write_text("age,fell\n" + "".join(f"{age},{age > 60}\n" for age in range(20, 100)))
    user.window.receive(tmp_path / "ward.csv")
    user.wait(QApplication.activeModalWidget)
    QApplication.activeModalWidget().build.click()
    user.wait(lambda: user.document.title == "ward")
    student.rest()
    assert user.work.lesson.isVisible()
    asked = user.answer(Button.Cancel)
    student.press(student.column.again)
    assert asked == ['Save the changes to "ward"?']
    student.press(student.column.leave)
    assert user.document.title == "ward"
    assert user.document.is_modified
    assert in_sight(user) >= {"canvas", "tabs", "tab bar", "train", "inspector"}
    assert not user.work.lesson.isVisible()


def test_larger_text_keeps_the_step_and_what_it_shows(student, user, qapp, monkeypatch):
    monkeypatch.setattr(appearance, "largest_size", lambda screen: 1.5)
    student.press(student.column.forward)
    student.press(student.column.hint)
    old = student.column
    try:
        user.window.appearance.choose_size(1.5)
        user.wait(lambda: student.column is not old)
        student.rest()
        assert in_sight(user) == {"lesson", "canvas", "tabs", "inspector"}
        assert "It is even." in student.page.feedback.toPlainText()
        student.inspect("hint")
        assert student.faults == []
    finally:
        theme.apply(qapp)


def test_a_lesson_that_says_nothing_of_the_screen_gets_the_workbench_and_a_ring(user, tmp_path):
    (tmp_path / "old.toml").write_text(OLD_LESSON, "utf-8-sig", newline="\r\n")
    user.answer(tmp_path / "old.toml")
    user.window.commands["open lesson"].trigger()
    student = Student(user)
    student.rest()
    field = user.work.training.form.fields["learning_rate"]
    assert is_ringed(student, user.at(field))
    user.fill(field, "0.5")
    user.wait(lambda: student.attempt.is_finished)
    assert "size of each step" in student.page.text.toPlainText()


def test_the_start_page_shows_progress_and_next_lesson_follows_the_one_hour_path(user):
    first, second, third = course.entries(hour=True)[:3]
    page = user.window.start_page
    assert page.cards["lesson"].title == "New to this?"
    assert page.findChild(QScrollArea).verticalScrollBar().maximum() == 0
    for entry in (first, second):
        progress.keep(Attempt(entry.lesson, len(entry.lesson.steps)))
    user.click(user.at(page.course.hour, QPoint(6, page.course.hour.height() // 2)))
    listed = [name for name, line in page.course.lessons.items() if line.isVisible()]
    assert listed == [entry.name for entry in course.entries(hour=True)]
    assert [name for name in listed if page.course.lessons[name].findChild(QLabel).text() == "✓"] == listed[:2]
    assert page.cards["lesson"].sentence == f"Lesson {third.number}: {third.lesson.title}"

    student = Student(user)
    student.press(page.course.lessons[second.name])
    assert student.column.forward.text() == "Next lesson"
    student.press(student.column.forward)
    assert student.attempt.lesson is third.lesson


def test_what_belongs_to_a_hidden_plot_is_hidden_with_it(user, tmp_path, monkeypatch):
    monkeypatch.setattr(performer, "PAUSE", 0)
    (tmp_path / "bare.toml").write_text(BARE_LESSON)
    student = Student(user)
    student.start(lesson_files.read(tmp_path / "bare.toml"))
    assert not user.work.findChild(CaseViews).isVisible()
    student.press(student.column.forward)
    student.wait(lambda: user.work.findChild(ConfusionPlot))
    matrix = user.work.findChild(ConfusionPlot)
    assert matrix.isVisible()
    assert not matrix.caption.isVisible()
    assert not matrix.legend.isVisible()
    student.press(student.column.forward)
    assert matrix.caption.isVisible()
    assert matrix.legend.isVisible()
