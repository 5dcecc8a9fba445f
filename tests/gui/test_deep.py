import numpy as np
import pytest
from kinds import marked
from PySide6.QtCore import Qt
from samples import CASES, case, same_weights, small_project

import neurowire as nw


def cards(user):
    return sorted(node.name for node in user.document.network.shown.nodes)


def test_fold_duplicate_open_and_undo(user):
    user.show(small_project([nw.Dense(4), nw.Dense(5)]))
    before, names = user.project(nw.Project.get_weights), cards(user)
    user.click(user.node("Dense"))
    user.click(user.node("Dense 2"), Qt.KeyboardModifier.ShiftModifier)
    user.press("Ctrl+E")
    assert cards(user) == ["Group", "Input", "Output"]
    user.press("Ctrl+D")
    assert cards(user) == ["Group", "Group 2", "Input", "Output"]
    assert len(user.document.network.nodes) == 6
    user.press("Ctrl+Z")
    user.double_click(user.node("Group"))
    assert cards(user) == names
    user.press("Ctrl+Z", "Ctrl+Z")
    assert not user.document.network.groups
    assert same_weights(user.project(nw.Project.get_weights), before)


def test_a_frozen_layer_does_not_learn(user):
    user.show(small_project())
    before = user.project(nw.Project.get_weights)
    user.click(user.node("Dense"))
    user.press("Ctrl+Shift+F")
    user.train()
    for name, weights in user.project(nw.Project.get_weights).items():
        assert np.array_equal(weights, before[name]) == name.startswith("Dense.")


def test_the_button_sets_the_rate_that_python_finds(user):
    user.show(small_project())
    user.click(user.at(user.work.training.find_rate))
    rate = small_project().find_learning_rate()
    user.wait(lambda: user.document.settings.learning_rate == rate)
    assert rate != small_project().settings.learning_rate


USUAL = {
    "loops",
    "separable, pooled and enlarged",
    "residual",
    "stacked recurrent",
    "shares of the steps",
    "next token",
}


@pytest.mark.parametrize("name", marked(list(CASES)[15:], USUAL))
def test_each_block_has_a_live_picture_and_can_be_inspected(user, name):
    project = case(name)[0]
    project.network = nw.edits.tidy(project.network)
    user.show(project)
    user.train()
    for node in user.document.network.shown.nodes:
        user.click(user.node(node.name))
        user.settle()
        user.window.grab()  # the fixture fails the test if painting does
        assert node.id in user.document.selection.ids
