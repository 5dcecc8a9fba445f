"""Retakes the pictures in docs/pictures/ from the real window. Run it on a display of at least 1366 × 768.

`python docs/screenshots.py` takes them all. Name scenes to take only those: `python docs/screenshots.py runs forecast`.
"""

import os
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import neurowire as nw
from neurowire.gui.app import prepare
from neurowire.gui.window import MainWindow
from neurowire.lessons import course

FOLDER = Path(__file__).with_name("pictures")
MESSY = Path(__file__).parents[1] / "tests/data/messy"
STROKES = [
    [(40, 30), (36, 130)],
    [(90, 35), (150, 35), (112, 135)],
    [(205, 25), (185, 90), (255, 90)],
    [(238, 40), (236, 140)],
]


def wait(milliseconds):
    for _ in range(milliseconds // 20):
        window.engine.ask(lambda: None)
        QTest.qWait(20)


def with_a_palette(picture):
    """It makes the file smaller. The method keeps the colours of small things, and k-means those of large ones."""
    return picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1000, dither=Image.Dither.NONE)


def save(name, widget=None):
    wait(800)
    picture = ImageQt.fromqpixmap((widget or window).grab()).convert("RGB")
    with_a_palette(picture).save(FOLDER / f"{name}.png")


def save_dialog(name):
    dialog = QApplication.activeModalWidget()
    save(name, dialog)
    dialog.close()


def show_trained(project):
    project.train()
    window.show_project(project)
    wait(500)


def start():
    save("start")


def film():
    frames = []

    def frame(milliseconds):
        wait(200)
        frames.append(ImageQt.fromqpixmap(window.grab()).convert("RGB").resize((1024, 558), Image.Resampling.LANCZOS))
        frames[-1].info["duration"] = milliseconds

    window.show_project(nw.Project.from_example("mnist-lenet"))
    wait(1500)
    frame(1200)
    window.commands["train"].trigger()
    for _ in range(9):
        wait(100 * len(frames))
        frame(450)
        if len(frames) == 6:
            save("window")
    pad = window.work.open_tab("Try it").pad
    wait(200)
    for stroke in STROKES:
        QTest.mousePress(pad, Qt.MouseButton.LeftButton, pos=QPoint(*stroke[0]) + QPoint(60, 20))
        for point in stroke[1:]:
            QTest.mouseMove(pad, QPoint(*point) + QPoint(60, 20))
        QTest.mouseRelease(pad, Qt.MouseButton.LeftButton, pos=QPoint(*stroke[-1]) + QPoint(60, 20))
        wait(300)
        frame(2000 if stroke is STROKES[-1] else 700)
    first, *rest = map(with_a_palette, frames)
    first.save(
        FOLDER / "film.gif",
        save_all=True,
        append_images=rest,
        loop=0,
        duration=[one.info["duration"] for one in frames],
    )


def runs():
    project = nw.Project.from_example("mnist-dense")
    for units in (128, 32, 8):
        project.network = nw.edits.configure(project.network, "Hidden", units=units)
        project.restart()
        project.train()
    window.show_project(project)
    window.commands["tab runs"].trigger()
    save("runs")


def results():
    show_trained(nw.Project.from_example("breast-cancer"))
    window.commands["test"].trigger()
    wait(1000)
    window.work.results_tab.open_view("Yes or no")
    save("results")


def check():
    window.importing.bring(MESSY / "less_than.csv")
    save_dialog("check")


def scored():
    show_trained(nw.Project.from_data(MESSY / "clean.csv", target="readmitted"))
    window.scoring.score(MESSY / "less_than.csv")
    save_dialog("scored")


def folder():
    """A folder for each class, filled with some of the digits that ship."""
    digits = nw.Project.from_example("mnist-dense").data
    (labels,) = digits.targets.values()
    top = Path(scratch) / "digits"
    for digit, name in enumerate(["zero", "one", "two"]):
        (top / name).mkdir(parents=True)
        for number, pixels in enumerate(digits.x[labels == digit][:100]):
            Image.fromarray(255 - pixels.squeeze()).save(top / name / f"{number}.png")
    window.importing.bring(top)
    save_dialog("folder")


def recordings():
    show_trained(nw.Project.from_example("movements"))
    save("recordings")


def forecast():
    show_trained(nw.Project.from_example("sunspots"))
    window.commands["test"].trigger()
    wait(1000)
    window.work.results_tab.open_view("Forecast")
    save("forecast")


def code():
    show_trained(nw.Project.from_example("penguins"))
    window.commands["tab code"].trigger()
    wait(1000)
    save("code")


def lesson():
    window.show_project(None)
    window.lessons.start(course.lesson("backpropagation"))
    wait(1000)
    guide = window.lessons.guide
    while not guide.attempt.step.choices:
        for button in (guide.stage.column.show_me, guide.stage.column.forward):
            if button.isVisible():
                button.click()
                wait(1000)
    step = guide.attempt.step
    guide.stage.column.page.choices[[choice.right for choice in step.choices].index(True)].click()
    wait(2500)
    save("lesson")


def convolution():
    project = nw.Project.from_example("mnist-lenet")
    project.train(2)
    window.show_project(project)
    wait(500)
    window.commands["inside"].trigger()
    save("convolution")


def writing():
    show_trained(nw.Project.from_example("shakespeare"))
    wait(2000)
    save("writing")
    window.work.inside.open(window.work.document.network.groups[-1].id)
    save("attention")


SCENES = [start, film, runs, results, check, scored, folder, recordings, forecast, code, lesson, convolution, writing]


with tempfile.TemporaryDirectory() as scratch:
    os.environ["NEUROWIRE_STATE_DIR"] = scratch
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
    prepare(app := QApplication([]))
    window = MainWindow()
    window.resize(1366, 745)
    window.show()
    for scene in SCENES:
        if scene.__name__ in sys.argv or len(sys.argv) == 1:
            scene()
    window.shut_down()
