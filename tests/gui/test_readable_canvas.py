import itertools

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QNativeGestureEvent, QPainter, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import neurowire as nw
from neurowire import edits
from neurowire.gui import blocks, drawing, theme
from neurowire.gui.canvas.node_item import as_rect
from neurowire.network.layer import LAYERS, Layer

CTRL = Qt.KeyboardModifier.ControlModifier
PLAIN = Qt.KeyboardModifier.NoModifier


def assert_all_is_clear(board):
    """Every label is drawn, and on nothing else; and no wire touches a block between its two ends."""
    bodies = [item.box.translated(item.pos()) for item in board.nodes.values()]
    covered = [as_rect(item.covered) for item in board.nodes.values()]
    notices = [
        item.notice.box.translated(item.pos()) for item in board.nodes.values() if item.notice and item.floating_notice
    ]
    pills = [wire.pill.box for wire in board.wires.values() if wire.label]
    assert not any(pill.isEmpty() for pill in pills)
    assert not any(one.intersects(other) for one, other in itertools.combinations(covered + notices + pills, 2))
    for wire in board.wires.values():
        points = [wire.path.pointAtPercent(step / 100) for step in range(1, 100)]
        assert not any(box.contains(point) for box in bodies + notices for point in points)


def test_a_skip_connection_and_carelessly_dropped_blocks_can_be_read_without_tidying(user):
    user.start("mnist-dense")
    user.drag(user.block("Convolution"), user.wire("Digit", "Hidden"))
    user.connect("Digit", "Which digit?")
    user.drag(user.block("Dropout"), user.wire("Digit", "Which digit?"))
    user.drag(user.block("Dense layer"), user.node("Hidden") + QPoint(5, 5))
    user.drag(user.node("Convolution"), user.node("Digit") + QPoint(100, 10))
    user.press("Ctrl+0")
    user.canvas.zoom_by(1 / user.canvas.zoom)
    assert {("Digit", "Dropout"), ("Dropout", "Which digit?")} < user.wires()
    assert_all_is_clear(user.canvas.board)


def test_two_blocks_dropped_side_by_side_can_be_wired_and_then_part_for_the_label(user):
    user.show(nw.Project.blank())
    user.drag(user.block("Input"), user.on_canvas(500, 180))
    user.drag(user.block("Output"), user.on_canvas(660, 180))
    user.connect("Input", "Output")
    assert user.wire_item("Input", "Output").label == "28 × 28"
    assert_all_is_clear(user.canvas.board)


def test_text_is_legible_or_not_drawn_at_every_zoom_and_labels_stay_apart(user, monkeypatch):
    user.start("xor")
    user.document.edit("Add", lambda network: edits.add(network, nw.Dense(), position=(900, -300)))
    user.settle()
    assert_all_is_clear(user.canvas.board)
    drawn = []
    text = drawing.text

    def noted(painter, box, words, colour, size=12, *more, **named):
        drawn.extend([size * painter.worldTransform().m11()] if words else [])
        text(painter, box, words, colour, size, *more, **named)

    monkeypatch.setattr(drawing, "text", noted)
    counts = []
    for zoom in (1, 0.8, 0.66, 0.55, 0.4, 0.3, 0.15):
        user.canvas.zoom_by(zoom / user.canvas.zoom)
        user.canvas.centerOn(user.canvas.board.extent.center())
        drawn.clear()
        user.canvas.viewport().repaint()
        assert min(drawn, default=9) > 8.99
        counts.append(len(drawn))
        pills = [wire.pill.box for wire in user.canvas.board.wires.values()]
        assert not any(one.intersects(other) for one, other in itertools.combinations(pills, 2))
    assert counts[2] > 40 > counts[4] > counts[6] == 0


