"""The views in which one makes new examples, fools a network, and counts who is missed."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF

import neurowire as nw
from neurowire.gui.tabs.results.misses_plot import in_words
from neurowire.gui.tabs.results.tab import TITLES


def is_offered(user, title):
    return not user.work.results_tab.list.isRowHidden(TITLES.index(title))


def test_the_ring_follows_the_mouse_and_the_arrow_keys_and_draws_what_is_there(user):
    project = nw.Project.from_example("digit-maker")
    project.train(1)
    user.show(project)
    view = user.open_view("Make new")
    plot = view.plot
    user.wait(lambda: plot.found)
    assert list(plot.labels) == list("0123456789")
    assert not is_offered(user, "Fool it")

    def place(across, up):
        return user.at(plot.viewport(), plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(across, up))))

    def made():
        user.settle()
        return user.document.snapshot.outcomes.new_example

    first = made()
    goal = plot.found.code_at((0.2, 0.7))
    user.drag(place(*first.code), place(*goal))
    dragged = made()
    assert dragged.code == pytest.approx(goal, abs=0.03)
    assert not np.array_equal(dragged.example, first.example)
    user.press("Right", "Shift+Down")
    assert made().code - dragged.code == pytest.approx([0.02, -0.1] * (plot.found.high - plot.found.low), abs=1e-5)
    assert np.ravel(plot.ring.getData()) == pytest.approx(made().code)

    view.kinds.setFocus()
    user.type("1", then=None)
    before = made()
    assert before.closest_kind == "1"
    user.click(user.work.top_bar.train)
    user.wait(lambda: not np.array_equal(user.document.snapshot.outcomes.new_example.example, before.example))
    assert user.document.status.running
    user.document.engine.pause()

    user.document.edit("Widen", lambda network: nw.edits.configure(network, "Two numbers", units=3))
    user.wait(lambda: user.document.snapshot and is_offered(user, "Rebuilt") and not is_offered(user, "Make new"))


def test_an_aimed_change_fools_a_digit_reader_and_noise_of_its_size_does_not(user):
    project = nw.Project.from_example("mnist-dense")
    project.train(2)
    user.show(project)
    user.document.show_example(54_028)
    user.open_tab("Results")
    view = user.open_view("Fool it")

    def answer():
        user.settle()
        return view.words[2][0]

    assert answer() == "It still says 3"
    view.slider.setFocus()
    user.press(*["PgUp"] * 7)
    assert answer() == "Now it says 5"
    assert view.limit.text() == "14 of 255"
    assert view.words[1][0] == "Magnified 9 times"
    user.click(view.switch.buttons["Random noise"])
    assert answer() == "It still says 3"
    user.click(view.next)
    assert user.document.focus.row == 54_029


def test_subgroups_count_each_groups_misses_and_false_alarms_as_the_threshold_moves(user):
    project = nw.Project.from_example("heart-clinic")
    project.train()
    data = project.data
    rows = data.split.validation
    chances = project.model.predict(data.x[rows])["heart disease"][:, 1]
    is_ill = data.targets["heart disease"][rows] == "yes"
    sex = data.table_columns["sex"]
    is_woman = sex.values[rows] == sex.labels.to_pylist().index("woman")
    user.show(project)
    view = user.open_view("Subgroups")

    def check(threshold):
        says_yes = chances > threshold
        missed, false_alarms = in_words(dict(view.misses.groups)["woman"])
        assert missed == f"{np.sum(is_woman & is_ill & ~says_yes)} missed, of 100"
        assert int(false_alarms.split()[0]) == np.sum(is_woman & ~is_ill & says_yes)
        assert view.overall.text() == f"In all, it is right for {np.sum(says_yes == is_ill)} of 1,000 patients."

    check(0.5)
    view.slider.setFocus()
    user.press(*["PgDown"] * 8)
    user.settle()
    check(0.1)
    user.click(user.at(view.misses, QPointF(100, 30)))
    assert len(user.work.results_tab.predictions.gallery.rows) == 500
    user.click(view.switch.buttons["Scores"])
    assert view.listing.table.isVisible()
    assert not view.misses.isVisible()
    user.click(view.switch.buttons["Counts"])
    user.click(user.work.results_tab.score)
    assert view.misses.isVisible()
    assert not view.slider.isEnabled()
