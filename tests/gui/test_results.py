import csv
import xml.etree.ElementTree as ET

import numpy as np
import pytest
import simulation
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox
from sklearn import metrics
from tables import patients, validated, write

import neurowire as nw
from neurowire.gui.dialogs.verdict import VerdictDialog

Button, PLAIN = QMessageBox.StandardButton, patients()


@pytest.fixture
def tab(user, tmp_path):
    table = {"<b>x</b>": PLAIN["glucose"], "ward": PLAIN["ward"], "cost": PLAIN["age"] * 1.5}
    table["ill"] = np.where(PLAIN["ill"] == "yes", "<script>", "no")
    project = nw.Project.from_data(write(tmp_path / "a.csv", table), ["ill", "cost"])
    project.train(30)
    user.show(project)
    user.open_tab("Results")
    return user.work.results_tab


def test_the_threshold_speaks_in_people_and_predictions_use_it(user, tab):
    view = user.open_view("Yes or no")
    view.slider.setFocus()
    user.press("Home")
    user.settle()
    assert view.people.text().startswith('Of 100 where "ill" is <script>, 0 are missed.')
    said = user.project(lambda project: project.predict({"<b>x</b>": [6], "ward": ["North"]}))
    assert said["predicted_ill"] == "<script>"
    assert said["probability_ill_<script>"] < 0.5
    user.click(tab.score)
    assert "on 60 test rows, 95% interval" in tab.words.text()
    assert not view.slider.isEnabled()


def test_a_dot_lists_its_rows_and_a_row_goes_through_the_canvas(user, tab):
    user.click(user.node("cost"))
    user.settle()
    paper, said = tab.view("Errors").plots[0].paper, user.document.snapshot.predictions
    drawing = paper.drawn()[0]
    user.click(user.at(paper, QPointF(float(drawing.across(said.truth[7, 0])), float(drawing.up(said.said[7, 0])))))
    assert said.rows[7] in (rows := tab.predictions.gallery.rows)[:2]
    assert len(rows) < len(said.rows) / 10
    table = tab.predictions.gallery
    user.click(user.at(table.viewport(), table.visualRect(table.cells.index(0, 0)).center()))
    assert user.document.focus.row == rows[0]


def test_subgroups_reasons_and_cross_validation(user, tab):
    assert {row[0] for row in user.open_view("Subgroups").listing.table.texts()} == {"East", "North", "South"}
    why = user.open_view("Why")
    user.wait(lambda: why.plots[2].paper.chart)
    assert why.plots[0].paper.chart.names == ["<b>x</b>", "ward"]
    assert why.plots[1].heading.text() == "As <b>x</b> changes"
    user.click(user.at(why.plots[0].paper, QPointF(150, float(why.plots[0].paper.drawn()[0].up(1)))))
    user.wait(lambda: why.plots[1].heading.text() == "As ward changes")
    folds = user.open_view("Cross-validation")
    user.click(folds.start)
    assert [row[0] for row in folds.listing.table.texts()] == [*"12345", "All"]


def test_a_plot_and_the_canvas_are_saved_and_copied(user, tab, tmp_path):
    def choose(downs, path=None):
        user.click(tab.view("Confusions").matrix.more)
        if path:
            user.answer(path)
        user.press(*["Down"] * downs, "Return")

    choose(1)
    assert QApplication.clipboard().image().width() > 2000
    choose(2, tmp_path / "a.png")
    assert not QImage(tmp_path / "a.png").isNull()
    choose(4, tmp_path / "numbers.csv")
    rows = list(csv.reader((tmp_path / "numbers.csv").read_text("utf-8-sig").splitlines()))
    assert [row[1:] for row in rows[1:]] == tab.view("Confusions").matrix.counts.astype(str).tolist()
    user.window.commands["save plot"].trigger()
    user.answer(tmp_path / "a.svg")
    user.type("network svg")
    user.wait((tmp_path / "a.svg").exists)
    assert "Dense 2" in "".join(ET.parse(tmp_path / "a.svg").getroot().itertext())


@pytest.mark.parametrize(
    ("button", "name", "start"), [("as_html", "a.html", b"<!DOCTYPE"), ("as_pdf", "a.pdf", b"%PDF")]
)
def test_a_report_is_saved_and_its_purpose_is_kept(user, tab, tmp_path, button, name, start):
    def fill_in(dialog):
        QTest.keyClicks(dialog.boxes["population"], "Adults on two wards")
        QTest.mouseClick(getattr(dialog, button), Qt.MouseButton.LeftButton)

    user.answer(fill_in, tmp_path / name)
    user.click(tab.report)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert user.project(lambda project: project.purpose.population) == "Adults on two wards"


def test_one_click_adopts_a_logistic_model_that_is_as_good_and_shows_its_odds_ratios(user, tmp_path):
    project = nw.Project.from_data(write(tmp_path / "a.csv", PLAIN), "ill")
    project.train(20)
    user.show(project)
    user.open_tab("Results")
    tab = user.work.results_tab
    assert not tab.summary.linear.isVisible()
    user.click(tab.score)
    assert tab.summary.linear.text() == "Use the logistic model"
    user.click(tab.summary.linear)
    table = tab.view("Coefficients").listing.table
    user.wait(lambda: table.isVisible() and len(list(table.texts())))
    ratios = {(column, change): float(ratio) for column, change, ratio in table.texts()}
    assert ratios["glucose", "each 1 more"] > 2
    assert ratios["ward", "North, against East"] < 0.5
    assert [node.name for node in user.document.network.nodes] == ["Input", "Output"]
    assert tab.heading.text() == "Test rows"
    assert not tab.summary.linear.isVisible()


def test_a_rare_outcome_leads_with_its_auc_and_offers_a_threshold_to_type_or_to_set_by_sensitivity(user, tmp_path):
    project = nw.Project.from_data(simulation.rare_signal(tmp_path, np.random.default_rng(0))[0], "outcome")
    project.train(5)
    rows, chances = validated(project, "outcome")
    risks = chances[:, 1]
    events = project.data.targets["outcome"][rows] == "yes"
    user.show(project)
    tab = user.open_tab("Results")
    area = metrics.roc_auc_score(events, risks)
    assert f"AUC {area:.3f}" in tab.words.text()
    assert f"AUC {area:.3f}" in user.work.top_bar.words.text()
    assert tab.list.currentItem().text() == "Yes or no"

    view = tab.view("Yes or no")
    user.fill(view.threshold, "7.25")
    assert user.document.settings.decisions["outcome"].threshold == pytest.approx(0.0725)
    user.fill(view.sensitivity, "90")
    threshold = user.document.settings.decisions["outcome"].threshold
    assert 0.9 <= np.mean(risks[events] > threshold) < 0.9 + 1 / events.sum()
    assert f"{events.sum()} rows" in view.where.text()

    user.click(tab.score)
    user.wait(lambda: tab.words.text().startswith('It has learned to predict "outcome" (AUC'))
    user.click(tab.details)
    dialog = tab.findChild(VerdictDialog)
    assert "Brier score" in dialog.words.text()
    assert dialog.scores.y() - dialog.words.mapTo(dialog, dialog.words.rect().bottomLeft()).y() < 30
    user.click(dialog.done_button)
