"""Filling the window, folding panels, dragging dividers and enlarging the text."""

import pytest
from PySide6.QtCore import QPoint, QSettings, QSize
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QLabel
from small_lessons import lesson_from

from neurowire.gui import appearance, theme
from neurowire.gui.plots.panel import Panel
from neurowire.gui.widgets.controls import boxed, row
from neurowire.gui.widgets.filling import FillButton, Filling
from neurowire.gui.widgets.splitter import side_by_side
from neurowire.gui.window import MainWindow
from neurowire.lessons.screen import TABS
from neurowire.project.examples import examples


@pytest.fixture
def moons(user):
    user.start("moons")
    user.wait(lambda: user.tab("Training"))
    return user


@pytest.fixture
def projector(user, qapp, monkeypatch):
    """The tests' own screen is too small for larger text."""
    monkeypatch.setattr(appearance, "largest_size", lambda screen: 1.5)
    yield user
    theme.apply(qapp)


def share_of_the_window(user, widget):
    QApplication.processEvents()
    return widget.isVisible() * widget.width() * widget.height() / (user.window.width() * user.window.height())


def fill_button_of(widget):
    return next(one for one in widget.findChildren(FillButton) if one.target is widget)


def places(user):
    QApplication.processEvents()
    work = user.work
    widgets = work.blocks, work.canvas, work.tabs, work.training, work.training_tab.curves
    return [(user.at(widget, QPoint()), widget.size(), widget.isVisible()) for widget in widgets]


def drag_divider(user, before, by):
    """The one that comes before a widget."""
    splitter = before.parentWidget()
    start = user.at(splitter.handle(splitter.indexOf(before)))
    user.drag(start, start + by)


def test_the_canvas_each_tab_and_each_plot_fill_the_window_with_a_click_and_escape_comes_back(moons):
    usual = places(moons)
    for name in (*TABS[1:], TABS[0]):
        moons.open_tab(name)
        plots = [plot for plot in moons.tab(name).findChildren(Panel) if plot.isVisible()]
        for widget in [*plots, moons.work.tabs, moons.work.bench.canvas_area]:
            size = widget.size()
            moons.click(fill_button_of(widget))
            assert share_of_the_window(moons, widget) > 0.88
            moons.press("Esc")
            moons.qtbot.waitUntil(lambda widget=widget, size=size: widget.size() == size)
    assert places(moons) == usual


def test_keys_fill_the_window_and_what_fills_it_stays_live(moons):
    work = moons.work
    curves = work.training_tab.curves
    moons.press("F3")
    assert share_of_the_window(moons, work.canvas) > 0.85
    moons.press("Ctrl+2")
    assert moons.tab("Data").isVisible()
    assert work.canvas.isVisible()

    moons.press("Shift+F4", "Ctrl+1")
    assert share_of_the_window(moons, work.tabs) > 0.88
    work.banner.say("Something has happened.")
    assert work.banner.isVisible()
    moons.press("Shift+F4")
    assert work.banner.isVisible()

    moons.hover(moons.at(curves))
    curves.fill_button.setFocus()
    moons.press("F4")
    assert share_of_the_window(moons, curves) > 0.8
    assert curves.empty.isVisible()
    moons.press("F5")
    moons.wait(lambda: not curves.empty.isVisible())
    moons.press("F5", "F4")
    assert work.canvas.isVisible()

    moons.press("F11")
    assert moons.window.isFullScreen()
    assert moons.window.commands["full screen"].isChecked()
    moons.press("F11")
    assert not moons.window.isFullScreen()


def test_a_zoom_that_the_user_chose_outlasts_a_plot_filling_the_window(moons):
    moons.press("Ctrl+=", "Ctrl+=", "Alt+Left", "Alt+Left", "Alt+Left")
    view = moons.canvas.zoom, moons.canvas.centre
    moons.click(moons.work.training_tab.curves.fill_button)
    moons.press("Esc")
    assert (moons.canvas.zoom, moons.canvas.centre) == view


def test_what_is_shown_or_hidden_behind_a_filled_widget_is_so_afterwards(qtbot, themed):
    filled, stays, leaves, arrives = (QLabel(word) for word in ("filled", "stays", "leaves", "arrives"))
    qtbot.addWidget(area := boxed(row(filled, stays, leaves, arrives)))
    arrives.hide()
    area.show()
    filling = Filling.around(filled)
    filling.fill(filled)
    leaves.hide()
    arrives.show()
    assert [one.isVisible() for one in (stays, leaves, arrives)] == [False, False, False]
    filled.hide()
    qtbot.waitUntil(lambda: filling.filled is None)
    assert [one.isVisible() for one in (stays, leaves, arrives)] == [True, False, True]


def test_the_tab_bar_and_the_canvas_stay_still_when_the_tab_changes(moons):
    seen = set()
    for number in range(1, len(TABS) + 1):
        moons.press(f"Ctrl+{number}")
        moons.qtbot.wait(30)
        seen.add((moons.at(moons.work.tabs.tabBar()).toTuple(), moons.canvas.zoom, moons.canvas.centre.toTuple()))
    assert len(seen) == 1


