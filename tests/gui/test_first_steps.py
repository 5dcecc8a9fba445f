"""What a beginner reads in the tutorial and the first lesson is whole, and up to date."""

from PySide6.QtCore import QPointF

import neurowire as nw
from neurowire.gui.plots.examples import RowList


def test_the_ways_to_start_leave_no_tile_alone_on_its_line(user):
    user.window.resize(1229, 691)
    cards = user.window.start_page.cards
    user.wait(lambda: cards["blank"].y() > cards["lesson"].y())
    assert cards["blank"].y() == cards["pictures"].y()


def test_a_mistaken_guess_is_not_cut_off_before_the_right_answer(user):
    user.show(nw.Project.from_example("breast-cancer"))
    user.press("F10")
    tab = user.open_tab("Results")
    user.wait(lambda: any(one.isVisible() and one.texts() for one in tab.findChildren(RowList)))
    (rows,) = (one for one in tab.findChildren(RowList) if one.isVisible())
    assert any(guess.startswith("×") for guess, *_ in rows.texts())
    assert rows.columnWidth(0) >= rows.sizeHintForColumn(0)


def test_the_truth_table_marks_the_row_that_is_on_the_canvas(user):
    user.show(nw.Project.from_example("or"))
    table = user.work.training_tab.weights.table

    def marked():
        return [index.row() for index in table.selectionModel().selectedRows()]

    user.click(user.at(table.viewport(), table.visualRect(table.model().index(1, 0)).center()))
    user.press("Ctrl+]")
    user.wait(lambda: marked() == [2])
    assert user.document.focus.row == 2


def test_the_pad_is_read_again_after_an_edit(user):
    user.show(nw.Project.from_example("mnist-dense"))
    tab = user.open_tab("Try it")
    user.drag(*(user.at(tab.pad, tab.pad.paper.topLeft() + QPointF(x, y)) for x, y in ((8, 9), (38, 9), (20, 52))))
    user.wait(lambda: tab.marks)
    user.settle()
    before = tab.marks
    user.click(user.node("Hidden"))
    user.fill(user.work.inspector.form.fields["units"], "8")
    user.wait(lambda: tab.marks is not before)
    user.wait(lambda: tab.answer.caption.text().startswith(f"{tab.marks[-1].answer}, "))
