"""Every feature's time, in the window, the terminal and Python: `python dev.py bench features [jobs|gestures]`.

It needs a display. The window's stall is the longest that it went without answering, from the gesture until all is
done.
"""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox
from window import spin_until

import neurowire as nw
from neurowire.gui.actions import browsing
from neurowire.gui.app import prepare
from neurowire.gui.dialogs.report import ReportDialog
from neurowire.gui.window import MainWindow
from neurowire.lessons.screen import TABS

ROWS, BLOCKS = (500, 50_000), (8, 200)
HEADING = "| job | window, s | its stall, ms | terminal, s | Python, s |\n|---|--:|--:|--:|--:|"


def made_up_columns(random, rows):
    numbers = random.lognormal(3, 0.5, (14, rows)).round(1)
    return {f"measure {place}": values for place, values in enumerate(numbers)} | {
        "ward": random.choice(list("ABCDEFG"), rows),
        "seen": np.datetime64("2022-01-01") + random.integers(0, 900, rows),
        "outcome": np.where(numbers[0] * random.lognormal(0, 0.3, rows) > numbers[1], "yes", "no"),
    }


def write_table(path, columns):
    lines = [columns, *zip(*columns.values(), strict=True)]
    Path(path).write_text("\n".join(",".join(map(str, line)) for line in lines))


def seconds(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def watched(gesture, done=lambda: True, rest=0.5):
    """The seconds until it is done, and the longest stall until a little after."""
    lateness = []
    timer, last = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer), time.perf_counter()

    def fire():
        nonlocal last
        lateness.append((now := time.perf_counter()) - last)
        last = now

    timer.timeout.connect(fire)
    timer.start()
    took = seconds(lambda: (gesture(), spin_until(done)))
    until = time.perf_counter() + rest
    spin_until(lambda: time.perf_counter() > until)
    return took, max(lateness)


def answering(window, path, command, by=""):
    """Runs a command with its questions answered, so that nobody's pause is timed. A report has subgroups `by`."""

    def answer():
        match QApplication.activeModalWidget():
            case QMessageBox() as box:
                box.defaultButton().click()
            case ReportDialog() as dialog:
                dialog.by.setCurrentText(by)
                dialog.as_html.click()

    browsing.browse = lambda *_: Path(path)
    accept = QTimer(interval=1)
    accept.timeout.connect(answer)
    accept.start()
    window.commands[command].trigger()


def shown_dialog():
    QTest.qWaitForWindowExposed(dialog := QApplication.activeModalWidget())
    return dialog


def press(name):
    getattr(shown_dialog(), name).click()


def has_trained(window):
    status = window.work.document.status
    return status.progress.steps and not status.running


def in_the_window(window):
    window.show_project(None)
    yield watched(lambda: (answering(window, "table.csv", "import"), press("build")))
    yield watched(window.commands["train"].trigger, lambda: has_trained(window))
    yield watched(lambda: answering(window, "window.nwire", "save as"))
    yield watched(lambda: answering(window, "window.nwire", "open"))
    yield watched(window.commands["test"].trigger, lambda: "test rows" in window.work.results_tab.words.text())
    yield watched(lambda: window.work.results_tab.open_view("Why"), lambda: window.work.document.snapshot.why)
    yield watched(lambda: answering(window, "window.html", "report"))
    yield watched(
        lambda: (
            answering(window, "table.csv", "score"),
            setattr(browsing, "browse", lambda *_: Path("window.csv")),
            press("save"),
        )
    )
    yield watched(lambda: answering(window, "window.onnx", "export onnx"))


def in_the_terminal():
    for line in (
        "new t.nwire --data table.csv --force",
        "train t.nwire",
        "",
        "show t.nwire",
        "evaluate t.nwire",
        "",
        "evaluate t.nwire --report t.html",
        "predict t.nwire table.csv -o t.csv",
        "export t.nwire --to onnx -o t.onnx",
    ):
        yield line and terminal(line)


def terminal(line):
    return seconds(
        lambda: subprocess.run([sys.executable, "-m", "neurowire", *line.split()], check=True, capture_output=True)
    )


def in_python():
    made = []
    yield seconds(lambda: made.append(nw.Project.from_data("table.csv")))
    yield seconds((project := made[0]).train)
    yield seconds(lambda: project.save("p.nwire"))
    yield seconds(lambda: nw.Project.open("p.nwire"))
    yield seconds(project.evaluate)
    yield None
    yield seconds(lambda: project.report("p.html"))
    yield seconds(lambda: project.sheet("table.csv").save("p.csv"))
    yield seconds(lambda: project.export("p.onnx"))


