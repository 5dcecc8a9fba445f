"""Time single neurons: `python dev.py bench neurons`. It needs a display."""

import statistics
import time

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication
from window import spin_until

import neurowire as nw
from neurowire.gui.app import prepare
from neurowire.gui.window import MainWindow


def seconds(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def split_against_whole(name, block):
    whole, split = (nw.Project.from_example(name) for _ in range(2))
    for project in (whole, split):
        project.network = nw.edits.configure(project.network, block, units=64)
    split.split(block)
    epochs = 2 if name.startswith("mnist") else 300
    turns = [[seconds(lambda p=p: p.train(epochs)) for p in (whole, split)] for _ in range(7)]
    return statistics.median(split / whole for whole, split in turns)


def panning(window):
    """Milliseconds for each frame, with whatever live redrawing falls in it, while two open layers train."""
    project = nw.Project.blank()
    project.network = nw.edits.chain([nw.Input(), nw.Dense(100), nw.Dense(100), nw.Output()])
    project.settings = project.settings.changed(epochs=1000)
    window.show_project(project)
    canvas, document = window.work.canvas, window.work.document
    document.selection.select(node.id for node in project.network.nodes[1:3])
    window.commands["inside"].trigger()
    window.commands["train"].trigger()
    spin_until(lambda: document.status.progress.epoch > 3)
    assert max(bundle.drawn for bundle in canvas.board.bundles.values()) == 10_000
    frames = []
    for frame in range(600):
        canvas.pan(QPointF(6 if frame // 30 % 2 else -6, 0))
        frames.append(1000 * seconds(QApplication.processEvents))
        time.sleep(max(0, 1 / 60 - frames[-1] / 1000))
    return frames


if __name__ == "__main__":
    for example in ("mnist-dense", "circles"):
        print(
            f"A split 64-neuron layer in {example}: {split_against_whole(example, 'Hidden'):.2f}× its time as a layer"
        )
    app = QApplication([])
    prepare(app)
    window = MainWindow()
    window.showMaximized()
    times = np.percentile(panning(window), [50, 95, 100])
    print(
        "Panning over 100 × 100 wires in training: {:.0f} ms a frame, 95th percentile {:.0f}, worst {:.0f}".format(
            *times
        )
    )
    window.engine.stop()
