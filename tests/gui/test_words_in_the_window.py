"""Typing a text, and seeing which of its words mattered."""

import neurowire as nw
from neurowire.gui.plots.marked_words import MarkedWords


def strongest_word(panel):
    rows = list(panel.numbers())[1:]
    return max(rows, key=lambda row: row[2])[1] if rows else None


def test_a_typed_message_is_sorted_and_its_words_are_marked(user):
    project = nw.Project.from_example("messages")
    project.train(2)
    user.show(project)
    tab = user.open_tab("Try it")
    box = tab.editor.boxes[0]
    user.click(user.at(box.viewport()))
    user.press("Ctrl+A")
    user.type("<b> my invoice ", then="Space")
    panel = tab.findChild(MarkedWords)
    user.wait(lambda: strongest_word(panel) == "invoice")
    assert box.toPlainText() == "<b> my invoice  "
    assert panel.page.toPlainText() == "<b> my invoice"
    user.wait(lambda: "bill" in tab.answer.text())

    user.open_tab("Results")
    view = user.open_view("Why")
    user.wait(lambda: view.plots[1].paper.chart is not None)
    assert {"pay", "invoice", "charge", "fee", "bill"} & set(view.plots[1].paper.chart.names)
    assert strongest_word(view.words) == "invoice"
