import csv
import threading

import numpy as np
import pytest
from dialogs import build, dialog, drop, press
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox
from tables import MESSY, patients, write

import neurowire as nw
from neurowire import waiting
from neurowire.gui.dialogs.progress import ProgressDialog
from neurowire.gui.dialogs.scale import ScaleDialog
from neurowire.gui.dialogs.sheet import SheetDialog
from neurowire.project.outputs.sheets import Sheet

Button, LEFT = QMessageBox.StandardButton, Qt.MouseButton.LeftButton
PLAIN = patients()


def test_three_gestures_lead_from_a_file_to_a_score_and_new_rows_are_saved(user, tmp_path):
    drop(user, MESSY / "title_rows.csv")
    preview = dialog(user)
    assert preview.columns.texts()[7][:3] == ["readmitted", "Category  ▾", "Predict  ▾"]
    assert preview.skipped.texts()[0] == ["1", "it is a title above the table"]
    build(user, preview)
    user.train()
    assert "% right" in user.work.top_bar.words.text()
    for place in range(user.work.tabs.count()):
        user.open_tab(user.work.tabs.tabText(place))

    user.answer(Button.Yes)  # score its rows
    drop(user, MESSY / "score_new.csv", user.node("Input"))
    scores = dialog(user, SheetDialog)
    assert scores.summary.text() == "30 rows. 3 have a note."
    user.answer(tmp_path / "out.csv")
    QTest.mouseClick(scores.save, LEFT)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["patient_ref"] for row in rows] == [f"P{number}" for number in range(101, 131)]


def test_pasted_cells_are_asked_about_corrected_and_kept(user, tmp_path):
    days = [f"0{1 + n % 9}/0{2 + n % 7}/2024" for n in range(300)]
    table = {"<b>x</b>": PLAIN["age"], "day": days, "glucose": PLAIN["glucose"], "ill": PLAIN["ill"]}
    QApplication.clipboard().setText(
        "\n".join("\t".join(map(str, row)) for row in [table, *zip(*table.values(), strict=True)])
    )
    user.press("Ctrl+V")
    preview = dialog(user)
    assert not preview.build.isEnabled()
    assert all(one.textFormat() == Qt.TextFormat.PlainText for one in preview.findChildren(QLabel) if QLabel.text(one))
    press(preview, "Day first")
    QTest.mouseClick(
        preview.columns.viewport(), LEFT, pos=preview.columns.visualRect(preview.columns.cells.index(2, 2)).center()
    )
    user.press("Down", "Down", "Return")  # predict this too
    user.wait(lambda: len(preview.review.choices.targets) == 2)
    build(user, preview)
    assert user.document.preparation.column_names == ("<b>x</b>", "day")
    user.answer(tmp_path / "a.nwire", Button.Yes)  # include the rows
    user.press("Ctrl+S")
    assert nw.Project.open(tmp_path / "a.nwire").train(1).loss


def test_overruling_the_check_later_keeps_the_network(user, tmp_path):
    user.show(nw.Project.from_data(write(tmp_path / "a.csv", {"id": range(300)} | PLAIN), "ill"))
    user.click(user.node("Dense"))
    user.fill(user.work.inspector.form.fields["units"], "7")
    user.window.commands["columns"].trigger()
    press(preview := dialog(user), "Use it anyway")
    user.answer(Button.Discard)
    build(user, preview)
    assert user.document.preparation.column_names[0] == "id"
    assert user.network["Dense"].layer.units == 7


def test_rows_are_labelled_by_key_least_sure_first_and_it_can_be_undone(user, tmp_path):
    table = PLAIN | {"ill": np.where(np.arange(300) < 9, "", PLAIN["ill"])}
    user.show(nw.Project.from_data(write(tmp_path / "a.csv", table), "ill"))
    user.train()
    user.open_tab("Data")
    user.click(user.tab("Data").switch.buttons["Unlabelled"])
    chances = user.project(lambda project: project.predict(PLAIN))["probability_ill_yes"][:9]
    first, second = np.argsort(np.abs(chances - 0.5))[:2]
    user.press("2", "1")
    assert user.document.data.labels == {first: ("yes",), second: ("no",)}
    assert first in user.document.data.split.training
    user.press("Ctrl+Z")
    assert user.project(lambda project: project.source.reference.labels) == {first: ("yes",)}


