"""An ensemble in the window."""

import numpy as np
from PySide6.QtWidgets import QMessageBox
from tables import patients, write

import neurowire as nw
from neurowire.gui import hand_edits


def test_the_canvas_shows_the_chosen_member_while_try_it_answers_for_them_all(user, tmp_path):
    project = nw.Project.from_data(write(tmp_path / "a.csv", patients()), "ill")
    project.train(2, members=3)
    example = project.data.x[project.data.split.training[:1]]
    arrays = project.model.preparation.for_the_engine(example)
    each = [member.answers(arrays)[0][0, 0] for member in project.model.members]
    user.show(project)
    chooser = user.work.member_chooser.members
    assert chooser.isVisible()
    assert chooser.currentText() == "member 1 of 3"

    chooser.setFocus()
    user.press("Down")
    user.settle()
    assert chooser.currentText() == "member 2 of 3"
    output = user.document.network["Output"].id
    np.testing.assert_allclose(user.document.snapshot.insides[output][1], each[1], atol=1e-5)
    together = np.mean(each)
    assert f"{max(together, 1 - together):.0%}" in user.open_tab("Try it").answer.text()

    user.document.change_settings(members=1)
    user.settle()
    assert not chooser.isVisible()


def test_undoing_a_weight_that_was_set_gives_each_member_its_own_back(user, tmp_path):
    project = nw.Project.from_data(write(tmp_path / "a.csv", patients()), "ill")
    project.train(2, members=3)
    digest = project.model.digest
    user.show(project)
    user.answer(QMessageBox.StandardButton.Yes)
    hand_edits.set_weight(user.document, user.window, (user.document.network["Output"].id, None), 0, 2.0)
    weights = user.project(nw.Project.get_weights)
    assert [weights[f"Output.bias{ending}"][0] for ending in ("", "#2", "#3")] == [2, 2, 2]
    user.press("Ctrl+Z")
    assert user.project(lambda project: project.model.digest) == digest


def test_a_single_network_has_no_chooser(user):
    user.start("moons")
    assert not user.work.member_chooser.isVisible()
