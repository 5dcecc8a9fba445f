import math
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QPointF, Qt
from samples import same_weights

import neurowire as nw
from neurowire import edits
from neurowire.gui import hand_edits


def weights(user):
    return {name: array.item() for name, array in user.project(nw.Project.get_weights).items()}


def test_dragging_or_typing_a_weight_changes_every_value_and_can_be_undone(user):
    user.start("and")
    start = weights(user)
    user.drag(user.pill("A", "A and B"), user.pill("A", "A and B") - QPoint(0, 200))
    user.double_click(user.bias("A and B"))
    user.type("-0,25")
    user.press("Ctrl+]", "Ctrl+]")
    user.settle()
    now, look = weights(user), user.wire_item("A", "A and B").look
    assert now["A and B.kernel.A"] == pytest.approx(start["A and B.kernel.A"] + 5, abs=0.02)
    assert (look.label, look.weight) == (f"× {now['A and B.kernel.A']:+.2f}", now["A and B.kernel.A"])
    assert now["A and B.bias"] == -0.25
    assert (user.item("A").value, user.item("A and B").words[0]) == (1, "1")
    user.press("Ctrl+Z", "Ctrl+Z")
    assert weights(user) == start


def test_locking_and_silencing(user):
    user.start("xor")
    user.click(user.node("Hidden 2"))
    user.click(user.work.inspector.buttons["silence"])
    user.click(user.pill("A", "Hidden 1"))
    user.press("Ctrl+Shift+K", "F7", "F7", "F7", "F7")
    before = weights(user)
    user.train()
    assert user.wire_item("A", "Hidden 1").look.locked
    assert user.item("Hidden 2").value == 0
    unmoved = {name for name, value in weights(user).items() if value == before[name]}
    assert unmoved == {
        "Hidden 1.kernel.A",
        "Hidden 2.kernel.A",
        "Hidden 2.kernel.B",
        "Hidden 2.bias",
        "A xor B.kernel.Hidden 2",
    }


def test_looking_inside_splitting_training_and_undoing_the_split_keep_what_was_learned(user):
    user.start("circles")
    user.double_click(user.node("Hidden"))
    user.settle()
    assert [bundle.drawn for bundle in user.canvas.board.bundles.values()] == [8, 8, 8]
    np.testing.assert_array_equal(user.item("Hidden").values, user.document.snapshot.insides[user.network["Hidden"].id])
    user.click(user.work.inspector.buttons["split"])
    assert len(user.selected()) == 8
    user.press("F7", "F7", "F7")
    user.train()
    trained = user.project(nw.Project.evaluate)
    user.click(user.work.inspector.buttons["group"])
    assert user.project(nw.Project.evaluate) == trained
    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.network == nw.Project.from_example("circles").network
    assert user.project(nw.Project.evaluate) == trained


def test_clicking_the_map_adds_points_of_either_class_to_train_on(user):
    user.start("moons")
    plot, rows = user.work.training_tab.predictions, len(user.document.data.split.training)
    for x, button in ((0, Qt.MouseButton.LeftButton), (1, Qt.MouseButton.RightButton)):
        place = plot.plot.mapFromScene(plot.plot.getViewBox().mapViewToScene(QPointF(x, 0.5)))
        user.hover(user.at(plot.plot.viewport(), place))
        user.click(user.at(plot.plot.viewport(), place), button=button)
    user.settle()
    x, labels = user.project(lambda project: project.data.added)
    np.testing.assert_allclose(x, [[0, 0.5], [1, 0.5]], atol=0.03)
    assert labels["Class"].tolist() == ["lower", "upper"]
    assert user.project(lambda project: project.trainer.batches.rows) == rows + 2
    user.wait(lambda: len(plot.points.getData()[0]) == rows + 2)
    assert user.document.is_modified
    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.project(lambda project: project.data.original) is None


def test_a_point_added_while_the_engine_is_busy_is_still_drawn(user):
    user.start("moons")
    plot, document, go_on = user.work.training_tab.predictions, user.document, threading.Event()
    rows = len(document.data.split.training)
    document.engine.tell(lambda live: go_on.wait(30))
    document.change_data("Add a point", document.data.with_example(np.zeros(2), {"Class": "lower"}))
    plot.redraw()
    go_on.set()
    user.wait(lambda: len(plot.points.getData()[0]) == rows + 1)


