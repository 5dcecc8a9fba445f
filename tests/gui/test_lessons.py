"""Each lesson, done as its steps say. A script yields just before the action that should tick each step."""

import pytest
from pictures import write_x_rays
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from neurowire.errors import FileError
from neurowire.lessons import lesson_files


def tab(user, name):
    user.open_tab(name)


def set_weights(user, block, *values):
    user.click(user.node(block))
    user.settle()
    for box, value in zip(list(user.work.inspector.weights.content.boxes.values()), values, strict=False):
        if value is not None:
            user.fill(box, str(value))


def choose(user, block, option, words):
    user.click(user.node(block) - QPoint(0, 10))
    menu = user.work.inspector.form.fields[option]
    menu.setFocus()
    user.press("Space")
    user.press("Home", *["Down"] * menu.findText(words, Qt.MatchFlag.MatchStartsWith), "Return")
    assert menu.currentText().startswith(words)


def rate(user, value):
    user.fill(user.work.training.form.fields["learning_rate"], value)


def slide(user, number):
    user.tab("Try it").editor.sliders[number].setFocus()
    user.press("PgUp")


def nerve_cell(user):
    dendrite = user.at(user.work.lesson.content.figure, QPoint(20, 60))
    yield
    user.click(dendrite)
    yield
    for _ in range(3):
        user.click(dendrite)
    user.click(user.node("A"))
    yield
    user.click(user.node("A and B"))
    set_weights(user, "A and B", 1)
    yield
    set_weights(user, "A and B", None, 1)
    set_weights(user, "A and B", None, None, -0.5)
    yield
    set_weights(user, "A and B", None, None, -1.5)


def weights_and_bias(user):
    for column in ("Temperature", "Humidity", "Wind speed"):
        user.connect(column, "Sweater?")
    yield
    user.connect("Cloud cover", "Sweater?")
    yield
    user.drag(user.pill("Temperature", "Sweater?"), user.pill("Temperature", "Sweater?") + QPoint(0, 150))
    yield
    user.drag(user.bias("Sweater?"), user.bias("Sweater?") - QPoint(0, 85))
    tab(user, "Try it")
    yield
    slide(user, 0)
    yield
    user.train()
    yield
    user.click(user.tab("Try it").tell["no"])


def logic(user):
    user.press("F10")
    yield
    user.train()
    user.click(user.pill("A", "A xor B"))
    user.press("Del")
    yield
    user.click(user.pill("B", "A xor B"))
    user.press("Del")
    for source, target in [("A", "Either"), ("B", "Either"), ("A", "Both"), ("B", "Both"), ("Either", "A xor B")]:
        user.connect(source, target)
    yield
    user.connect("Both", "A xor B")
    yield
    set_weights(user, "Either", 1, 1, -0.5)
    set_weights(user, "Both", 1, 1)
    yield
    set_weights(user, "Both", None, None, -1.5)
    yield
    set_weights(user, "A xor B", 4, -8, -2)


def activations(user):
    yield
    user.train()
    yield
    choose(user, "Hidden", "activation", "Tanh")
    yield
    user.train()
    user.train()  # more training does not count while it is still tanh
    choose(user, "Hidden", "activation", "ReLU")
    yield
    user.train()
    yield
    choose(user, "Hidden", "activation", "Binary")


def backpropagation(user):
    user.press("F8")
    for _ in range(3):
        yield
        user.press("F8")
    yield
    user.click(user.node("Hidden 1"))
    yield
    user.press("F8")
    yield
    user.click(user.tab("Step through").apply)
    tab(user, "Explore")
    yield
    user.train()


def starting_weights(user):
    yield
    choose(user, "Hidden", "kernel_initializer", "All z")
    choose(user, "y", "kernel_initializer", "All z")
    yield
    user.train()
    choose(user, "Hidden", "kernel_initializer", "Auto")
    yield
    choose(user, "y", "kernel_initializer", "Auto")
    for value in ("0.00001", "10", "0.05"):
        rate(user, value)
        yield
        user.train()


def overfitting(user):
    yield
    tab(user, "Data")
    tab(user, "Training")
    yield
    user.train()
    user.click(user.node("Deeper") - QPoint(0, 30))
    user.press("Del")
    user.click(user.node("Hidden") - QPoint(0, 30))
    yield
    user.fill(user.work.inspector.form.fields["units"], "4")
    yield
    user.click(user.work.top_bar.restart)
    yield
    user.train()
    assert not user.document.snapshot.notices
    tab(user, "Results")
    yield
    user.click(user.work.results_tab.score)


def two_outputs(user):
    yield
    user.train()
    yield
    user.click(user.node("Fare"))
    yield
    tab(user, "Explore")
    tab(user, "Try it")
    yield
    slide(user, 2)


def feedback(user):
    yield
    user.train()
    yield
    user.connect("Memory", "Memory")
    assert user.wire_item("Memory", "Memory").look.dashed
    yield
    user.click(user.work.top_bar.restart)
    yield
    user.train()
    tab(user, "Try it")
    yield
    user.click(user.tab("Try it").editor.plot.viewport())


