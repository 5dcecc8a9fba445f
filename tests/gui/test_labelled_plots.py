"""The plots and Try it in the window: what they say, how they are set, and how they are saved."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QAbstractButton

import neurowire as nw
from neurowire.gui.actions.saving_plots import as_file, as_image
from neurowire.gui.plots.parts.age_mark import AgeMark
from neurowire.live import memos
from neurowire.live.session import LiveSession

CLEAN = Path(__file__).parents[1] / "data/messy/clean.csv"


def saved_words(shown):
    texts = ElementTree.fromstring(as_file(shown, ".svg")).iter("{http://www.w3.org/2000/svg}text")
    return {one.text for one in texts}


def test_a_table_s_plots_are_labelled_and_are_saved_without_their_controls(user):
    user.show(nw.Project.from_example("penguins"))
    user.click(user.work.top_bar.step)
    user.settle()
    tab = user.work.training_tab
    assert tab.predictions.legend.words[:3] == ["Adelie", "Chinstrap", "Gentoo"]
    assert tab.predictions.legend.words[-1] == "4 other columns held as in this penguin"
    assert tab.curves.legend.geometry().bottom() < tab.curves.plot.geometry().top()

    place = tab.predictions.plot.geometry()
    assert {"Map", "Gentoo", "bill_length_mm", "bill_depth_mm"} <= saved_words(tab.predictions)
    assert "Axes" not in saved_words(tab.predictions)
    assert not {"Accuracy", "▶", "⋯", "drag to rewind"} & saved_words(tab.curves)
    assert as_image(tab.curves).width() > 2000
    assert tab.predictions.plot.geometry() == place
    assert "Penguin" in saved_words(user.canvas)
    assert "›" not in saved_words(user.canvas)
    assert "›" in user.item("Penguin").buttons

    user.open_tab("Results")
    matrix = user.open_view("Confusions").matrix
    assert matrix.caption.text() not in saved_words(matrix)
    why = user.open_view("Why")
    user.wait(lambda: why.plots[1].paper.chart)
    assert why.plots[1].paper.chart.title == f"As {why.columns.currentText()} changes"
    assert why.columns.width() > 120
    assert "Column" not in saved_words(why.plots[1])
    assert why.columns.isVisible()


def test_older_numbers_are_marked_while_it_trains_and_not_once_it_is_paused(user, monkeypatch):
    user.show(nw.Project.from_example("moons"))
    monkeypatch.setattr(memos, "SHARE", 1e-12)
    user.document.engine.ask(lambda live: live._snapshot_taker._memos.clear())
    user.document.engine.tell(lambda live: live.set_pace(200))
    user.click(user.work.top_bar.train)
    (mark,) = user.work.training_tab.predictions.findChildren(AgeMark)
    user.wait(lambda: mark.isVisible() and mark.text().startswith("As it was "))
    user.wait(lambda: any(words in user.work.top_bar.words.text() for words in ("Before training: ", " ago: ")))
    user.document.engine.tell(LiveSession.pause)
    user.settle()
    assert not mark.isVisible()
    assert ": " not in user.work.top_bar.words.text()


def test_a_category_is_chosen_and_a_number_and_a_date_are_typed(user):
    user.show(nw.Project.from_data(CLEAN, target="readmitted"))
    tab = user.open_tab("Try it")
    names = user.document.preparation.column_names
    age, clinic, date = (names.index(name) for name in ("age", "clinic", "visit_date"))
    wanted = user.document.snapshot.example.astype(float)
    user.fill(tab.editor.boxes[age], "123.5")
    tab.editor.boxes[clinic].setFocus()
    user.press("End", "Up")
    user.fill(tab.editor.boxes[date], "1971-01-01")
    user.fill(tab.editor.boxes[date], "soon")
    assert tab.editor.unread == ["visit_date"]
    user.settle()
    wanted[[age, clinic, date]] = 123.5, len(user.document.preparation.categories(clinic)) - 1, 365
    np.testing.assert_array_equal(user.document.snapshot.example, wanted)
    assert clinic not in tab.editor.sliders


def test_the_last_column_of_a_wide_table_can_be_set(user):
    x = np.random.default_rng(0).normal(size=(40, 70))
    user.show(nw.Project.from_arrays(x, x[:, 0] > 0, []))
    editor = user.open_tab("Try it").editor
    editor.pages.setFocus()
    user.press("End")
    user.settle()
    user.fill(editor.boxes[69], "8")
    user.settle()
    assert user.document.snapshot.example[69] == 8


def test_a_recording_is_drawn_with_the_mouse(user):
    user.show(nw.Project.from_example("feedback"))
    sketch = user.open_tab("Try it").editor
    before = user.document.snapshot.example[:, 0]

    def at(step, value):
        place = sketch.plot.mapFromScene(sketch.plot.getViewBox().mapViewToScene(QPointF(step, value)))
        return user.at(sketch.plot.viewport(), place)

    user.drag(at(2, 1), at(6, 1), at(6, 0.5))
    user.fill(sketch.step, "8")
    user.fill(sketch.value, "-3")
    user.settle()
    assert user.document.snapshot.example[:, 0] == pytest.approx([before[0], 1, 1, 1, 1, 0.5, before[6], -3], abs=0.03)


def test_in_a_short_tab_the_summary_stands_beside_the_views_and_a_menu_turns_them(user):
    user.show(nw.Project.from_example("moons"))
    tab = user.open_tab("Results")
    buttons = [one for one in tab.summary.findChildren(QAbstractButton) if one.isVisible()]
    tab.setFixedHeight(170)
    user.settle()
    assert tab.view("Confusions").height() == 170
    assert all(one.isVisible() for one in (*buttons, tab.words))
    tab.summary.views.setFocus()
    user.press("End")
    assert tab.view("Inside a layer").isVisible()
    tab.setFixedHeight(260)
    user.settle()
    assert tab.list.isVisible()
    assert all(one.isVisible() for one in (*buttons, tab.words))
