import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

import neurowire as nw
from neurowire import edits
from neurowire.gui.commands import COMMANDS

CHAIN = {("Digit", "Hidden"), ("Hidden", "Which digit?")}


@pytest.fixture
def user(user):
    user.start("mnist-dense")
    return user


def test_a_block_dropped_on_a_wire_goes_on_it_and_deleting_it_closes_the_gap(user):
    user.drag(user.block("Dropout"), user.wire("Hidden", "Which digit?"))
    assert user.wires() == {("Digit", "Hidden"), ("Hidden", "Dropout"), ("Dropout", "Which digit?")}
    user.press("Del")
    assert user.wires() == CHAIN


def test_a_loose_block_can_be_dragged_on_to_a_wire(user):
    user.drag(user.block("Max pooling"), user.on_canvas(15, 15))
    user.press("Ctrl+0")
    user.drag(user.node("Max pooling"), user.wire("Digit", "Hidden"))
    assert user.wire_item("Max pooling", "Hidden").label == "14 × 14"


def test_a_wire_dropped_on_empty_canvas_searches_for_the_next_block(user):
    user.drag(user.port("Digit", True), user.on_canvas(300, 355))
    user.type("conv")
    assert user.wires() == CHAIN | {("Digit", "Convolution")}


def test_an_illegal_wire_or_drop_is_refused_with_the_reason_at_the_cursor(user):
    user.drag(user.port("Hidden", True), user.node("Digit"), release=False)
    assert "is an Input" in user.canvas.reason.text()
    assert (user.at(user.canvas.reason, QPoint()) - user.node("Digit")).manhattanLength() < 40
    user.release(user.node("Digit"))
    user.drag(user.block("Convolution"), user.wire("Hidden", "Which digit?"))
    assert user.canvas.reason.isVisible()
    assert "needs a picture" in user.canvas.reason.text()
    assert not user.document.undo_stack.canUndo()


def test_a_problem_shows_at_its_node_and_one_click_fixes_it(user):
    user.drag(user.block("Convolution"), user.wire("Digit", "Hidden"))
    user.fill(user.work.inspector.form.fields["kernel_size"], "31")
    assert "31×31 kernel" in user.item("Convolution").card.problem.message
    user.press("F5")
    assert "cannot train yet" in user.work.banner.message.text()
    user.click(user.node_button("Convolution", "Pad the picture"))
    assert user.network["Convolution"].layer.padding == "same"
    assert not user.document.lowered.problems


def test_box_select_move_copy_paste_and_undo_everything(user):
    start = user.network
    user.drag(user.on_canvas(5, 5), user.node("Hidden"))
    assert user.selected() == {"Digit", "Hidden"}
    user.drag(user.node("Digit"), user.node("Digit") + QPoint(-20, 30))
    assert [user.network[name].position[1] for name in ("Digit", "Hidden", "Which digit?")] == [30, 30, 0]
    user.press("Ctrl+C", "Ctrl+V")
    assert user.wires() == CHAIN | {("Digit 2", "Hidden 2")}
    user.click(user.node("Digit 2"), Qt.KeyboardModifier.ShiftModifier)
    user.press("Ctrl+D", "Ctrl+X", "Ctrl+T")
    user.click(user.wire("Digit", "Hidden"))
    user.press("Del")
    end = user.network
    assert user.wires() == {("Hidden", "Which digit?"), ("Digit 2", "Hidden 2")}
    user.press(*["Ctrl+Z"] * 6)
    assert user.network == start
    user.press(*["Ctrl+Shift+Z"] * 6)
    assert user.network == end


def test_a_network_can_be_built_with_the_keyboard_alone(user):
    user.press("Ctrl+N")
    for search in ("input", "output", "conv", "pool", "dense"):
        user.press("Ctrl+B")
        user.type(search)
    assert [node.name for node in user.network.in_order()] == ["Input", "Convolution", "Max pooling", "Dense", "Output"]
    user.press("Left", "F2")
    user.type("Shrink")
    user.press("Ctrl+L")
    user.type("out")
    assert ("Shrink", "Output") in user.wires()
    before = user.network["Shrink"].position
    user.press("Ctrl+Down", "Shift+Left")
    assert user.network["Shrink"].position == (before[0], before[1] + 24)
    assert user.selected() == {"Convolution", "Shrink"}
    user.press("Ctrl+Shift+L")
    user.type("shrink output")
    user.press("Del")
    assert ("Shrink", "Output") not in user.wires()


def test_pan_zoom_and_fit(user):
    place = user.node("Hidden")
    user.drag(user.on_canvas(9, 9), user.on_canvas(59, 29), button=Qt.MouseButton.MiddleButton)
    assert user.node("Hidden") == place + QPoint(50, 20)
    QTest.wheelEvent(user.window.windowHandle(), user.node("Hidden"), QPoint(0, 240))
    assert user.canvas.zoom > 1.3
    assert (user.node("Hidden") - place - QPoint(50, 20)).manhattanLength() <= 2
    user.press("Alt+Left", "Ctrl+-", "Ctrl+0")
    assert (user.canvas.zoom, user.node("Hidden")) == (1, place)


def test_escape_cancels_a_drag(user):
    place = user.node("Hidden")
    user.drag(place, place + QPoint(40, 40), release=False)
    user.press("Esc")
    user.release(place + QPoint(40, 40))
    assert user.node("Hidden") == place


def test_the_palette_is_searchable_by_either_name(user):
    user.click(user.node("Digit"))
    user.fill(user.work.blocks.search, "maxpool2d")
    assert ("Digit", "Max pooling") in user.wires()


def test_a_new_block_never_takes_the_id_of_one_that_was_undone(user):
    user.drag(user.block("Dense layer"), user.wire("Digit", "Hidden"))
    undone = user.network["Dense"].id
    user.press("Ctrl+Z")
    user.drag(user.block("Dense layer"), user.wire("Digit", "Hidden"))
    assert user.network["Dense"].id != undone


def test_names_that_look_like_html_stay_text(user):
    name = "<b>x</b> & y"
    user.double_click(user.node("Hidden") - QPoint(0, 92))
    user.type(name)
    assert "&lt;b&gt;x" in user.item(name).toolTip()
    user.document.edit("Cut", lambda network: edits.disconnect(network, "Digit", name))
    labels = [label for label in user.work.findChildren(QLabel) if name in QLabel.text(label)]
    assert labels
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


def test_every_command_is_in_the_search_and_no_two_share_a_shortcut(user):
    keys = [key.toString() for action in user.window.commands.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    assert len(user.window.commands) == len(COMMANDS)
    user.press("Ctrl+K")
    user.type("duplic")
    assert user.network["Hidden 2"].layer == nw.Dense(128)
