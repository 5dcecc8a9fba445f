from PIL import ExifTags, Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox, QPushButton
from small_lessons import OR, QUIZ, lesson_from
from tables import patients, write
from user import LEFT

from neurowire import Project
from neurowire.gui.teaching.hand_in_dialog import HandInDialog
from neurowire.lessons import lesson_files, progress
from neurowire.lessons.attempt import Attempt
from neurowire.lessons.teaching import students

Button = QMessageBox.StandardButton


def test_a_student_saves_a_hand_in_and_a_teacher_reads_it_and_opens_its_network(user, tmp_path):
    window = user.window
    window.lessons.start(lesson_from(tmp_path, QUIZ))
    user.wait(lambda: not window.lessons.guide.is_busy)
    window.lessons.guide.attempt.go_on()
    window.lessons.guide.attempt.choose(0)
    folder = tmp_path / "class"
    folder.mkdir()
    (folder / "essay.txt").write_text("words")
    seen = []

    def type_the_name():
        dialog = QApplication.activeModalWidget()
        if not isinstance(dialog, HandInDialog):
            QTimer.singleShot(10, window, type_the_name)
            return
        seen.append(dialog.save.isEnabled())
        QTest.keyClicks(dialog.name, "<b>Ana</b>")
        QTest.keyClick(dialog.name, Qt.Key.Key_Return)
        user.answer(folder / "ana", Button.Ok)

    QTimer.singleShot(0, window, type_the_name)
    user.command("Save a hand-in")
    user.wait((folder / "ana.nwhandin").exists)
    assert seen == [False]
    assert students.names() == ("<b>Ana</b>",)

    user.answer(folder)
    user.command("Open hand-ins")
    user.wait(lambda: window.teaching.class_dialog)
    dialog = window.teaching.class_dialog
    assert dialog.students.texts() == [["<b>Ana</b>", "Quiz", "1", "0", "0", "4", "0 of 2", "", ""]]
    assert dialog.questions.texts() == [["Quiz", "2", "Which counts more?", "0 of 1", "0", "A", "1"]]
    assert dialog.left_out.texts() == [["essay.txt", "It is not a hand-in."]]
    first = dialog.students.visualRect(dialog.students.cells.index(0, 0))
    QTest.mouseClick(dialog.students.viewport(), LEFT, pos=first.center())
    assert dialog.answers.texts()[0][:4] == ["2", "Which counts more?", "left to do", "A"]
    user.answer(tmp_path / "table.csv")
    QTest.mouseClick(dialog.export, LEFT)
    assert "<b>Ana</b>,Quiz,5,1" in (tmp_path / "table.csv").read_text("utf-8")
    QTest.mouseClick(dialog.open_network, LEFT)
    user.wait(lambda: window.work.document.title == "<b>Ana</b>: Quiz")
    assert user.project(lambda project: project.get_weights()["A or B.kernel.B"]) == 3


def test_students_who_share_an_account_are_asked_who_they_are_and_each_keep_their_place(user, tmp_path):
    window = user.window
    lesson = lesson_from(tmp_path, QUIZ)
    progress.keep(Attempt(lesson, 1))
    students.name_the_first("Anna")

    def type_the_name(name):
        dialog = QApplication.activeModalWidget()
        QTest.keyClicks(dialog.names, name)
        QTest.keyClick(dialog.names, Qt.Key.Key_Return)

    def place_on_opening():
        window.lessons.start(lesson)
        user.wait(lambda: not window.lessons.guide.is_busy)
        place = window.lessons.guide.attempt.place
        window.lessons.leave()
        user.wait(lambda: not window.lessons.guide)
        return place

    QTimer.singleShot(0, window, lambda: type_the_name("Ann"))
    assert place_on_opening() == 0
    QTimer.singleShot(0, window, lambda: type_the_name("anna"))
    QTest.mouseClick(window.start_page.course.change_student, LEFT)
    assert place_on_opening() == 1
    assert students.names() == ("Anna", "Ann")


def test_a_teacher_starts_a_lesson_and_is_asked_before_their_data_is_packed(user, tmp_path):
    write(tmp_path / "ward.csv", patients(80))
    user.show(Project.from_data(tmp_path / "ward.csv", "ill"))
    user.answer(Button.Save, tmp_path / "ward.nwire", Button.Ok)
    user.command("Start a lesson from this project")
    user.wait((tmp_path / "ward lesson.toml").exists)

    said = user.answer(tmp_path / "ward lesson.toml", Button.Cancel)
    user.command("Pack a lesson as one file")
    user.wait(lambda: said)
    assert 'all 80 rows of "ward.csv"' in said[0]
    assert not list(tmp_path.glob("*.nwlesson"))

    said = user.answer(tmp_path / "ward lesson.toml", Button.Yes, tmp_path / "sent", Button.Ok)
    user.command("Pack a lesson as one file")
    user.wait(lambda: len(said) == 2)
    assert len(lesson_files.read(tmp_path / "sent.nwlesson").project().data.x) == 80


def test_a_photograph_with_a_space_in_its_name_is_shown_upright(user, tmp_path):
    notes = Image.Exif()
    notes[ExifTags.Base.Orientation] = 6  # turned by a quarter
    Image.new("RGB", (60, 20)).save(tmp_path / "my ward.jpg", exif=notes)
    user.window.lessons.start(lesson_from(tmp_path, OR + '[[steps]]\ntext = "![The ward](my ward.jpg)"'))
    guide = user.window.lessons.guide
    user.wait(lambda: not guide.is_busy)
    column = guide.stage.column
    assert '<img src="my ward.jpg"' in column.page.text.words
    assert column.picture("my ward.jpg").size().toTuple() == (20, 60)


def test_a_teachers_lesson_is_resumed_from_the_start_page(user, tmp_path):
    lessons = user.window.lessons
    lesson_from(tmp_path, QUIZ)
    user.window.receive(tmp_path / "lesson.toml")
    user.wait(lambda: lessons.guide.stage.column.forward.isVisible() and not lessons.guide.is_busy)
    user.click(lessons.guide.stage.column.forward)
    user.wait(lambda: not lessons.guide.is_busy)
    user.click(lessons.guide.stage.column.leave)
    user.wait(lambda: user.window.start_page.isVisible())
    user.click(user.window.start_page.recent.content.findChild(QPushButton))
    user.wait(lambda: lessons.guide)
    assert lessons.guide.attempt.place == 1
