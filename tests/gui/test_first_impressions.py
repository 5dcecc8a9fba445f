"""What a newcomer meets first: searches, fixes, captions, the answers offered for teaching, and saved pictures."""

import io

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QPushButton

import neurowire as nw
from neurowire.gui import theme
from neurowire.gui.actions.saving_plots import as_file
from neurowire.gui.canvas.notice import ProblemNotice
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.screen_only import Hint
from neurowire.network import layout
from neurowire.network.problems import Problem


@pytest.fixture
def in_the_dark(qapp, themed):
    theme.apply(qapp, dark=True)
    yield
    theme.apply(qapp)


def saved(shown):
    return np.array(Image.open(io.BytesIO(as_file(shown, ".png"))).convert("RGB").reduce(8), int)


def test_a_caption_with_no_room_moves_under_its_heading_and_a_hint_does_not(qtbot, themed):
    qtbot.addWidget(panel := Panel("Measures", QLabel()))
    panel.resize(600, 200)
    panel.show()
    warning = "this is not a validated medical device"
    panel.caption.setText(warning)
    assert not panel.caption_below.isVisible()
    panel.resize(200, 200)
    qtbot.waitUntil(panel.caption_below.isVisible)
    assert panel.caption_below.text() == warning
    panel.caption.setText(Hint("click a cell to list all of its examples"))
    assert not panel.caption_below.isVisible()


def test_a_long_fix_is_written_whole_on_a_card(themed, monkeypatch):
    fix = 'Pad, and use 128 filters in "The second convolution"'
    notice = ProblemNotice(Problem(1, "The sizes differ.", {fix: lambda network: network}), 12, 130, 170)
    written = []
    monkeypatch.setattr("neurowire.gui.drawing.rounded", lambda *arguments: None)
    monkeypatch.setattr("neurowire.gui.drawing.text", lambda painter, box, words, *more: written.append(words))
    notice.paint(None)
    assert " ".join(written) == f"The sizes differ. {fix}"


def test_a_fix_in_the_inspector_makes_room_and_the_inspector_fits_its_panel(user):
    project = nw.Project.from_example("mnist-lenet")
    before = nw.edits.connect(project.network, "Strokes", "Shapes")
    project.network = before
    user.show(project)
    inspector = user.work.inspector
    assert inspector.width() <= inspector.parentWidget().width()
    assert not inspector.buttons["inside"].visibleRegion().isEmpty()

    user.click(user.node("Shapes") - QPoint(0, 62))
    user.settle()
    user.click(next(one for one in inspector.notice.findChildren(QPushButton) if one.text() == "Add pooling"))
    assert user.document.lowered.blocker is None
    footprints = layout.footprints(user.network, user.document.preparation)
    boxes = {node.id: footprints[node.id].moved(*node.position) for node in user.network.nodes}
    (added,) = (node.id for node in user.network.nodes if node.id not in before)
    (onward,) = user.network.wires_out_of(added)
    assert boxes[onward.target].left - boxes[added].right >= layout.room_for(user.network, onward) - 0.1
    assert not any(boxes[added].overlaps(box) for node, box in boxes.items() if node != added)


def test_a_low_network_leaves_the_plots_more_height_until_a_layer_is_opened(user):
    user.start("moons")
    tabs = user.work.tabs
    assert tabs.height() > 350
    user.double_click(user.node("Hidden"))
    user.settle()
    assert tabs.height() < 300
    user.press("Esc")
    assert not user.document.focus.opened

    user.click(user.on_canvas(20, 20))
    handle = user.window.windowHandle()
    screen = QTest.createTouchDevice()
    left, right = user.on_canvas(40, 30), user.on_canvas(140, 30)
    QTest.touchEvent(handle, screen).press(0, left).press(1, right).commit()
    QTest.touchEvent(handle, screen).move(0, left).move(1, right + QPoint(4, 0)).commit()
    QTest.touchEvent(handle, screen).release(0, left).release(1, right + QPoint(4, 0)).commit()
    QTest.touchEvent(handle, screen).press(0, user.node("Hidden")).commit()
    QTest.touchEvent(handle, screen).release(0, user.node("Hidden")).commit()
    assert user.selected() == {"Hidden"}
    assert not user.document.focus.opened

    for typed, title in (("add", "Add"), ("skip", "Residual block")):
        user.fill(user.work.blocks.search, typed, then=None)
        assert user.work.blocks.list.currentItem().text().strip() == title


def test_try_it_offers_the_row_s_true_answer_and_doubts_a_value_far_from_the_data(user):
    x = np.linspace(0, 10, 60)[:, None]
    user.show(nw.Project.from_arrays(x, 100 + 3 * x[:, 0]))
    tab = user.open_tab("Try it")
    (field,) = tab.truths.values()
    user.wait(field.answer)
    assert field.answer() == pytest.approx(100 + 3 * x[user.document.focus.row, 0], abs=1e-3)
    user.fill(tab.editor.boxes[0], "5000")
    user.wait(tab.caution.isVisible)
    user.fill(tab.editor.boxes[0], "11")
    user.wait(tab.caution.isHidden)


def test_what_is_saved_in_the_dark_looks_as_it_does_in_the_light_but_for_the_user_s_pictures(user, qapp, in_the_dark):
    def pictures():
        user.show(nw.Project.from_example("mnist-dense"))
        user.wait(lambda: user.tab("Training"))
        user.settle()
        tab = user.tab("Training")
        return [saved(shown) for shown in (user.canvas, tab.weights, tab.predictions)]

    dark = pictures()
    svg = as_file(user.canvas, ".svg").decode()
    assert theme.PAPER not in svg
    assert all(f">{words}<" in svg for words in ("Hidden", "Which digit?", "128"))
    theme.apply(qapp)
    for from_the_dark, light in zip(dark, pictures(), strict=True):
        assert np.abs(from_the_dark - light).mean() < 4
