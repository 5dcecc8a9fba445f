"""What a lesson's pages show: the parts of a block that they keep, and how a challenge stands."""

from small_lessons import OR, lesson_from
from student import Student

from neurowire.lessons import course
from neurowire.lessons.screen import Pointer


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


def test_a_challenge_names_its_mark_until_it_is_beaten_and_a_tie_does_not_beat_it(user, tmp_path):
    challenge = """
        [[steps]]
        do = "Lower the bias, but not below 1."
        done."bias A or B" = { at_least = 1 }
        challenge = { fact = "bias A or B", beat = 3.3, noun = "points" }
    """
    student = Student(user)
    student.start(lesson_from(tmp_path, OR + challenge))

    def words_with_a_bias_of(bias):
        user.double_click(student._box(Pointer(kind="bias", about="A or B")).center())
        user.press("Ctrl+A")
        user.type(str(bias))
        student.rest()
        return student.page.detail.toPlainText()

    assert student.page.detail.toPlainText() == "The mark to beat: 3.3 points."
    assert words_with_a_bias_of(3.3) == "Your best so far: 3.3 points. The mark to beat: 3.3 points."
    assert words_with_a_bias_of(2) == "Your best so far: 2 points. You beat the mark!"
    assert words_with_a_bias_of(4) == "Your best so far: 2 points. You beat the mark!"


def test_going_back_to_an_answered_question_shows_its_explanation_again(user, tmp_path):
    question = """
        [[steps]]
        ask = "Does it fire?"
        choices = [{ text = "Yes", right = true, why = "One input is enough." }, { text = "No", why = "Look again." }]
    """
    student = Student(user)
    student.start(lesson_from(tmp_path, OR + question))
    assert not student.page.feedback.words
    student.press(student.page.choices[0])
    student.press(student.column.forward)
    student.press(student.column.back)
    assert student.page.feedback.toPlainText() == "One input is enough."
