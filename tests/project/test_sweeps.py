import contextlib
import ctypes
import json
import pickle
import subprocess
import sys
import threading

import numpy as np
import psutil
import pytest

import neurowire as nw
from neurowire.sweeps import plans
from neurowire.sweeps.trials import Shared

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(400, 4))
Y = X[:, 0] * X[:, 1] > 0
VARY = {"learning-rate": [0.001, 0.02], "Dense.units": "2,16", "seed": [0, 1]}


def made():
    project = nw.Project.from_arrays(X, Y, [nw.Dense(8, "relu")])
    project.settings = project.settings.changed(epochs=20, patience=0)
    return project


@pytest.fixture(scope="module")
def swept():
    project = made()
    return project, project.sweep(VARY)


@contextlib.contextmanager
def a_cluster(folder):
    """A scheduler and two worker processes, on loopback."""
    file, quiet = f"--scheduler-file={folder / 'scheduler.json'}", ["--host=127.0.0.1", "--no-dashboard"]
    lines = [["dask_scheduler", "--port=0", "--dashboard-address=127.0.0.1:0"]] + 2 * [
        ["dask_worker", "--nthreads=1", "--no-nanny", "--dashboard-address=127.0.0.1:0"]
    ]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", f"distributed.cli.{name}", *rest, file, *quiet], stderr=subprocess.DEVNULL
        )
        for name, *rest in lines
    ]
    try:
        from distributed import Client

        with Client(scheduler_file=str(folder / "scheduler.json"), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_the_best_trial_is_what_training_with_its_settings_gives(swept):
    project, tried = swept
    assert [one["status"] for one in tried] == ["done"] * 8
    assert (tried[0]["settings"]["learning-rate"], tried[0]["settings"]["Dense.units"]) == (0.02, 16)
    assert tried[0]["spread"] == sorted(one["score"] for one in tried[:2])
    project.adopt()
    by_hand = made()
    by_hand.change(*plans.applied(by_hand.network, by_hand.settings, tried[0]["settings"]))
    by_hand.restart()
    by_hand.train()
    assert np.array_equal(*(one.predict(X)["probability_label_True"] for one in (project, by_hand)))


def test_trials_are_sent_no_test_row():
    project, x = made(), X.copy()
    x[project.data.split.test] = 0
    other = nw.Project.from_arrays(x, Y, [nw.Dense(8, "relu")])
    first, second = (Shared.of(one.model, one.data) for one in (project, other))
    assert pickle.dumps(first.arrays) == pickle.dumps(second.arrays)


@pytest.mark.skipif(
    sys.platform == "win32" and hasattr(ctypes.cdll.ntdll, "wine_get_version"),
    reason="Dask waits for Windows' coarse clock to repeat a time, and Wine's never does.",
)
def test_a_cluster_gives_the_same_and_outlives_a_worker(swept, tmp_path):
    with a_cluster(tmp_path) as (client, workers):
        assert made().sweep(VARY, scheduler=client.scheduler.address) == swept[1]
        assert made().sweep(VARY, scheduler=client.scheduler.address, watch=lambda _: workers[0].kill()) == swept[1]
        left = client.run(lambda: len(sys.modules["neurowire.sweeps.held"].SHARED))
        assert list(left.values()) == [0]


def test_it_resumes_after_saving_and_outlives_a_process(swept, tmp_path):
    project, stop = made(), threading.Event()
    assert len(project.sweep(VARY, watch=lambda _: stop.set(), stop=stop)) < 8
    project.save(tmp_path / "p.nwire", include_data=True)
    killed = []

    def kill_one(_):
        if not killed:
            killed.append(next(one for one in psutil.Process().children() if "spawn_main" in " ".join(one.cmdline())))
            killed[0].kill()

    assert nw.Project.open(tmp_path / "p.nwire").sweep(VARY, watch=kill_one) == swept[1]


def test_a_random_search_drops_poor_trials_and_a_failure_ends_nothing():
    tried = made().sweep(
        {"optimizer": ["sgd"], "Dense.activation": "linear", "learning-rate": [10, *np.geomspace(1e-4, 0.1, 7)]},
        trials=8,
    )
    statuses = [one["status"] for one in tried]
    assert statuses.count("done") == 3
    assert statuses.count("dropped") >= 4
    tried = made().sweep(
        {"optimizer": "sgd", "Dense.activation": "linear", "learning-rate": [10, 0.01], "epochs": [60]}
    )
    assert [one["status"] for one in tried] == ["done", "failed"]
    assert "learning rate" in tried[1]["error"]


def test_the_command(run):
    run("new m.nwire --example moons")
    tried = json.loads(run("sweep m.nwire --vary learning-rate=0.001,0.03 --vary epochs=5 --adopt --json").out)
    assert [one["settings"]["learning-rate"] for one in tried] == [0.03, 0.001]
    assert tried[0]["score"] > tried[1]["score"]
    assert nw.Project.open("m.nwire").settings.learning_rate == 0.03
    assert 'no block "Nothing"' in run("sweep m.nwire --vary Nothing.units=1", 2).err
    assert "learning-rate" in run("sweep m.nwire --vary learning-rate=fast", 2).err
