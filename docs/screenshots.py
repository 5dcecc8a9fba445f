"""Retakes the pictures in docs/pictures/ from the real window. Run it on a display of at least 1366 × 768."""

import os
import tempfile
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import neurowire as nw
from neurowire.gui.app import prepare
from neurowire.gui.window import MainWindow

FOLDER = Path(__file__).with_name("pictures")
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


def save(name, widget=None):
    wait(800)
    ImageQt.fromqpixmap((widget or window).grab()).convert("RGB").quantize(dither=Image.Dither.NONE).save(
        FOLDER / f"{name}.png"
    )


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
    first, *rest = (one.quantize(128, dither=Image.Dither.NONE) for one in frames)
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


def a_table():
    project = nw.Project.from_example("breast-cancer")
    project.train()
    window.show_project(project)
    window.commands["test"].trigger()
    wait(1000)
    window.work.results_tab.open_view("Yes or no")
    save("results")
    window.importing.bring(Path(__file__).parents[1] / "tests/data/messy/less_than.csv")
    save("check", dialog := QApplication.activeModalWidget())
    dialog.close()


with tempfile.TemporaryDirectory() as scratch:
    os.environ["NEUROWIRE_STATE_DIR"] = scratch
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
    prepare(app := QApplication([]))
    window = MainWindow()
    window.resize(1366, 745)
    window.show()
    save("start")
    film()
    runs()
    a_table()
    window.shut_down()