def print_row(name, sizes):
    """Each size has the window's time, its stall, the terminal's time and Python's, where it has them."""
    took, stalls, in_a_terminal, from_python = ([one for one in way if one] for way in zip(*sizes, strict=True))
    cells = [
        [f"{one:.2f}" for one in took],
        [f"{1000 * one:.0f}" for one in stalls],
        [f"{one:.2f}" for one in in_a_terminal],
        [f"{one:.2f}" for one in from_python],
    ]
    print(f"| {name} | {' | '.join(' / '.join(cell) for cell in cells)} |", flush=True)


def jobs(window):
    columns = []
    for rows in ROWS:
        write_table("table.csv", made_up_columns(np.random.default_rng(rows), rows))
        took, stalls = zip(*in_the_window(window), strict=True)
        columns.append(list(zip(took, stalls, in_the_terminal(), in_python(), strict=True)))
    names = ["import", "train", "save", "open", "results", "explanations", "report", "predict", "export"]
    print(HEADING)
    for name, *sizes in zip(names, *columns, strict=True):
        print_row(name, sizes)
    print(f"--help: {statistics.median(terminal('--help') for _ in range(5)):.2f} s")


def on_the_canvas(window, blocks):
    x = np.random.default_rng(0).normal(size=(500, 6))
    kinds = nw.Dense(12), nw.LayerNormalization(), nw.Dense(12, "tanh")
    project = nw.Project.from_arrays(x, x[:, 0] > 0, [kinds[place % 3] for place in range(blocks - 2)])
    project.train(1)
    yield "show the project", lambda: window.show_project(project)
    document, commands, middle = window.work.document, window.commands, project.network.nodes[blocks // 6 * 3 + 1].id
    yield "select", lambda: document.selection.select([middle])
    yield "move", commands["move down"].trigger
    yield "change an option", lambda: document.edit("", lambda network: nw.edits.configure(network, middle, units=9))
    yield "rename", lambda: document.edit("", lambda network: nw.edits.rename(network, middle, "Middle"))
    yield "wire", lambda: document.edit("", lambda network: nw.edits.connect(network, "Input", middle))
    yield "add a block", lambda: window.editing.add(nw.Dropout)
    for name in ("delete", "undo", "redo", "tidy", "zoom in", "fit", "step"):
        yield name, commands[name].trigger
    document.selection.select([project.network.nodes[2].id])
    yield "look inside a block", commands["inside"].trigger
    yield "look inside a block, and back", commands["inside"].trigger
    for tab in (*TABS[1:], TABS[0]):
        yield f"{tab} tab", commands[f"tab {tab.lower()}"].trigger
    for name in ("fill canvas", "fill tab", "fold palette", "fold inspector", "fold tabs", "full screen"):
        yield name, commands[name].trigger
        yield f"{name}, and back", commands[name].trigger
    yield "fill with a plot", window.work.training_tab.curves.fill_button.click
    yield "fill with a plot, and back", commands["fill"].trigger
    divider = window.work.bench.panes["tabs"].parentWidget()
    yield "drag a divider", lambda: divider.moveSplitter(300, 1)
    for name in ("reset layout", "larger", "smaller"):
        yield name, commands[name].trigger


def gestures(window):
    stalls = {}
    for blocks in BLOCKS:
        for _ in range(3):
            for name, gesture in on_the_canvas(window, blocks):
                stalls.setdefault(name, {}).setdefault(blocks, []).append(watched(gesture)[1])
    print(f"| gesture | {BLOCKS[0]} blocks, ms | {BLOCKS[1]} blocks, ms |\n|---|--:|--:|")
    for name, sizes in stalls.items():
        print(f"| {name} | {' | '.join(f'{1000 * statistics.median(some):.0f}' for some in sizes.values())} |")


@contextlib.contextmanager
def a_window():
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        os.environ["NEUROWIRE_STATE_DIR"] = scratch
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        prepare(QApplication([]))
        (window := MainWindow()).resize(1366, 745)
        window.show()
        spin_until(lambda: window.engine.warm)
        yield window
        window.shut_down()


if __name__ == "__main__":
    with a_window() as window:
        for part in (jobs, gestures):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(window)
