"""A lesson on language: the parts of a page that it keeps, and the workbench behind it."""

from student import Student

from neurowire.lessons import course


def test_a_lesson_keeps_only_some_parts_of_a_page_and_the_workbench_has_them_all(user):
    student = Student(user)
    student.start(course.lesson("attention"))
    view = user.work.inside.view
    student.wait(lambda: view.page and view.page.key_boxes)
    page = view.page
    assert page.table.isEmpty()
    assert not page.panel.rows
    user.click(user.at(page, (page.key_boxes[1].center() * page.scale).toPoint()))
    student.rest()
    assert view.page is page  # and not its arithmetic, from which there would be no way back
    assert page.key == 1

    student.press(student.guide.stage.whole)
    student.wait(lambda: view.page and view.page.panel.rows)
    assert not view.page.table.isEmpty()


def test_typing_a_sentence_of_ones_own_does_the_task(user):
    student = Student(user)
    student.start(course.lesson("attention"))
    while student.attempt.step.title != "Someone else":
        student.press(student.column.forward)
    user.click(user.work.inside.view.text_bar.type)
    user.type("dad slipped and hurt")
    student.wait(lambda: student.attempt.is_settled)
    assert student.attempt.record.mark == "done"
