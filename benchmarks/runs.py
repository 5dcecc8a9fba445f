"""Sweeps beside scikit-learn, rewinding, and many runs: `python dev.py bench runs`. It needs a display."""

import os
import statistics
import sys
import warnings
from pathlib import Path

import numpy as np
from features import a_window, seconds, watched
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neural_network import MLPClassifier
from window import spin_until

import neurowire as nw
from neurowire.sweeps import plans
from neurowire.training.loop import Trainer

RATES, UNITS, EPOCHS = [0.01, 0.03, 0.1], [32, 64, 128, 256], 15
VARY = {"learning-rate": RATES, "Hidden.units": UNITS, "epochs": [EPOCHS]}


def sweeping(window):
    project = nw.Project.from_example("mnist-dense")
    data, ours = project.data, seconds(lambda: project.sweep(VARY))
    rows = np.concatenate([data.split.training, data.split.validation])
    model = MLPClassifier(solver="sgd", batch_size=64, max_iter=EPOCHS, n_iter_no_change=EPOCHS, alpha=0)
    folds = PredefinedSplit(np.where(np.isin(rows, data.split.training), -1, 0))
    search = GridSearchCV(
        model, {"learning_rate_init": RATES, "hidden_layer_sizes": UNITS}, cv=folds, n_jobs=-1, refit=False
    )
    theirs = seconds(
        lambda: search.fit(data.x[rows].reshape(len(rows), -1) / np.float32(255), data.targets["label"][rows])
    )
    print(f"twelve trials: {ours:.1f} s, best {project.runs.last_sweep.best.score:.2%}")
    print(f"scikit-learn: {theirs:.1f} s ({theirs / ours:.1f} times as long), best {search.best_score_:.2%}")
    window.show_project(nw.Project.from_example("mnist-dense"))
    work = window.work
    watched(window.commands["tab runs"].trigger)
    plan = plans.plan(work.document.network, work.document.settings, VARY)
    took, stall = watched(
        lambda: work.search(lambda asker: work.searching.start(asker, plan)), lambda: not work.searching.is_running
    )
    print(f"in the window: {took:.1f} s, with a longest stall of {1000 * stall:.0f} ms")


def rewinding(window):
    (project := nw.Project.from_example("mnist-lenet")).train()
    window.show_project(project)
    work, times = window.work, []
    watched(list, rest=1)
    views = work.canvas.viewport(), work.training_tab
    for frame in project.frames[:-1:2]:

        def redraw(frame=frame):
            work.rewinder.go_to(frame)
            spin_until(lambda: work.document.snapshot.steps == frame.steps)
            work.refresher.tick()
            for view in views:
                view.repaint()

        times.append(1000 * seconds(redraw))
    print(
        f"rewinding: {times[0]:.0f} ms at first, then a median of {statistics.median(times):.0f}, and at most "
        f"{max(times[1:]):.0f}"
    )


def history():
    def train(name, keeps):
        trainer = nw.Project.from_example(name).trainer
        if not keeps:
            trainer = Trainer(trainer.state, trainer.pipeline.arrays, trainer.pipeline.split)
        return seconds(trainer.train_through)

    for name, turns in (("mnist-dense", 9), ("mnist-lenet", 5)):
        cost = statistics.median(train(name, True) / train(name, False) for _ in range(turns)) - 1
        print(f"history costs {name} {cost:.1%}")


def fifty_runs(window):
    project = nw.Project.from_example("mnist-lenet")
    for seed in range(50):
        project.restart()
        project.train(1, seed=seed)
    project.save("fifty.nwire")
    window.show_project(None)
    took, _ = watched(
        lambda: window.begin("fifty.nwire"), lambda: getattr(window.work.document.snapshot, "insides", None)
    )
    size = Path("fifty.nwire").stat().st_size / 2**20
    print(
        f"{len(project.runs)} runs, {size:.0f} MB: {seconds(lambda: nw.Project.open('fifty.nwire')):.2f} s to read, "
        f"{took:.2f} s to show"
    )


if __name__ == "__main__":
    os.environ["PYTHONWARNINGS"] = "ignore"
    warnings.simplefilter("ignore")
    with a_window() as window:
        for part in (sweeping, rewinding, fifty_runs):
            part(window)
            sys.stdout.flush()
    history()