def test_panels_fold_and_dividers_drag_and_that_is_remembered_until_it_is_reset(moons):
    usual = places(moons)
    work = moons.work
    panes = work.bench.panes
    for widget, after_the_divider, by, growth in (
        (work.blocks, work.bench.canvas_area, QPoint(40, 0), QSize(40, 0)),
        (panes["inspector"], panes["inspector"], QPoint(-50, 0), QSize(50, 0)),
        (panes["training"], panes["training"], QPoint(0, -60), QSize(0, 60)),
        (work.tabs, panes["tabs"], QPoint(0, -70), QSize(0, 70)),
    ):
        before = widget.size()
        drag_divider(moons, after_the_divider, by)
        assert (widget.size() - before).toTuple() == pytest.approx(growth.toTuple(), abs=2)
    width = work.canvas.width() + work.blocks.width()
    moons.click(panes["palette"].fold_button)
    assert not work.blocks.isVisible()
    assert work.canvas.width() == width - panes["palette"].strip.width()
    arranged = places(moons)

    moons.window.show_project(None)
    moons.start("moons")
    assert places(moons)[1:] == arranged[1:]
    moons.click(moons.work.bench.panes["palette"].strip)
    assert moons.work.blocks.width() == pytest.approx(usual[0][1].width() + 40, abs=2)

    moons.press("Alt+2", "Alt+4")
    assert not moons.work.inspector.isVisible()
    assert not moons.work.tabs.isVisible()
    moons.press("F2")
    assert moons.work.inspector.name.hasFocus()
    moons.window.commands["reset layout"].trigger()
    moons.settle()
    assert places(moons) == usual


@pytest.mark.parametrize("saved", ["{", "[1, 2]", '{"0": -5}', '{"0": 1e300}', '{"0": 99999, "7": 3}', '{"1": 1e-9}'])
def test_a_remembered_divider_that_makes_no_sense_leaves_every_part_in_sight(qtbot, themed, tmp_path, saved):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    QSettings().setValue("layout/dividers/trial", saved)
    parts = [QLabel("words") for _ in range(3)]
    qtbot.addWidget(splitter := side_by_side("trial", *zip(parts, (0, 1, 1), strict=True)))
    splitter.resize(600, 100)
    splitter.show()
    assert all(part.width() >= part.sizeHint().width() for part in parts)
    assert parts[-1].geometry().right() == 599


def test_panels_are_shown_by_name(moons):
    work = moons.work
    usual = places(moons)
    work.bench.show_only(["canvas", "training"])
    widgets = work.blocks, work.canvas, work.tabs, work.inspector, work.training
    assert [widget.isVisible() for widget in widgets] == [False, True, False, False, True]
    assert not any(pane.strip.isVisible() for pane in work.bench.panes.values())
    work.bench.show_only()
    moons.settle()
    assert places(moons) == usual


def test_larger_text_enlarges_the_network_and_keeps_the_selection_and_the_tab(projector):
    user = projector
    user.start("one-three-one")
    user.press("F8", "F8")
    user.click(user.node("Hidden 2"))
    stage = user.document.stage
    zoom = user.canvas.zoom
    train = user.work.top_bar.train
    letters = train.font().pixelSize()
    for _ in range(3):
        user.press("Ctrl+>")
    user.wait(lambda: user.work.top_bar.train is not train and user.tab("Step through"))
    user.settle()
    assert user.work.top_bar.train.font().pixelSize() == round(1.5 * letters)
    assert user.canvas.zoom > 1.2 * zoom
    assert user.selected() == {"Hidden 2"}
    assert user.document.stage == stage
    assert user.window.size() == QSize(1366, 745)
    assert {name for name, pane in user.work.bench.panes.items() if pane.is_folded} == {"palette", "inspector"}

    user.click(user.work.bench.panes["inspector"].strip)
    assert user.work.inspector.isVisible()
    assert user.window.size() == QSize(1366, 745)
    user.window.commands["test"].trigger()
    user.work.results_tab.open_view("Cross-validation")
    user.settle()
    user.click(user.work.results_tab.view("Cross-validation").listing.fill_button)
    old = user.work
    user.window.commands["normal size"].trigger()
    user.wait(lambda: user.work is not old and user.work.filling.filled)
    assert user.work.filling.filled is user.work.results_tab.view("Cross-validation").listing
    assert user.work.results_tab.heading.text() == "Test rows"


def test_a_size_and_a_place_from_a_larger_screen_are_brought_within_this_one(user, qtbot):
    screen = user.window.screen()
    QSettings().setValue("size", "2")
    assert appearance.wanted_size(screen) == appearance.largest_size(screen) < 2
    user.window.setGeometry(5000, 3000, 3800, 2100)
    user.window.placement.remember()
    second = MainWindow()
    second.placement.show()
    assert screen.availableGeometry().contains(second.geometry())
    second.close()
    second.deleteLater()


def test_the_start_page_shows_each_example_with_its_own_picture_and_a_sentence(user):
    """`python resources/draw_examples.py NAME` draws a new one's picture."""
    pictures = set()
    for example in examples():
        tile = user.card(example.name)
        assert tile.sentence == example.summary
        assert tile.height() >= tile.heightForWidth(tile.width())
        assert example.picture_file, example.name
        picture = tile.picture.toImage().convertToFormat(QImage.Format.Format_Alpha8)
        assert any(picture.constBits()), example.name
        pictures.add(example.picture_file.read_bytes())
    assert len(pictures) == len(examples())


def test_at_the_largest_text_a_lesson_with_no_show_keeps_the_data_tabs_buttons_whole(projector, tmp_path):
    user = projector
    for name in ("palette", "inspector"):
        QSettings().setValue(f"layout/panels/{name}", "open")
    for _ in range(3):
        user.window.commands["larger"].trigger()
    user.window.lessons.start(lesson_from(tmp_path, 'title = "T"\nstart.example = "penguins"\n[[steps]]\ntext = "a"'))
    user.wait(lambda: not user.window.lessons.guide.is_busy)
    user.window.resize(1366, 745)
    tab = user.work.open_tab("Data")
    user.wait(lambda: tab.about.text())
    user.settle()
    assert theme.scale == 1.5
    for button in (tab.columns, tab.score, tab.choose, tab.switch.buttons["Validation"]):
        assert button.width() >= button.sizeHint().width()
        assert button.visibleRegion().boundingRect() == button.rect()
