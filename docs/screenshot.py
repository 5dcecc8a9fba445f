"""Retake docs/window.png from the real window: `.venv/bin/python docs/screenshot.py`, on a display of 1440 × 900."""

from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import neurowire as nw
from neurowire.gui.app import prepare
from neurowire.gui.window import Window

app = QApplication([])
prepare(app)
window = Window()
window.resize(1440, 860)
window.show()
window.show_project(nw.Project.from_example("mnist-lenet"))
window.commands["train"].trigger()
while window.work.document.status.progress.epoch < 4:
    window.engine.ask(lambda: None)
    QTest.qWait(20)
window.grab().save(str(Path(__file__).with_name("window.png")))
window.engine.stop()
