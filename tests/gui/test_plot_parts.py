"""The parts that plots are built from, each without a window round it."""

import itertools
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QFontMetricsF, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

import neurowire as nw
from neurowire.charts.chart import Chart, Series
from neurowire.charts.svg import Axis, Drawing
from neurowire.evaluation.listings import Listing
from neurowire.explain.sketching import with_stroke
from neurowire.gui import theme
from neurowire.gui.actions.saving_plots import as_file
from neurowire.gui.plots.chart import ListingPlot
from neurowire.gui.plots.gallery import Gallery
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.axes import Axes
from neurowire.gui.plots.parts.legend import Key, Legend
from neurowire.gui.plots.spread import Histogram
from neurowire.gui.refresher import Refresher


@pytest.fixture
def show(qtbot, themed):
    def shown(widget, width, height):
        qtbot.addWidget(widget)
        widget.resize(width, height)
        widget.show()
        qtbot.wait(5)
        return widget

    return shown


def turn_wheel(widget, eighths, pixels=0):
    place = QPointF(10, 10)
    buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    event = QWheelEvent(
        place, place, QPoint(0, pixels), QPoint(0, eighths), *buttons, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(widget, event)


def test_small_steps_of_a_touchpad_add_up_to_lines_of_a_gallery(show):
    gallery = show(Gallery(np.zeros((200, 4, 4), np.uint8), "Pictures"), 300, 160)
    gallery.show_examples(np.arange(200), lambda place: ("", False))
    for _ in range(30):
        turn_wheel(gallery, -12)
    assert gallery.bar.value() == 3  # 30 × 12 ÷ 120
    turn_wheel(gallery, 120)
    assert gallery.bar.value() == 2
    for _ in range(50):
        turn_wheel(gallery, -4, pixels=-2)
    assert gallery.bar.value() == 3  # 100 pixels, of lines that are about 78 high


@pytest.mark.parametrize("scale", [1, 2])
def test_an_axis_s_label_never_touches_its_ticks_and_all_of_it_is_in_sight(show, monkeypatch, qtbot, scale):
    monkeypatch.setattr(theme, "scale", scale)
    plot = show(Axes("income", "a long name for what is measured (in its unit)"), 300 * scale, 130 * scale)
    for heights in ((0, 1), (-2_500_000, 100), (0.00012, 0.00013)):
        plot.setRange(yRange=heights, padding=0)
        qtbot.wait(5)
        label = plot.up.label.sceneBoundingRect()
        widest = max(map(QFontMetricsF(theme.font(11 * scale)).horizontalAdvance, plot.up.ticks.values()))
        assert len(plot.up.ticks) >= 2
        assert label.right() + 2 < plot.getViewBox().sceneBoundingRect().left() - 4 * scale - widest
        assert plot.sceneRect().contains(label)


def test_a_crowded_legend_keeps_to_its_room_and_says_how_many_it_leaves_out(show, qtbot):
    legend = Legend()
    plot = QWidget()
    both = show(legend.above(plot), 300, 200)
    legend.show_entries([Key("mark", f"class {n}", theme.INK) for n in range(40)], [Key("note", "the rest held")])
    qtbot.wait(5)
    *named, more, note = (entry.words for entry, _ in legend.placed)
    assert (more, note) == (f"and {40 - len(named)} more", "the rest held")
    assert legend.geometry().bottom() < plot.geometry().top() < 70
    assert not any(a.intersects(b) for (_, a), (_, b) in itertools.combinations(legend.placed, 2))
    both.resize(1200, 600)
    qtbot.wait(5)
    assert len(legend.placed) == 41


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e6), st.integers(1, 900))
def test_any_axis_has_two_ticks_at_least(low, span, length):
    ticks = Axis(low, low + span, 0, length).ticks(30)
    assert len(ticks) >= 2
    assert low - 1e-6 <= min(ticks) < max(ticks) <= low + span + 1e-6


