"""Changing a trained model of the user's own, other than by training it."""

import numpy as np
import pytest
from exports import onnx_chain
from pictures import write_folder
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMessageBox
from tables import patients, recordings, validated, write

import neurowire as nw
from neurowire.gui.widgets.number_box import NumberBox

AGREE, CANCEL = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.Cancel
X = np.random.default_rng(0).normal(size=(120, 2))


def digest(user):
    return user.project(lambda project: project.model.digest)


def names(user):
    user.settle()
    return [run.name for run in user.document.status.runs]


def show_trained(user, project):
    project.train(3)
    user.show(project)
    return digest(user)


def test_one_click_in_try_it_asks_and_leaves_the_tested_model_whole(user, tmp_path):
    tested = show_trained(user, nw.Project.from_data(write(tmp_path / "t.csv", patients()), "ill"))
    results = user.open_tab("Results")
    user.click(results.score)
    assert results.heading.text() == "Test rows"
    tab = user.open_tab("Try it")

    said = user.answer(CANCEL)
    user.click(tab.tell["yes"])
    assert "new run" in said[0]
    assert (digest(user), names(user)) == (tested, ["Run 1"])

    user.answer(AGREE)
    user.click(tab.tell["yes"])
    user.click(tab.tell["yes"])  # with no second question
    assert names(user) == ["Run 1", "Run 1, edited"]
    data = user.document.data
    rows, chances = user.project(lambda project: validated(project, "ill"))
    right = np.mean((chances[:, 1] > 0.5) == (data.targets["ill"][rows] == "yes"))
    user.wait(lambda: user.document.status.runs[1].score == pytest.approx(right))
    user.wait(lambda: user.work.top_bar.words.text().startswith(f"Changed by hand  ·  {right:.1%} right"))
    assert user.open_tab("Results").heading.text() == "Validation rows"

    user.press("Ctrl+Z", "Ctrl+Z")
    assert (digest(user), names(user)) == (tested, ["Run 1"])
    user.press("Ctrl+Shift+Z")
    assert names(user) == ["Run 1", "Run 1, edited"]

    user.click(results.score)
    user.open_tab("Try it")
    user.answer(AGREE)
    user.click(tab.tell["no"])
    assert names(user) == ["Run 1", "Run 1, edited", "Run 1, edited, edited"]
    user.document.go_over(user.window, lambda project: project.runs.restore("Run 1"))
    assert digest(user) == tested


@pytest.mark.parametrize("kind", ["arrays", "recordings", "imported"])
def test_the_step_through_asks_for_any_data_of_ones_own(user, tmp_path, kind):
    if kind == "arrays":
        show_trained(user, nw.Project.from_arrays(X, X[:, 0] > 0))
    elif kind == "recordings":
        show_trained(user, nw.Project.from_data(write(tmp_path / "t.csv", recordings()), "way"))
    else:
        imported = nw.Project.from_onnx(onnx_chain(tmp_path / "m.onnx", (2,), ("Gemm", [(2, 1)], {})))
        user.show(imported.with_data(write(tmp_path / "t.csv", {"a": X[:, 0], "b": X[:, 1], "y": X.prod(axis=1)}), "y"))
    before, tab = digest(user), user.open_tab("Step through")
    user.press("Shift+F8")
    user.wait(tab.apply.isVisible)
    said = user.answer(AGREE)
    user.click(tab.apply)
    assert said
    assert digest(user) != before
    first, _ = names(user)
    user.document.go_over(user.window, lambda project: project.runs.restore(first))
    assert digest(user) == before


def test_telling_it_a_pictures_answer_asks(user, tmp_path):
    before = show_trained(user, nw.Project.from_data(write_folder(tmp_path / "set")))
    user.work.try_a_picture(tmp_path / "set/flat/0.png")
    user.wait(lambda: user.document.focus.case is not None)
    user.settle()
    user.click(user.tab("Try it").tell)
    said = user.answer(AGREE)
    user.type("upright")
    user.wait(lambda: said and len(names(user)) == 2)
    assert digest(user) != before


def test_dragging_or_typing_a_weight_asks(user):
    before = show_trained(user, nw.Project.from_arrays(X, X[:, 0] > 0, [nw.Neuron()]))
    start = user.bias("Neuron")
    said = user.answer(CANCEL)
    user.drag(start, start - QPoint(0, 40))
    assert said
    assert (digest(user), names(user)) == (before, ["Run 1"])

    user.click(user.node("Neuron"))
    user.settle()
    box = user.work.inspector.weights.findChildren(NumberBox)[0]
    shown = box.value()
    user.answer(CANCEL)
    user.fill(box, "7")
    assert (digest(user), box.value()) == (before, shown)
    user.answer(AGREE)
    user.fill(box, "7")
    assert names(user) == ["Run 1", "Run 1, edited"]
    user.press("Ctrl+Z")
    assert (digest(user), names(user)) == (before, ["Run 1"])


@pytest.mark.parametrize("name", ["moons", "sweater"])
def test_an_example_still_learns_at_one_click(user, name):
    before = show_trained(user, nw.Project.from_example(name))
    user.click(next(iter(user.open_tab("Try it").tell.values())))
    assert digest(user) != before
    assert names(user) == ["Run 1"]