def test_moved_data_is_found_again_with_the_weights_kept(user, tmp_path):
    project = nw.Project.from_data(file := write(tmp_path / "a.csv", PLAIN), "ill")
    project.train(2)
    project.save(tmp_path / "a.nwire")
    moved = file.rename(tmp_path / "b.csv")
    user.window.files.open(tmp_path / "a.nwire")
    user.settle()
    assert "no longer at" in user.work.banner.message.text()
    assert user.work.canvas.viewport().y() >= user.work.banner.height()
    user.answer(moved)
    user.click(user.work.banner.remedy)
    assert user.project(nw.Project.evaluate) == project.evaluate()


def test_open_takes_a_spreadsheet_too(user, tmp_path):
    user.answer(write(tmp_path / "a.csv", PLAIN))
    user.window.commands["open"].trigger()
    assert "It predicts" in " ".join(one.text() for one in dialog(user).findChildren(QLabel))
    press(dialog(user), "Cancel")


def test_a_long_job_shows_progress_off_the_gui_thread_and_cancels(user):
    def endless():
        assert threading.current_thread() is not threading.main_thread()
        while True:
            waiting.report(0.5)

    def cancel():
        progress = user.window.findChild(ProgressDialog)
        seen.append((progress.isVisible(), progress.bar.value()))
        QTest.mouseClick(progress.cancel, LEFT)

    seen = []
    QTimer.singleShot(600, cancel)
    assert user.window.attempt("Reading…", endless) is None
    assert seen == [(True, 500)]


@pytest.mark.parametrize("content", [b"", b"\x00\x01\x02\xff" * 99])
def test_a_file_that_is_no_table_gets_a_message(user, tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content)
    said = user.answer(Button.Ok)
    user.window.receive(tmp_path / "a.csv")
    assert "a.csv: it " in said[0]


def test_a_column_in_another_unit_is_asked_about_and_converted(user, tmp_path):
    project = nw.Project.from_data(write(tmp_path / "a.csv", PLAIN), "ill")
    project.train(2)
    expected = project.predict(PLAIN)["probability_ill_yes"]
    user.show(project)

    def convert():
        if not isinstance(question := QApplication.activeModalWidget(), ScaleDialog):
            QTimer.singleShot(10, convert)
            return
        assert not question.divide.isEnabled()
        QTest.keyClicks(question.factor, "20")
        QTest.mouseClick(question.divide, LEFT)

    QTimer.singleShot(0, convert)
    user.window.scoring.score(write(tmp_path / "b.csv", PLAIN | {"glucose": PLAIN["glucose"] * 20}))
    scores = dialog(user, SheetDialog)
    user.answer(tmp_path / "out.csv")
    QTest.mouseClick(scores.save, LEFT)
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    np.testing.assert_allclose([float(row["probability_ill_yes"]) for row in rows], expected, atol=1e-5)


def test_a_prediction_and_its_range_share_the_decimals_that_the_range_is_worth(user):
    columns = {"predicted_days": [11.981, 3.2009], "low_days": [5.6087, 0.032527], "high_days": [18.354, 6.3693]}
    sheet = Sheet({"id": [1, 2], **columns, "note": ["", ""]}, own=4)
    shown = SheetDialog(user.window, "new rows", sheet, "", print)
    assert [row[1:4] for row in shown.table.texts()] == [["11.98", "5.61", "18.35"], ["3.20", "0.03", "6.37"]]
    shown.close()


def test_the_note_column_fits_a_note_that_is_far_down(user):
    notes = [""] * 500
    notes[3] = "short"
    notes[400] = "age is far outside the range of the training data"
    sheet = Sheet({"id": np.arange(500), "age": np.arange(500), "predicted": np.zeros(500), "note": notes}, own=2)
    shown = SheetDialog(user.window, "new rows", sheet, "", print)
    shown.show()
    table = shown.table
    place = table.cells.headers.index("note")
    assert table.columnWidth(place) > table.fontMetrics().horizontalAdvance(notes[400])
    QTest.mouseClick(shown.only_noted, LEFT, pos=shown.only_noted.rect().topLeft() + QPoint(6, 8))
    assert [row[place] for row in table.texts()] == [notes[3], notes[400]]
    assert table.columnWidth(place) > table.fontMetrics().horizontalAdvance(notes[400])
    shown.close()