def test_a_long_network_is_shown_from_its_start_and_a_second_fit_shows_it_whole(user):
    project = nw.Project.from_arrays([[0.0], [1.0]] * 8, [0, 1] * 8, [nw.Dropout()] * 80)
    user.show(project)
    canvas = user.canvas
    user.wait(lambda: canvas.board.nodes)

    def is_in_sight(name):
        return canvas.viewport().rect().contains(canvas.mapFromScene(user.item(name).pos()))

    assert (is_in_sight("Input"), is_in_sight("Output")) == (True, False)
    readable = canvas.zoom
    canvas.fit_or_survey()
    assert (is_in_sight("Input"), is_in_sight("Output")) == (True, True)
    canvas.fit_or_survey()
    assert canvas.zoom == pytest.approx(readable)


def test_the_zoom_outlasts_a_change_of_tab_and_grows_with_the_text(user, monkeypatch):
    user.start("xor")
    zoom = user.canvas.zoom
    user.open_tab("Code")
    user.canvas.resize(user.canvas.width(), 200)
    assert user.canvas.zoom == zoom
    monkeypatch.setattr(theme, "scale", 1.5)
    user.canvas.fit()
    assert user.canvas.zoom > 1.2 * zoom


def test_two_fingers_pan_and_a_pinch_zooms(user):
    user.start("mnist-dense")
    canvas = user.canvas
    viewport = canvas.viewport()
    spot = QPointF(300, 200)
    on_screen = viewport.mapToGlobal(spot)

    def scroll(angle, pixels=(0, 0), keys=PLAIN, phase=Qt.ScrollPhase.NoScrollPhase):
        """Gives how far the network moved."""
        before = user.node("Hidden")
        event = QWheelEvent(
            spot, on_screen, QPoint(*pixels), QPoint(*angle), Qt.MouseButton.NoButton, keys, phase, False
        )
        QApplication.sendEvent(viewport, event)
        return (user.node("Hidden") - before).toTuple()

    assert scroll((14, 26), (7, 13), phase=Qt.ScrollPhase.ScrollUpdate) == (7, 13)
    assert scroll((40, -24)) == (20, -12)  # as X11 and Windows send it
    assert sum(scroll((0, 1))[1] for _ in range(20)) == 10
    assert canvas.zoom == 1
    scroll((0, 60), keys=CTRL)
    assert canvas.zoom == pytest.approx(1.15**0.5)

    canvas.fit()
    under = canvas.mapToScene(spot.toPoint())
    device = QPointingDevice.primaryPointingDevice()
    zoom = Qt.NativeGestureType.ZoomNativeGesture
    QApplication.sendEvent(viewport, QNativeGestureEvent(zoom, device, 2, spot, spot, on_screen, 0.25, QPointF()))
    assert canvas.zoom == pytest.approx(1.25)
    assert (canvas.mapFromScene(under) - spot.toPoint()).manhattanLength() <= 2

    canvas.fit()
    screen = QTest.createTouchDevice()
    left, right = user.on_canvas(300, 30), user.on_canvas(400, 30)
    handle = user.window.windowHandle()
    QTest.touchEvent(handle, screen).press(0, left).commit()
    QTest.touchEvent(handle, screen).move(0, left).press(1, right).commit()
    for spread in range(10, 60, 10):
        apart = QPoint(spread, 0)
        QTest.touchEvent(handle, screen).move(0, left - apart).move(1, right + apart).commit()
    QTest.touchEvent(handle, screen).release(0, left - apart).release(1, right + apart).commit()
    assert canvas.zoom == pytest.approx(200 / 100)


def test_every_block_has_its_own_icon_and_a_layer_of_ones_own_has_that_of_the_class_it_extends(themed):
    def pixels(kind):
        image = QImage(44, 44, QImage.Format.Format_RGB32)
        image.fill(0)
        with QPainter(image) as painter:
            blocks.icon(kind).paint(painter, image.rect())
        return bytes(image.constBits())

    class _Mine(Layer):
        pass

    class _Wider(nw.Dense):
        pass

    built_in = [kind for kind in LAYERS.values() if kind.__module__.startswith("neurowire")]
    assert len({pixels(kind) for kind in [*built_in, _Mine]}) == len(built_in) + 1
    assert pixels(_Wider) == pixels(nw.Dense)
