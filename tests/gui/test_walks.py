"""Three people's whole jobs, from the start page."""

import openpyxl
import pytest
from dialogs import build, dialog, drop
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox
from student import Student
from tables import MESSY
from user import LEFT

from neurowire.gui import theme
from neurowire.gui.dialogs.manual import ManualDialog
from neurowire.gui.dialogs.sheet import SheetDialog
from neurowire.lessons import course

Button = QMessageBox.StandardButton


def test_a_beginner_starts_the_lessons_and_follows_the_tutorial(user):
    user.start("lesson")
    Student(user).rest()
    attempt = user.window.lessons.guide.attempt
    assert attempt.lesson is course.entries()[0].lesson
    figure = user.work.figure.content
    user.click(user.at(figure, figure.dendrites.center()))
    user.wait(lambda: attempt.records[0].mark == "done")
    user.press("Shift+F1")
    manual = dialog(user, ManualDialog)
    assert "Train a network" in manual.page.toPlainText()
    manual.close()
    user.press("Ctrl+W")

    user.start("mnist-dense")
    user.train()
    user.click(user.node("Hidden"))
    user.fill(user.work.inspector.form.fields["units"], "8")
    user.answer(Button.Discard)
    user.click(user.work.top_bar.restart)
    user.settle()
    user.train()
    user.open_tab("Runs")
    assert user.tab("Runs").runs.table.texts()[1][3] == "Hidden: 128 → 8 neurons"
    user.open_tab("Results")
    user.click(user.work.results_tab.score)
    user.wait(lambda: "10,000 test digits" in user.work.results_tab.words.text())


@pytest.fixture
def light_again(qapp):
    yield
    theme.apply(qapp)


def test_a_teacher_prepares_a_class_and_plays_it_back(light_again, user, tmp_path):
    user.start("xor")
    user.press(*["F7"] * 7)
    user.train()
    user.command("dark colours")
    user.settle()
    assert theme.is_dark
    assert user.document.status.progress.steps
    user.answer(tmp_path / "class.nwire")
    user.press("Ctrl+S")
    user.press("Ctrl+W")
    user.answer(tmp_path / "class.nwire")
    user.press("Ctrl+O")
    user.wait(lambda: user.window.workspace)
    user.settle()
    user.press("F9")
    user.wait(lambda: user.document.status.rewound)
    user.press("F9", "F8", "F8")
    user.wait(lambda: user.document.snapshot.walk and user.document.stage)
    assert not user.document.is_modified


def test_an_analyst_goes_from_a_messy_sheet_to_a_report_and_scored_patients_in_ten_gestures(user, tmp_path):
    drop(user, MESSY / "notes_first.xlsx")  # 1
    build(user, dialog(user))  # 2
    user.train()  # 3
    user.answer(Button.Yes, tmp_path / "report.html")  # 5 and 6
    user.press("Ctrl+P")  # 4
    user.wait((tmp_path / "report.html").exists)
    user.answer(Button.Yes)  # 8
    drop(user, MESSY / "score_new.csv")  # 7
    scores = dialog(user, SheetDialog)
    user.answer(tmp_path / "scored.xlsx")  # 10
    QTest.mouseClick(scores.save, LEFT)  # 9
    assert "not a validated medical device" in (tmp_path / "report.html").read_text("utf-8")
    names, *rows = openpyxl.load_workbook(tmp_path / "scored.xlsx").active.values
    assert [row[names.index("predicted_readmitted")] in ("yes", "no") for row in rows] == [True] * 30
    assert not QApplication.activeModalWidget()
