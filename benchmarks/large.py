"""Fifty layers and ten million weights in the window: `python dev.py bench large`. It needs a display."""

import time

import numpy as np
import psutil
from PySide6.QtWidgets import QApplication
from window import spin_until

import neurowire as nw
from neurowire.data.builtin.bundled import mnist
from neurowire.data.preparation import EXAMPLES
from neurowire.gui.app import prepare
from neurowire.gui.window import MainWindow

EPOCHS, PAUSES = 6, 8
NETWORKS = {  # name: (training rows, hidden layers)
    "dense": (3000, [nw.Dense(450)] * 49),
    "convolutional": (
        400,
        [nw.Conv2D(152, 4, strides=4), *[nw.Conv2D(152, 3, "same")] * 48, nw.GlobalAveragePooling2D()],
    ),
}


def measure(window, name, rows, hidden):
    data = mnist()
    project = nw.Project.from_arrays(data.x[:rows], next(iter(data.targets.values()))[:rows], hidden, test=0)
    project.settings = project.settings.changed(epochs=1000, batch_size=64, learning_rate=1e-4)
    weights = sum(array.size for array in project.get_weights().values())
    assert project.trainer.pipeline.arrays[EXAMPLES].dtype == np.uint8
    window.show_project(project)
    document, lateness, memory, pauses = window.work.document, [], [], []
    spin_until(lambda: window.engine.warm)
    window.commands["train"].trigger()
    for epoch in range(1, EPOCHS + 1):
        spin_until(lambda epoch=epoch: document.status.progress.epoch >= epoch, lateness)
        memory.append(psutil.Process().memory_info().rss / 2**20)
    for wait in np.random.default_rng(0).uniform(0.2, 1, PAUSES):
        until = time.perf_counter() + wait
        spin_until(lambda until=until: document.status.running and time.perf_counter() > until)
        started = time.perf_counter()
        window.commands["train"].trigger()
        spin_until(lambda: not document.status.running)
        pauses.append(time.perf_counter() - started)
        window.commands["train"].trigger()
    late = f"{1000 * np.percentile(lateness, 99):.0f} ms | {1000 * max(lateness):.0f} ms"
    sizes = ", ".join(f"{size:.0f}" for size in memory)
    print(f"| {name} | {weights / 1e6:.1f} M | {1000 * max(pauses):.0f} ms | {late} | {sizes} |", flush=True)


if __name__ == "__main__":
    app = QApplication([])
    prepare(app)
    window = MainWindow()
    window.showMaximized()
    print("| layers | weights | slowest pause | timer late, 99th percentile | worst | MB after each epoch |")
    print("|---|--:|--:|--:|--:|---|")
    for name, (rows, hidden) in NETWORKS.items():
        measure(window, name, rows, hidden)
    window.engine.stop()