def digits(user):
    yield
    tab(user, "Data")
    yield
    user.train()
    yield
    user.double_click(user.node("Hidden"))
    tab(user, "Results")
    yield
    confusion = user.work.results_tab.view("Confusions").matrix
    user.click(user.at(confusion.view, confusion.cell(4, 9).center()))
    tab(user, "Try it")
    yield
    user.drag(user.at(user.tab("Try it").pad), user.at(user.tab("Try it").pad) + QPoint(0, 50))
    user.wait(lambda: user.tab("Try it").marks)


def kernels(user):
    set_weights(user, "Edges", -1, 0, 1)
    yield
    set_weights(user, "Edges", *[-1, 0, 1] * 3)
    yield
    user.click(user.node_button("Digit", "›"))
    yield
    set_weights(user, "Edges", -1, -1, -1, 0, 0, 0, 1, 1, 1)
    yield
    (lock,) = user.work.inspector.weights.content.locks.values()
    user.click(user.at(lock, QPoint(6, lock.height() // 2)))
    yield
    user.train()


def own_data(user):
    yield
    tab(user, "Data")
    user.click(user.tab("Data").columns)
    yield
    QApplication.activeModalWidget().close()
    yield
    tab(user, "Step through")
    yield
    user.train()
    tab(user, "Try it")
    yield
    slide(user, 1)


def judging(user):
    yield
    user.train()
    tab(user, "Results")
    user.open_view("Yes or no").slider.setFocus()
    yield
    user.press("PgDown")
    yield
    user.click(user.work.results_tab.score)
    view = user.open_view("Cross-validation")
    yield
    user.click(view.start)


def x_rays(user):
    yield
    tab(user, "Data")
    yield
    user.train()
    yield
    tab(user, "Results")
    user.open_view("Where it looks")
    yield
    user.click(user.work.results_tab.score)


def sequences(user):
    yield
    user.click(user.node_button("Sensors", "›"))
    yield
    user.train()
    yield
    user.window.commands["recurrent"].trigger()
    yield
    user.train()
    yield
    tab(user, "Runs")


SCRIPTS = [nerve_cell, weights_and_bias, logic, activations, backpropagation, starting_weights, overfitting]
SCRIPTS += [two_outputs, feedback, digits, kernels, own_data, judging, x_rays, sequences]


@pytest.mark.parametrize(("number", "script"), list(enumerate(SCRIPTS)), ids=[script.__name__ for script in SCRIPTS])
def test_a_lesson_ticks_each_step_when_it_is_done_and_not_before(user, number, script, tmp_path):
    assert len(SCRIPTS) == len(lesson_files.shipped())
    if script is x_rays:
        user.answer(QMessageBox.StandardButton.YesToAll, write_x_rays(tmp_path / "x-rays.npz"))
    user.click(user.window.start_page.lessons[number])
    user.wait(lambda: user.window.workspace)
    user.press(*["F7"] * 7)
    user.settle()
    panel = user.work.lesson.content

    def done():
        user.settle()
        return panel.attempt.done

    for step, _ in enumerate(script(user)):
        assert done() == step, panel.attempt.lesson.steps[min(step, panel.attempt.done)].do
    assert done() == len(panel.attempt.lesson.steps)
    assert panel.next.isVisible() == (script is not SCRIPTS[-1])


LESSON = """
title = "<b>Mine</b>"
start.example = "or"
[[steps]]
do = "Silence A"
done."silenced A" = true
"""


def test_a_teachers_own_lesson_opens_from_a_file(user, tmp_path):
    (tmp_path / "mine.toml").write_text(LESSON, "utf-8-sig", newline="\r\n")
    user.answer(tmp_path / "mine.toml")
    user.window.commands["open lesson"].trigger()
    user.settle()
    user.click(user.node("A"), Qt.KeyboardModifier.NoModifier)
    user.press("Ctrl+M")
    user.wait(lambda: user.work.lesson.content.attempt.done == 1)
    (tmp_path / "bad.toml").write_text(LESSON.replace('"or"', '"nor"'))
    user.answer(QMessageBox.StandardButton.Discard)
    user.window.files.close()
    with pytest.raises(FileError, match='no example called "nor"'):
        lesson_files.read(tmp_path / "bad.toml").project()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("silenced", "import", "steps 1 done: .import A. is not a fact"),
        ("do =", "do", "line 5"),
        ("title", "name", "title"),
    ],
)
def test_a_faulty_lesson_gets_a_message_that_names_the_place(tmp_path, old, new, words):
    (tmp_path / "bad.toml").write_text(LESSON.replace(old, new))
    with pytest.raises(FileError, match=words):
        lesson_files.read(tmp_path / "bad.toml")


def test_tooltips_draw_on_the_glossary(user):
    user.start("sweater")
    assert "One pass through all the training examples" in user.work.training.form.fields["epochs"].toolTip()
