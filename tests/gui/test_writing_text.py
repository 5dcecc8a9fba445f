"""A network that continues text, in the window."""

import numpy as np
import pytest
from dialogs import build, dialog, drop
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMessageBox

import neurowire as nw
from neurowire.gui.dialogs.table import TableDialog
from neurowire.gui.writing.review import TextDialog
from neurowire.lessons.screen import TABS
from neurowire.network import edits

WORDS = ["the", "nurse", "doctor", "sees", "calls", "a", "patient"]


@pytest.fixture
def file(tmp_path):
    random = np.random.default_rng(0)
    lines = (" ".join(random.choice(WORDS, random.integers(3, 12))) for _ in range(90))
    (path := tmp_path / "notes.txt").write_text(".\n".join(lines))
    return path


def choose(box, menu, words):
    box.menus[menu].activated.emit(box.menus[menu].findText(words))


def test_a_dropped_text_is_learned_rewound_continued_and_scored(user, file):
    drop(user, file)
    choose(dialog(user, TextDialog), "It is", "a table")
    choose(dialog(user, TableDialog), "Rows make", "plain text, to continue")
    build(user, dialog(user, TextDialog))
    sample = user.work.training_tab.predictions.page
    user.wait(sample.toPlainText)
    noise = sample.toPlainText()
    user.document.change_settings(epochs=8)
    user.train()
    learned = sample.toPlainText()
    assert learned.count("nurse") > noise.count("nurse")
    frames = user.document.status.frames
    user.document.engine.tell(lambda live: live.rewind(frames[0]))
    user.wait(lambda: sample.toPlainText() == noise)
    user.work.rewinder.back_to_now()
    user.wait(lambda: sample.toPlainText() == learned)

    tab = user.open_tab("Try it")
    user.fill(tab.page, "the nur", then="")
    user.settle()
    assert not user.document.status.running  # a space is text here, and not the key for Train
    assert user.document.preparation.text_of(user.document.snapshot.example) == "the nur"
    user.click(user.at(tab.bars, QPoint(60, 8)))
    assert tab.page.toPlainText() == "the nurs"
    user.click(tab.again)
    user.click(tab.temperature)
    tab.temperature.setFocus()
    user.press("Home")
    user.click(tab.go)
    user.wait(lambda: tab.go.text() == "Keep writing")
    assert tab.page.toPlainText() == user.project(lambda project: project.generate("the nur", 200, temperature=0))

    for name in TABS:
        user.open_tab(name)
    user.open_tab("Step through")
    walk = user.document.snapshot.walk
    assert walk.blame == pytest.approx((walk.value - walk.truth) / walk.blamed_steps, rel=1e-4)
    results = user.open_tab("Results")
    user.click(results.score)
    user.wait(lambda: "test letters" in results.words.text())
    user.settle()
    shown = results.view("Surprise").page.toPlainText().replace("↵  ", "\n")
    assert len(shown) > 200
    assert file.read_text().endswith(shown)
    assert not user.failures


def test_blocks_can_be_swapped_and_a_loose_transformer_takes_its_width(user, file):
    user.show(nw.Project.from_data(file))
    for name in ("Position", "Transformer", "Transformer 2"):
        user.click(user.node(name))
        user.press("Delete")
    user.canvas.fit()
    user.drag(user.block("LSTM"), user.wire("Embedding", "Layer norm"))
    assert not user.document.lowered.problems
    user.document.change_settings(epochs=2)
    user.train()
    assert user.project(lambda project: project.evaluate()["targets"]["next letter"]["learned"])

    user.drag(user.block("Transformer"), user.on_canvas(150, 30))
    user.canvas.fit()
    user.connect("LSTM", "Transformer")
    assert user.document.shapes[user.network["Transformer"].id] == (16, 128)
    assert user.network["Transformer attention"].layer.causal
    assert not user.failures


def test_a_network_that_was_wired_before_there_was_a_text_is_kept(user, file):
    project = nw.Project.from_arrays(np.zeros((20, 2)), np.arange(20) % 2)
    project.network = edits.chain([nw.Input(), nw.Embedding(output_dim=12), nw.Transformer(2), nw.Output()])
    user.show(project)
    drop(user, file)
    asked = user.answer(QMessageBox.StandardButton.Yes)
    build(user, dialog(user, TextDialog))
    assert "Which network" in asked[0]
    assert user.document.shapes[user.network["Transformer"].id] == (16, 12)
    assert user.network["Transformer attention"].layer.causal
    assert not user.document.lowered.problems
