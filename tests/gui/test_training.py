import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QMessageBox
from samples import case, same_weights, small_project

import neurowire as nw
from neurowire.data.builtin.bundled import mnist

Button = QMessageBox.StandardButton


@pytest.fixture
def dense(user):
    user.start("mnist-dense")
    user.fill(user.work.training.form.fields["epochs"], "2", then=None)  # typed but not entered, and it still counts
    return user


def steps(user):
    return user.document.status.progress.steps


def test_pace_pauses_and_single_steps_do_not_change_the_weights(dense):
    dense.press("F10", "F10")
    dense.settle()
    assert steps(dense) == 2
    dense.press("F6", "F6", "F5")
    dense.wait(lambda: steps(dense) > 5)
    dense.press("F5")
    dense.settle()
    assert dense.work.top_bar.train.text() == "Resume"
    assert steps(dense) < 844
    dense.press("F7", "F7")
    dense.train()
    twin = nw.Project.from_example("mnist-dense")
    twin.train(2)
    assert same_weights(dense.project(nw.Project.get_weights), twin)
    dense.answer(Button.Discard)
    dense.click(dense.work.top_bar.restart)
    dense.settle()
    assert same_weights(dense.project(nw.Project.get_weights), nw.Project.from_example("mnist-dense"))


def test_at_a_slow_pace_the_canvas_shows_each_training_example_in_turn(dense):
    dense.press(*["F6"] * 6, "F5")
    order = dense.project(lambda project: project.trainer.batches.order())
    footers = [f"Training digit {row + 1:,}" for row in order]
    for _ in range(2):  # a busy computer may miss an example, but never goes back to one
        dense.wait(lambda: dense.item("Digit").card.footer in footers[1:60])
        del footers[: footers.index(dense.item("Digit").card.footer)]
    assert "of 64 in this batch" in dense.work.top_bar.words.text()


def test_editing_and_saving_during_training_keep_the_weights_and_carry_on(dense, tmp_path):
    dense.fill(dense.work.training.form.fields["epochs"], "5000")
    dense.press("F5")
    dense.wait(lambda: dense.document.status.progress.epoch >= 1)
    dense.fill(dense.work.training.form.fields["learning_rate"], "0")
    dense.settle()
    before = dense.project(nw.Project.get_weights)
    dense.drag(dense.block("Dropout"), dense.wire("Hidden", "Which digit?"))
    dense.click(dense.wire("Digit", "Hidden"))
    dense.press("Del")
    dense.settle()
    assert "waiting" in dense.work.top_bar.words.text()
    stalled = steps(dense)
    dense.press("Ctrl+Z")
    dense.wait(lambda: steps(dense) > stalled)
    dense.answer(tmp_path / "a.nwire")
    dense.press("Ctrl+S")
    assert same_weights(before, nw.Project.open(tmp_path / "a.nwire"))
    assert dense.document.status.running


def test_a_blow_up_is_explained_and_one_click_recovers(dense):
    dense.fill(dense.work.training.form.fields["learning_rate"], "1e3")
    dense.train()
    assert "blew up" in dense.work.banner.message.text()
    dense.click(dense.work.banner.remedy)
    dense.wait(lambda: dense.document.status.progress.epoch == 2)
    assert dense.document.status.curves.validation[-1, 2] > 0.95


