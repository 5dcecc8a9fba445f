"""Next month's check, the update that it offers, and the final model, in the window."""

import numpy as np
import pytest
from dialogs import dialog, press
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from tables import write
from user import LEFT

import neurowire as nw
from neurowire.gui.dialogs.findings import FindingsDialog
from neurowire.gui.dialogs.message_boxes import Button
from neurowire.gui.dialogs.sheet import SheetDialog
from neurowire.gui.dialogs.table import TableDialog


def rows(count, seed, sweeter=0):
    random = np.random.default_rng(seed)
    age = random.normal(55, 12, count).round(1)
    ill = np.where(age + random.normal(0, 8, count) > 65, "yes", "no")
    return {"age": age, "glucose": random.normal(100 + sweeter, 15, count).round(1), "ill": ill}


@pytest.fixture
def project(tmp_path):
    project = nw.Project.from_data(write(tmp_path / "first.csv", rows(300, 0)), "ill")
    project.train(5, members=1, patience=0, input_penalty=0)
    return project


def test_a_check_leads_to_an_update_which_keeps_the_old_model(user, project, tmp_path):
    user.window.show_project(project, unsaved=True)
    user.settle()
    weights = project.model.digest
    user.answer(write(tmp_path / "next.csv", rows(150, 1, sweeter=15)))
    user.press("Ctrl+R")
    scored = dialog(user, SheetDialog)
    assert "in its test" in scored.findings.text()
    assert '1 column has drifted from the project’s own data. The middle value of "glucose"' in scored.findings.text()
    assert list(scored.table.cells.headers)[1:4] == ["ill", "predicted_ill", "probability_ill_no"]
    QTest.mouseClick(scored.by_risk, LEFT, pos=QPoint(8, scored.by_risk.height() // 2))
    place = list(scored.table.cells.headers).index("probability_ill_yes")
    risks = [float(line[place].rstrip("%")) for line in scored.table.texts()]
    assert risks == sorted(risks, reverse=True) != [risks[0]] * 150

    press(scored, "Update with these rows…")
    compared = dialog(user, FindingsDialog)
    assert "90 rows that neither has learned from, 30 of them new" in compared.words.text()
    user.answer(Button.Cancel)
    press(compared, "Use the new model")
    assert len(user.document.data.x) == 300
    assert not list(tmp_path.glob("*.nwire"))
    user.answer(Button.Save, "old")  # a bare name, so that the dialog's own folder is used
    press(compared, "Use the new model")
    user.settle()
    assert len(user.document.data.x) == 450
    assert nw.Project.open(tmp_path / "old.nwire").model.digest == weights


def test_a_file_that_has_grown_is_offered_as_an_update(user, project, tmp_path):
    project.save(tmp_path / "model.nwire")
    write(tmp_path / "first.csv", {name: [*rows(60, 1)[name], *values] for name, values in rows(300, 0).items()})
    user.show(nw.Project.open(tmp_path / "model.nwire"))
    said = user.answer(Button.Yes)
    press(user.window, "Update, or find the data…")
    compared = dialog(user, FindingsDialog)
    assert "An update learns from its new rows" in said[0]
    assert "60 new rows" in compared.words.text()
    press(compared, "Keep the old model")
    assert user.document.path.name == "model.nwire"


def test_results_say_which_model_they_describe(user, project):
    user.show(project)
    user.answer(Button.Yes)
    user.command("Final model")
    user.wait(lambda: "describe the tested model" in user.window.work.results_tab.words.text())
    assert user.document.is_modified


def test_results_give_the_kept_verdict_without_the_data(user, project, tmp_path):
    project.save(tmp_path / "model.nwire")
    (tmp_path / "first.csv").unlink()
    user.show(nw.Project.open(tmp_path / "model.nwire"))
    tab = user.open_tab("Results")
    user.wait(lambda: "on 60 test rows" in tab.words.text())
    assert not tab.score.isVisible()


def test_a_table_that_is_named_at_launch_opens_as_if_it_were_dropped(user, tmp_path):
    user.window.begin(str(write(tmp_path / "first.csv", rows(60, 0))))
    press(dialog(user, TableDialog), "Cancel")