def test_the_sweater_can_be_trained_to_ones_own_taste(user):
    user.start("sweater")
    tab = user.open_tab("Try it")
    for key, answer in (("End", "yes"), ("Home", "no")):  # someone who wears one only in the heat
        tab.editor.sliders[0].setFocus()
        user.press(key)
        user.click(tab.tell[answer])
        user.settle()
    user.click(user.at(tab.only, QPoint(6, tab.only.height() // 2)))
    user.train()
    assert weights(user)["Sweater?.kernel.Temperature"] > 0
    assert "100.0% right on your own examples" in user.work.top_bar.words.text()


def test_it_never_learns_from_a_held_out_row(user):
    user.start("sweater")
    user.document.show_example(int(user.document.data.split.test[0]))
    user.open_tab("Try it")
    assert not user.tab("Try it").tell["yes"].isEnabled()
    user.press("F8", "Shift+F8")
    user.settle()
    assert user.document.stage == "Adjust"
    assert not user.tab("Step through").apply.isVisible()


def test_every_number_in_the_step_through_is_the_arithmetic(user):
    project = nw.Project.from_example("xor")
    project.network = edits.remove(project.network, [f"Hidden {number}" for number in range(3, 7)])
    project.settings = project.settings.changed(optimizer="sgd", learning_rate=0.5)
    start = {"Hidden 1": (0.5, -0.4, 0.1), "Hidden 2": (-0.3, 0.8, 0.2), "A xor B": (0.7, -0.6, -0.1)}
    names = [name for name in project.get_weights() if name.rpartition(".kernel")[0] in start or name.endswith("bias")]
    project.set_weights(
        {n: np.full((1,) * (1 + ("kernel" in n)), v) for n, v in zip(names, np.ravel([*start.values()]), strict=True)}
    )
    user.show(project)
    user.document.show_example(2)  # A = 1 and B = 0, so the right answer is 1

    sum1, sum2 = 0.5 * 1 - 0.4 * 0 + 0.1, -0.3 * 1 + 0.8 * 0 + 0.2
    h1, h2 = math.tanh(sum1), math.tanh(sum2)
    total = 0.7 * h1 - 0.6 * h2 - 0.1
    answer = 1 / (1 + math.exp(-total))
    loss, blame = -math.log(answer), answer - 1
    blame1, blame2 = blame * 0.7 * (1 - h1**2), blame * -0.6 * (1 - h2**2)
    new_h1, new_h2 = math.tanh(sum1 - 2 * 0.5 * blame1), math.tanh(sum2 - 2 * 0.5 * blame2)
    new_total = (0.7 - 0.5 * blame * h1) * new_h1 + (-0.6 - 0.5 * blame * h2) * new_h2 + (-0.1 - 0.5 * blame)
    new_loss = math.log(1 + math.exp(-new_total))

    def n(number):
        return f"{round(number, 3) + 0:g}".replace("-", "−")

    def page(stage):
        user.click(next(button for words, button in tab.stages.buttons.items() if stage in words))
        user.settle()
        return [[cell for cell in row if cell] for row in tab.table.texts()], tab.words.text().replace("\xa0", " ")

    tab = user.open_tab("Step through")
    assert page("Inputs")[0] == [["A", "1"], ["B", "0"]]
    for node, terms, own_sum, value, own_blame in [
        ("A xor B", [("Hidden 1", h1, 0.7), ("Hidden 2", h2, -0.6), ("Bias", 1, -0.1)], total, answer, blame),
        ("Hidden 1", [("A", 1, 0.5), ("B", 0, -0.4), ("Bias", 1, 0.1)], sum1, h1, blame1),
        ("Hidden 2", [("A", 1, -0.3), ("B", 0, 0.8), ("Bias", 1, 0.2)], sum2, h2, blame2),
    ]:
        user.click(user.node(node))
        rows, words = page("Decide")
        assert rows == [*([name, n(x), n(w), n(x * w)] for name, x, w in terms), ["Sum", n(own_sum)]]
        assert f"The sum is {n(own_sum)}." in words
        assert words.endswith(f"turns that into {n(value)}.")

        rows, words = page("Loss")
        assert rows == [["Answer", f"{n(answer)} (1)", "1", n(loss)]]
        assert f"−log({answer:.3f}) = {n(loss)}" in words
        assert user.item("A xor B").marks.truth == 1

        rows, words = page("Blame")
        assert [row[:4] for row in rows] == [[name, n(own_blame), n(w), n(own_blame * w)] for name, _, w in terms[:2]]
        if node == "A xor B":
            assert f"({n(answer)} − {n(1)}) = {n(blame)}" in words
            assert [row[4:] for row in rows] == [[n(1 - h1**2), n(blame1)], [n(1 - h2**2), n(blame2)]]
        else:
            slope = 1 - value**2
            assert (
                f"back {n(own_blame / slope)}. Its slope is {n(slope)}, which makes its blame {n(own_blame)}" in words
            )
        assert user.item(node).blame_words == f"blame {n(own_blame)}"
        assert user.wire_item("Hidden 2", "A xor B").look.blame == pytest.approx(0.6 / 0.7)

        rows, words = page("Adjust")
        assert rows == [
            [name, n(own_blame), n(x), n(own_blame * x), n(w), n(-0.5 * own_blame * x), n(w - 0.5 * own_blame * x)]
            for name, x, w in terms
        ]
        assert f"from {n(loss)} to {n(new_loss)}" in words

    user.click(tab.apply)
    assert weights(user)["Hidden 2.kernel.A"] == pytest.approx(-0.3 - 0.5 * blame2)
    assert page("Loss")[0][0][-1] == n(new_loss)


def test_blame_runs_backwards_along_the_wires(user):
    user.start("sweater")
    user.press("F8", "F8", "F8", "F8")
    pulses = user.canvas.board.pulses
    user.wait(lambda: len(pulses.dots) == 4)
    first = pulses.dots[0].x()
    user.wait(lambda: pulses.dots and pulses.dots[0].x() != first)
    assert pulses.dots[0].x() < first


def test_new_columns_and_outputs_take_what_is_not_yet_used(user):
    user.start("ride-share")
    user.click(user.node("Driver"))
    user.click(user.node("Fare"), Qt.KeyboardModifier.ShiftModifier)
    user.press("Del")
    user.drag(user.block("Input column"), user.on_canvas(60, 60))
    user.drag(user.block("Output"), user.on_canvas(800, 330))
    assert (user.network["Driver"].layer.column, user.network["Fare"].layer.target) == ("Driver", "Fare")


KEYS = [
    "Ctrl+D",
    "Del",
    "Ctrl+M",
    "Ctrl+Shift+K",
    "Ctrl+U",
    "Ctrl+Shift+U",
    "Ctrl+T",
    "Ctrl+Down",
    "Ctrl+.",
    "Ctrl+I",
    "Ctrl+Z",
]


@settings(max_examples=25)
@given(st.data())
def test_any_run_of_edits_undoes_to_where_it_began(user, data):
    project = nw.Project.from_example(data.draw(st.sampled_from(["xor", "circles", "feedback"])))
    project.train(2)
    network, before = project.network, project.get_weights()
    user.show(project)
    for _ in range(data.draw(st.integers(3, 12))):
        nodes = [node.id for node in user.network.nodes]
        if not nodes:
            break
        user.document.selection.select(
            data.draw(st.sets(st.sampled_from(nodes + list(user.network.wire_by_id)), min_size=1, max_size=3))
        )
        action = data.draw(st.sampled_from([*KEYS, "wire", "wire", "weight", "add"]))
        if action == "wire":
            user.canvas.editing.wire(data.draw(st.sampled_from(nodes)), data.draw(st.sampled_from(nodes)))
        elif action == "add":
            user.canvas.editing.add(data.draw(st.sampled_from([nw.Neuron, nw.Dense, nw.Dropout, nw.Column])))
        elif action == "weight" and (owners := list(user.document.lowered.owned)):
            user.settle()
            hand_edits.set_weight(user.document, user.window, data.draw(st.sampled_from(owners)), 0, 1.5)
        elif action in KEYS:
            user.press(action)
    while user.document.undo_stack.canUndo():
        user.press("Ctrl+Z")
    assert user.network == network
    assert same_weights(user.project(nw.Project.get_weights), before)
    assert not user.failures
