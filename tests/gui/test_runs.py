import re

import numpy as np
import pytest
from dialogs import dialog, press
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QMessageBox
from samples import small_project

import neurowire as nw
from neurowire.gui import hand_edits
from neurowire.gui.tabs.runs.search_dialog import SearchDialog
from neurowire.live.session import LiveSession

Button = QMessageBox.StandardButton


@pytest.fixture
def trained(user):
    project = nw.Project.from_example("moons")
    project.pace = float("inf")
    project.train(30)
    user.show(project)
    return user


def weights(user):
    return np.concatenate([one.ravel() for one in user.project(lambda project: project.get_weights()).values()])


def on_the_curve(user, epoch):
    plot = user.work.training_tab.curves.plot
    middle = plot.getViewBox().viewRect().center().y()
    return user.at(plot.viewport(), plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(epoch, middle))))


def test_dragging_rewinds_the_pictures_and_not_the_project(trained):
    end, answers = weights(trained), trained.document.snapshot.predictions.said
    trained.drag(on_the_curve(trained, 20), on_the_curve(trained, 1))
    trained.settle()
    assert 0 < trained.document.snapshot.steps < trained.document.status.progress.steps / 10
    assert not np.allclose(trained.document.snapshot.predictions.said, answers)
    assert trained.work.top_bar.words.text().startswith("Rewound")
    trained.click(trained.work.banner.dismiss)
    trained.wait(lambda: np.array_equal(trained.document.snapshot.predictions.said, answers))
    assert np.array_equal(weights(trained), end)
    assert not trained.document.is_modified


def test_it_still_says_that_it_is_rewound_in_other_colours(trained):
    trained.press("Ctrl+F6")
    trained.wait(lambda: trained.document.status.rewound)
    trained.work.open_tab("Results")
    for colours in ("dark", "light"):
        trained.window.commands[f"colours {colours}"].trigger()
        trained.settle()
        assert trained.work.banner.isVisible()
        said = re.fullmatch(r"Rewound\. .* after ([\d.]+) epochs\.", trained.work.banner.message.text())
        assert 20 < float(said[1]) <= 30


def test_the_film_plays_to_now(trained, monkeypatch):
    trained.work.rewinder._film.setInterval(1)
    shown, rewind, frames = [], LiveSession.rewind, trained.document.status.frames
    monkeypatch.setattr(LiveSession, "rewind", lambda live, frame: (rewind(live, frame), shown.append(frame)))
    trained.press("F9")
    trained.wait(lambda: None in shown and not trained.document.status.rewound)
    assert len(frames) > 10
    assert shown == [*frames[:-1], None]


def test_training_from_a_moment_makes_a_run_and_the_first_can_be_restored(trained):
    end = weights(trained)
    trained.click(on_the_curve(trained, 5))
    trained.wait(trained.work.banner.remedy.isVisible)
    trained.click(trained.work.banner.remedy)
    trained.wait(lambda: len(trained.document.status.runs) == 2 and not trained.document.status.running)
    trained.open_tab("Runs")
    runs = trained.tab("Runs").runs
    line = [texts[0] for texts in runs.table.texts()].index("Run 1")
    trained.click(trained.at(runs.table.viewport(), runs.table.visualRect(runs.table.model().index(line, 0)).center()))
    trained.click(runs.buttons["Pin"])
    trained.settle()
    trained.click(runs.buttons["Restore"])
    trained.settle()
    assert np.array_equal(weights(trained), end)
    assert runs.table.texts()[line][1] == "now, pinned"


def test_the_inspector_follows_a_restored_run_that_gives_the_selected_id_to_another_kind_of_block(user):
    project = small_project([nw.Dropout(0.1), nw.Dense(4)])
    project.train(1)
    project.restart()
    project.network = small_project([nw.Dense(4), nw.Dense(4)]).network
    project.train(1)
    user.show(project)
    user.click(user.node("Dense"))
    assert "activation" in user.work.inspector.form.fields
    user.document.go_over(user.window, lambda project: project.runs.restore("Run 1"))
    assert user.selected() == {"Dropout"}
    assert list(user.work.inspector.form.fields) == ["rate"]


def test_a_sweep_is_stopped_resumed_and_adopted(trained):
    trained.command("try other settings")
    chooser = dialog(trained, SearchDialog)
    chooser.rows[0][1].setText("0.0001, 0.03")
    press(chooser, "Start")
    search = trained.tab("Runs").search
    trained.wait(lambda: search.stop.isVisible() and search.stop.isEnabled())
    trained.click(search.stop)
    trained.wait(search.resume.isVisible)
    trained.click(search.resume)
    trained.wait(lambda: trained.document.status.sweep.is_finished and len(search.listing.table.texts()) == 2)
    trained.settle()
    trained.click(search.adopt)
    trained.settle()
    assert trained.document.settings.learning_rate == 0.03
    assert trained.document.snapshot.scores == {
        trained.document.preparation.targets[0].name: pytest.approx(trained.document.status.sweep.best.score)
    }


def test_it_asks_before_rows_leave_for_a_cluster(trained):
    trained.command("try other settings")
    (chooser := dialog(trained, SearchDialog)).scheduler.setText("tcp://127.0.0.1:1")
    asked = trained.answer(Button.Cancel)
    press(chooser, "Start")
    assert "leave this computer" in asked[0]
    assert not trained.work.searching.is_running


def test_the_code_follows_an_edit_and_an_export_says_how_it_agrees(trained, tmp_path):
    tab = trained.open_tab("Code")
    trained.wait(lambda: "class Network" in tab.text.toPlainText())
    trained.fill(trained.work.inspector.form.fields["units"], "37")
    trained.wait(lambda: "nn.Linear(2, 37)" in tab.text.toPlainText())
    trained.answer(tmp_path / "moons.onnx")
    press(tab, "ONNX…")
    assert "differs from the app by at most" in trained.work.banner.message.text()
    assert (tmp_path / "moons.onnx").exists()


def test_a_weight_cannot_be_set_in_the_past(trained):
    end = weights(trained)
    trained.click(on_the_curve(trained, 1))
    trained.settle()
    hand_edits.set_weight(trained.document, trained.window, next(iter(trained.document.lowered.owned)), 0, 5)
    assert np.array_equal(weights(trained), end)
    assert "Go back to now" in trained.work.banner.message.text()
