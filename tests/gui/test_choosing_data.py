"""Choosing the data, and other starting weights, with the mouse."""

from dialogs import dialog, press
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox
from user import LEFT

import neurowire as nw
from neurowire import edits
from neurowire.gui.data_chooser.dialog import DataChooser

Button = QMessageBox.StandardButton


def pick(user, name):
    chooser = dialog(user, DataChooser)
    chooser.list.scrollToItem(chooser.items[name])
    QTest.mouseClick(chooser.list.viewport(), LEFT, pos=chooser.list.visualItemRect(chooser.items[name]).center())
    return chooser


def test_xor_is_built_from_single_neurons_on_a_blank_canvas(user):
    user.start("blank")
    user.click(user.work.inspector.buttons["choose data"])
    press(pick(user, "xor"), "Use this data")
    user.settle()
    places = [("Input column", 90, 80), ("Input column", 90, 220), ("Output", 700, 150)]
    for title, x, y in [*places, *(("Neuron", 380, y) for y in (60, 150, 240))]:
        user.drag(user.block(title), user.on_canvas(x, y))
    for neuron in ("Neuron", "Neuron 2", "Neuron 3"):
        for source, target in (("A", neuron), ("B", neuron), (neuron, "Output")):
            user.connect(source, target)
    assert not user.document.problems
    user.document.engine.tell(lambda live: live.set_pace(float("inf")))
    user.train()
    said = user.project(lambda project: project.predict(project.data.x))
    assert said["predicted_Answer"].tolist() == [0, 1, 1, 0]


def test_the_preview_follows_the_size_and_trained_work_is_not_left_without_a_question(user):
    project = nw.Project.from_example("moons")
    project.train(1)
    user.window.show_project(project, unsaved=True)
    user.settle()
    user.click(user.open_tab("Data").choose)
    chooser = pick(user, "spirals")
    QTest.keyClick(chooser.rows.slider, Qt.Key.Key_Home)
    user.wait(lambda: chooser.plot.glimpse and len(chooser.plot.glimpse.marks) == 20)
    said = user.answer(Button.Cancel)
    press(chooser, "Use this data")
    assert "its weights, 1 run" in said[0]
    assert user.document.project is project
    user.answer(Button.Discard)
    press(chooser, "Use this data")
    assert (user.document.data.title, len(user.document.data.x)) == ("Spirals", 20)
    assert user.wires() == {("x", "Hidden"), ("y", "Hidden"), ("Hidden", "Class")}


def test_points_are_drawn_rubbed_out_and_found_again(user):
    user.show(nw.Project.from_example("xor"))
    user.command("choose the data")
    chooser = pick(user, "drawn")
    frame = chooser.plane.axes.frame
    left = frame.center().toPoint() - QPoint(round(frame.width() / 4), 0)
    top = frame.center().toPoint() - QPoint(0, round(frame.height() / 4))
    for place in (left, frame.center().toPoint()):
        QTest.mouseClick(chooser.plane, LEFT, pos=place)
    assert not chooser.use.isEnabled()
    QTest.mouseClick(chooser.plane, Qt.MouseButton.RightButton, pos=frame.center().toPoint())
    press(chooser, "B")
    QTest.mouseClick(chooser.plane, LEFT, pos=top)
    press(chooser, "Use this data")
    assert user.document.data.x.round(1).tolist() == [[-0.5, 0], [0, 0.5]]
    assert user.document.data.targets["Class"].tolist() == ["A", "B"]
    user.settle()
    user.command("choose the data")
    assert len(dialog(user, DataChooser).plane.points) == 2


def test_a_stuck_network_is_offered_weights_that_work(user):
    project = nw.Project.from_example("xor")
    project.pace = float("inf")
    project.network = edits.remove(project.network, [f"Hidden {number}" for number in range(3, 7)])
    while project.train().loss[-1] < 0.3:
        project.restart(project.settings.seed + 1)
    project.restart()
    user.show(project)
    user.train()
    user.wait(user.work.banner.remedy.isVisible)
    assert "seems stuck" in user.work.banner.message.text()
    user.click(user.work.banner.remedy)
    user.wait(lambda: len(user.document.status.runs) > 1 and not user.document.status.running)
    user.settle()
    assert user.document.status.curves.validation[-1, 1] < 0.15
    assert not user.work.banner.isVisible()
    seed = user.document.settings.seed
    user.answer(Button.Discard)
    user.command("other weights")
    user.settle()
    assert user.project(lambda project: (project.settings.seed, project.progress.steps)) == (seed + 1, 0)
