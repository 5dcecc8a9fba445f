"""The tasks for which the general student has no gesture, done by hand."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QPushButton
from small_lessons import OR, lesson_from
from student import Student

from neurowire.gui.dialogs.review import ReviewDialog
from neurowire.gui.lesson import performer
from neurowire.gui.lesson.watching import situation_in
from neurowire.gui.widgets.number_box import NumberBox
from neurowire.lessons import course, facts


@pytest.fixture
def student(user, monkeypatch):
    monkeypatch.setattr(performer, "PAUSE", 0)
    return Student(user)


def skip_to(student, name, title):
    student.start(course.lesson(name))
    while student.attempt.step.title != title:
        student.press(student.column.forward)
    assert not student.attempt.is_settled


def test_dragging_the_bias_leaves_only_the_best_matches_lit(student, user):
    skip_to(student, "convolution", "A fussier finder")
    page = user.work.inside.view.page
    page.repaint()
    [bias] = [spot.box for spot in page.hotspots if spot.weight and spot.box != page.kernel_box]
    start = user.at(page, bias.center().toPoint())
    user.drag(start, start + QPoint(0, 100), start + QPoint(0, 230))
    student.rest()
    assert student.attempt.record.mark == "done"


def test_typing_a_kernel_makes_an_edge_finder(student, user):
    skip_to(student, "kernels", "Find upright edges")
    boxes = [box for box in user.work.inspector.findChildren(NumberBox) if box.isVisible()]
    boxes.sort(key=lambda box: (box.y(), box.x()))
    for box, weight in zip(boxes, [-1, 0, 1] * 3, strict=True):
        student.rest()
        assert not student.attempt.is_settled
        user.fill(box, str(weight))
    student.rest()
    assert student.attempt.record.mark == "done"


def test_the_lesson_goes_on_if_the_leak_is_left_out_in_the_data_check(student, user):
    skip_to(student, "your-own-data", "Read its warnings")
    user.window.commands["columns"].trigger()
    user.wait(lambda: user.window.findChild(ReviewDialog))
    dialog = user.window.findChild(ReviewDialog)
    [leave_out] = [one for one in dialog.findChildren(QPushButton) if one.text() == "Leave it out"]
    leave_out.click()
    user.wait(dialog.build.isEnabled)
    dialog.build.click()
    user.wait(lambda: "letters" not in user.document.preparation.column_names)
    student.rest()
    assert student.attempt.record.mark == "done"
    assert not user.document.is_modified  # so nothing asks about saving it
    student.press(student.column.forward)
    assert student.attempt.step.title == "An honest network"


def test_the_slider_and_the_switch_of_fool_it_do_their_tasks(student, user):
    def skip_to_the_task_about(fact):
        while fact not in student.attempt.step.done:
            student.press(student.column.forward)

    student.start(course.lesson("fooling"))
    student.attempt.go_to(2)  # neither task needs the training
    skip_to_the_task_about("change")
    view = user.work.results_tab.shown_view
    view.slider.setFocus()
    user.press(*["Right"] * 10)
    user.wait(lambda: student.attempt.record.mark == "done")
    skip_to_the_task_about("noise")
    user.click(view.switch.buttons["Random noise"])
    user.wait(lambda: student.attempt.record.mark == "done")


def test_a_weight_is_rounded_only_once_its_drag_is_over(student, user):
    skip_to(student, "feedback", "Make it remember")
    start = user.pill("Memory", "Memory")
    end = start - QPoint(0, 25)
    user.drag(start, end, release=False)
    student.rest()
    assert not student.attempt.is_settled
    user.release(end)
    student.rest()
    assert student.attempt.record.mark == "done"
    assert facts.number("weight Memory -> Memory", situation_in(user.work)) == 1


def test_the_keyboard_goes_to_continue_when_a_step_hides_what_had_it(student, user, tmp_path):
    steps = """
        [[steps]]
        text = "Here is the canvas."
        setup.selected = "A or B"
        show.panels = ["canvas", "inspector"]
        [[steps]]
        text = "It has gone."
        show.panels = ["tabs", "inspector"]
    """
    student.start(lesson_from(tmp_path, OR + steps))
    user.work.canvas.setFocus()
    student.press(student.column.forward)
    student.rest()
    assert student.column.forward.hasFocus()


def test_escape_keeps_the_selection_while_the_canvas_is_hidden(student, user, tmp_path):
    steps = """
        [[steps]]
        text = "Only the inspector shows this neuron."
        setup.selected = "A or B"
        show.panels = ["tabs", "inspector"]
    """
    student.start(lesson_from(tmp_path, OR + steps))
    user.press("Escape")
    assert user.selected() == {"A or B"}