def test_a_confusion_cell_lists_its_digits_and_a_digit_goes_through_the_canvas(dense):
    dense.train()
    tab, data = dense.open_tab("Results"), mnist()
    assert tab.view("Confusions").matrix.counts.sum() == 6_000
    dense.click(tab.score)
    scores = dense.project(nw.Project.evaluate)["targets"]["label"]
    assert f"{scores['accuracy']:.2%} right on 10,000 test digits" in tab.words.text()
    guesses = dense.project(lambda project: project.predict(data.x[60_000:]))["predicted_label"]
    rows = 60_000 + np.flatnonzero((data.targets["label"][60_000:] == 4) & (guesses == 9))
    assert tab.view("Confusions").matrix.counts[4, 9] == len(rows)
    dense.click(dense.at(tab.view("Confusions").matrix.view, tab.view("Confusions").matrix.cell(4, 9).center()))
    gallery = tab.predictions.gallery
    np.testing.assert_array_equal(gallery.rows, rows)
    dense.click(dense.at(gallery.view, gallery.cell(1).center()))
    dense.settle()
    insides = dense.document.snapshot.insides
    np.testing.assert_allclose(insides[dense.network["Digit"].id][..., 0], data.x[rows[1]] / 255, atol=1e-6)
    assert insides[dense.network["Which digit?"].id].argmax() == 9
    dense.press("F10")
    dense.settle()
    assert tab.heading.text() == "Validation rows"


def test_the_data_tab_counts_the_classes_and_shows_a_digits_pixels(dense):
    tab = dense.open_tab("Data")
    np.testing.assert_array_equal(tab.spread.bars.opts["width"], np.bincount(mnist().targets["label"][:54_000]))
    assert [words for words, _ in tab.gallery.labels[:5]] == list("50419")
    dense.click(dense.at(tab.gallery.view, tab.gallery.cell(1).center()))
    dense.press("Right")
    dense.settle()
    model = tab.table.model()
    assert [[int(model.index(r, c).data()) for c in range(28)] for r in range(28)] == mnist().x[2].tolist()


def test_a_small_digit_drawn_in_a_corner_is_read(dense):
    dense.train()
    tab = dense.open_tab("Try it")
    dense.drag(*(dense.at(tab.pad, tab.pad.paper.topLeft() + QPointF(x, y)) for x, y in ((8, 9), (38, 9), (20, 52))))
    dense.wait(lambda: tab.answer.caption.text().startswith("7, "))
    dense.wait(lambda: dense.item("Digit").card.footer == "Your picture")
    dense.click(tab.clear)
    dense.wait(lambda: dense.document.snapshot.focus.case is None)


def test_closing_asks_before_losing_training(dense):
    dense.train()
    asked = dense.answer(Button.Cancel)
    assert not dense.window.close()
    assert asked == ['Save the changes to "Handwritten digits"?']
    dense.answer(Button.Discard)
    dense.press("Ctrl+W")
    assert dense.window.start_page.isVisible()


def test_a_damaged_file_gets_a_message_and_the_open_project_stays(user, tmp_path):
    user.start("mnist-lenet")
    (tmp_path / "bad.nwire").write_text("nonsense")
    said = user.answer(Button.Ok)
    user.window.files.open(tmp_path / "bad.nwire")
    assert "damaged" in said[0]
    assert user.document.title == "Digits with LeNet-5"


@pytest.mark.parametrize(
    "name", ["yes or no", "numbers", "sequence", "colour picture, flattened", "branches", "loops", "single neurons"]
)
def test_projects_made_from_arrays_train_and_show_in_every_tab(user, name):
    template, x, y = case(name, rows=60)
    project = nw.Project.from_arrays(x, y)
    project.network = template.network
    user.show(project)
    user.train()
    for place in range(user.work.tabs.count()):
        user.open_tab(user.work.tabs.tabText(place))
    user.window.commands["test"].trigger()
    assert "12 test examples" in user.work.results_tab.words.text()
    assert set(user.document.snapshot.insides) == set(user.canvas.board.nodes)


def test_a_project_without_its_data_opens_and_says_why_it_cannot_train(user, tmp_path):
    project = small_project()
    project.train(2)
    project.save(tmp_path / "a.nwire")
    user.show(nw.Project.open(tmp_path / "a.nwire"))
    for place in range(user.work.tabs.count()):
        user.open_tab(user.work.tabs.tabText(place))
    user.press("F5")
    user.wait(lambda: "without its data" in user.work.banner.message.text())