def test_a_short_chart_leaves_out_the_bars_whose_names_would_touch_and_says_so():
    names = [f"column {n}" for n in range(10)]
    chart = Chart("", "", "change", "", [Series("bars", np.arange(10.0) - 3, np.arange(10))], names)
    texts = {
        one.text: float(one.get("y")) for one in ElementTree.fromstring(Drawing(chart, 300, 120).svg()) if one.text
    }
    heights = [texts[name] for name in names if name in texts]
    assert np.diff(heights).min() >= 11
    assert {f"+{10 - len(heights)} more", "raises it", "lowers it"} <= set(texts)


@pytest.mark.parametrize("width", [900, 620, 470])
def test_a_listing_folds_its_cells_to_keep_its_last_column_in_sight(show, width):
    plot = show(ListingPlot(), width, 200)
    headers = ["clinic", "Rows", "Cases", "Accuracy (95% interval)", "Sensitivity", "Specificity"]
    plot.show_listing(Listing("By clinic", headers, [["South", "14", "7", *["85.7% (60.1% to 96.0%)"] * 3]]))
    table = plot.table
    assert table.horizontalHeader().length() <= table.viewport().width()
    shown = table.cells.data(table.cells.index(0, 5))
    assert re.sub(r"\s", " ", shown) == "85.7% (60.1% to 96.0%)"
    metrics = QFontMetricsF(theme.font(12))
    assert max(map(metrics.horizontalAdvance, shown.split("\n"))) < table.columnWidth(5)


def test_a_histogram_counts_each_example_once_however_many_numbers_it_has(show):
    y = np.random.default_rng(0).normal(size=(50, 7))
    (target,) = nw.Project.from_arrays(y[:, :2], y, []).model.preparation.targets
    plot = show(Histogram(target), 300, 200)
    plot.show_answers(y)
    assert plot.bars.opts["height"].sum() == 50
    assert plot.plot.across.labelText == "mean of 7 values"


def test_a_view_does_not_wait_its_turn_to_show_what_another_already_shows(show):
    widget = show(QWidget(), 10, 10)
    refresher = Refresher(widget, busy=lambda: True)
    refresher.stop()
    latest = [object()]
    drawn = {}
    refresher.follow(widget, lambda: latest[0], lambda: drawn.update(canvas=latest[0]), 1000)
    refresher.follow(widget, lambda: latest[0], lambda: drawn.update(gallery=latest[0]), 1000)
    refresher._views[0].at = -1e9  # only the canvas is due
    refresher._views[1].at = 1e18
    refresher.tick()
    refresher.tick()
    assert drawn == {"canvas": latest[0], "gallery": latest[0]}


def test_a_stroke_is_a_straight_line_in_one_channel_and_may_lengthen_a_recording():
    example = np.array([[1, 5], [2, 6], [np.nan] * 2, [np.nan] * 2, [np.nan] * 2, [np.nan] * 2])
    drawn = with_stroke(example, 0, (4, 30), (2, 10))
    np.testing.assert_equal(drawn, [[1, 5], [2, 6], [10, 6], [20, 6], [30, 6], [np.nan] * 2])
    assert np.isnan(example[2:]).all()


def test_a_saved_line_stays_inside_its_axes_and_needs_no_special_strokes(show):
    plot = Axes("epoch", "loss")
    plot.plot([0, 1, 2, 3, 4], [50, 0.5, np.nan, 0.2, 0.1], pen="#123456", connect="finite")
    plot.setRange(xRange=(0, 4), yRange=(0, 1), padding=0)
    saved = ElementTree.fromstring(as_file(show(Panel("Curves", plot), 600, 400), ".svg"))
    (line,) = (path for group in saved.iter() if group.get("stroke") == "#123456" for path in group)
    heights = [float(y) for y in re.findall(r",(-?[\d.e-]+)", line.get("d"))]
    assert np.array(heights) / plot.getViewBox().height() == pytest.approx([0, 0.5, 0.8, 0.9], abs=0.01)
    assert line.get("vector-effect") == "none"
