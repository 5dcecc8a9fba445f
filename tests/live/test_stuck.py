"""Offering other starting weights, and the fixes of the notices about training."""

import numpy as np
import pytest

import neurowire as nw
from neurowire import edits
from neurowire.live.session import LiveSession
from neurowire.live.snapshots import Focus


def xor_with(neurons):
    project = nw.Project.from_example("xor")
    project.network = edits.remove(project.network, [f"Hidden {number}" for number in range(neurons + 1, 7)])
    return project


def solves_xor(project):
    return project.predict(project.data.x)["predicted_Answer"].tolist() == [0, 1, 1, 0]


def finish(live):
    while live.tick() is not None:
        pass


def test_a_better_start_is_found_for_just_the_seeds_that_fail_and_it_works():
    project = xor_with(2)
    outcomes = []
    for seed in range(6):
        project.restart(seed)
        project.train()
        outcomes.append(solves_xor(project))
        better = project.find_better_start()
        assert (better is None) == outcomes[-1]
        if better:
            project.restart(better.seed)
            project.train()
            assert solves_xor(project)
    assert set(outcomes) == {True, False}


def test_nothing_is_offered_where_no_start_could_help():
    noisy = nw.Project.from_example("moons").with_dataset("moons", rows=100, noise=0.5)
    for project in (noisy, xor_with(1)):
        assert project.train().loss[-1] > 0.25
        assert project.find_better_start() is None


def stuck_xor():
    project = xor_with(2)
    for seed in range(20):
        project.restart(seed)
        project.train(1_000, schedule="constant")
        if not solves_xor(project):
            project.restart()
            return project
    raise AssertionError


def test_the_offer_comes_on_a_plateau_and_goes_when_it_starts_over():
    project = stuck_xor()
    project.settings = project.settings.changed(epochs=1_000_000)
    live = LiveSession(project)
    live.tick()
    live.train_or_pause()
    while not live.status.better_start:
        live.tick()
        assert project.progress.epoch < 5_000
    assert live.status.running
    live.restart()
    finish(live)
    assert live.status.better_start is None


def notices(project):
    live = LiveSession(project)
    live.look(Focus(row=0))
    finish(live)
    return live.snapshot.notices


def deep(count, layer):
    x = np.random.default_rng(0).standard_normal((200, 8))
    return nw.Project.from_arrays(x, x[:, 0] > 0, [layer] * count)


def weighted(project, name, change):
    project.set_weights({key: change(array) for key, array in project.get_weights().items() if key.endswith(name)})
    return project


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        ("identical", lambda: deep(1, nw.Dense(8, "tanh", "zeros"))),
        ("dead", lambda: weighted(deep(1, nw.Dense(8)), "Dense.bias", lambda bias: bias - 50)),
        ("saturated", lambda: weighted(deep(1, nw.Dense(8, "tanh")), "Dense.kernel", lambda kernel: kernel * 200)),
        ("vanishing", lambda: deep(8, nw.Dense(16, "sigmoid"))),
        ("exploding", lambda: weighted(deep(5, nw.Dense(16)), "kernel", lambda kernel: kernel * 4)),
    ],
)
def test_the_fix_of_a_notice_removes_it(kind, make):
    project = make()
    notice = next(notice for notice in notices(project) if notice.kind == kind)
    project.network = next(iter(notice.fixes.values()))(project.network)
    assert not project.problems
    assert kind not in [notice.kind for notice in notices(project)]


def test_small_weights_in_a_linear_layer_are_not_taken_for_vanishing_gradients():
    x = np.random.default_rng(0).standard_normal((200, 8))
    project = nw.Project.from_arrays(x, x[:, 0], [nw.Dense(8, "tanh"), nw.Dense(1, "linear")])
    assert not notices(weighted(project, "Dense 2.kernel", lambda kernel: kernel * 1e-5))


def test_the_fixes_for_overfitting_do_better_on_the_validation_rows():
    random = np.random.default_rng(0)
    project = nw.Project.from_arrays(random.random((100, 8)), random.random(100) > 0.5, [nw.Dense(32)], validation=0.3)
    before = project.train(150, learning_rate=0.02).validation_loss[-1]
    network = project.network
    (notice,) = (notice for notice in notices(project) if notice.kind == "overfitting")
    assert list(notice.fixes) == ["Add Dropout", 'Use 8 neurons in "Dense"']
    for fix in notice.fixes.values():
        project.network = fix(network)
        project.restart()
        assert project.train().validation_loss[-1] < before
