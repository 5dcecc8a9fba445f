"""Time training in the window, with its plots live, beside the terminal: `python dev.py bench window [EXAMPLE...]`.

It needs a display. Each example runs in a process of its own, so that the peak memory is that example's.
"""

import resource
import statistics
import subprocess
import sys
import time

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

import neurowire as nw
from neurowire.gui.app import prepare
from neurowire.gui.window import MainWindow

EPOCHS = {"mnist-dense": 30, "mnist-lenet": 6}
TURNS, TIMER = 5, 0.005


def spin_until(done, lateness=None):
    """Run the event loop, noting how late a 5 ms timer is each time."""
    loop, timer, last = QEventLoop(), QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer), time.perf_counter()

    def fire():
        nonlocal last
        if lateness is not None:
            lateness.append(time.perf_counter() - last - TIMER)
        last = time.perf_counter()
        loop.quit() if done() else timer.start(int(TIMER * 1000))

    timer.timeout.connect(fire)
    timer.start(int(TIMER * 1000))
    loop.exec()


def measure(name):
    app = QApplication([])
    prepare(app)
    window = MainWindow()
    window.showMaximized()
    window.show_project(nw.Project.from_example(name))
    document = window.work.document
    document.change_settings(epochs=EPOCHS[name])
    spin_until(lambda: window.engine.warm)
    ratios, lateness, peaks = [], [], []
    for _ in range(TURNS):
        document.engine.ask(lambda live: live.restart())
        spin_until(lambda: document.status.progress.steps == 0)
        started = time.perf_counter()
        window.commands["train"].trigger()
        spin_until(lambda: document.status.progress.epoch == EPOCHS[name], lateness)
        took = time.perf_counter() - started
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        project = nw.Project.from_example(name)
        started = time.perf_counter()
        project.train(EPOCHS[name])  # the call that `neurowire train` makes
        ratios.append((time.perf_counter() - started) / took)
    peak = peaks[0] / (2**20 if sys.platform == "darwin" else 2**10)  # the later ones hold the terminal's projects too
    late = 1000 * np.percentile(lateness, 99), 1000 * max(lateness)
    speed = f"{statistics.median(ratios):.0%} ({min(ratios):.0%} to {max(ratios):.0%})"
    print(f"| `{name}` | {speed} | {late[0]:.0f} ms | {late[1]:.0f} ms | {peak:.0f} MB |", flush=True)
    window.engine.stop()


if __name__ == "__main__":
    if len(sys.argv) == 2:
        measure(sys.argv[1])
    else:
        print("| example | share of the terminal's speed | timer late, 99th percentile | worst | peak memory |")
        print("|---|--:|--:|--:|--:|", flush=True)
        for name in sys.argv[1:] or EPOCHS:
            subprocess.run([sys.executable, __file__, name], check=True)
