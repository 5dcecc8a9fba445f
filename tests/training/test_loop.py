import signal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import same_weights, small_project, table

import neurowire as nw
from neurowire import edits
from neurowire.training.curves import MOST_POINTS, Curves

HIDDEN = [nw.Dense(8), nw.Dropout(0.3)]


def test_a_seed_repeats_and_another_differs():
    a, b, c = (small_project(HIDDEN) for _ in range(3))
    for project, seed in ((a, 1), (b, 1), (c, 2)):
        project.train(3, seed=seed)
    assert same_weights(a, b)
    assert not same_weights(a, c)


@given(st.integers(1, 17), st.sampled_from(["adam", "sgd"]))
def test_stopping_saving_and_resuming_gives_the_weights_of_never_stopping(tmp_path_factory, steps, optimizer):
    whole, stopped, path = small_project(HIDDEN), small_project(HIDDEN), tmp_path_factory.mktemp("run") / "a.nwire"
    run = whole.train(3, batch_size=16, optimizer=optimizer)
    stopped.settings = whole.settings
    stopped.trainer.begin()
    for _ in range(steps):
        stopped.trainer.advance(1)
    stopped.save(path, include_data=True)
    resumed = nw.Project.open(path)
    assert resumed.train().loss[-1] == pytest.approx(run.loss[-1])
    assert same_weights(whole, resumed)
    np.testing.assert_allclose(resumed.curves.training, whole.curves.training)


def test_explicit_epochs_train_exactly_that_many_more():
    project = small_project()
    assert len(project.train(2).loss) == 2
    assert len(project.train(3).loss) == 3
    assert project.progress.examples == 5 * len(project.data.split.training)


def test_validation_and_test_rows_never_reach_the_weights():
    x, y = table()
    first = nw.Project.from_arrays(x, y)
    held_out = np.concatenate([first.data.split.validation, first.data.split.test])
    x[held_out] *= 50
    second = nw.Project.from_arrays(x, y)
    for project in (first, second):
        project.train(3)
    assert same_weights(first, second)


def test_the_validation_curve_is_the_loss_and_accuracy_of_the_validation_rows():
    project, (x, y) = small_project(HIDDEN), table()
    run, rows = project.train(2), project.data.split.validation
    predicted = project.predict(x[rows])
    right = [predicted[f"probability_label_{label}"][i] for i, label in enumerate(y[rows])]
    assert run.validation_loss[-1] == pytest.approx(-np.log(right).mean(), rel=1e-5)
    assert project.curves.validation[-1, 2] == pytest.approx(np.mean(predicted["predicted_label"] == y[rows]))


def test_inserting_dropout_keeps_what_was_learned():
    project = small_project()
    project.train(2)
    before = project.get_weights()
    project.network = edits.insert(edits.add(project.network, nw.Dropout()), "Dropout", "Dense", "Output")
    assert same_weights(before, project)


def test_resizing_keeps_the_neurons_that_remain_and_undoing_brings_back_the_rest():
    project = small_project()
    project.train(2)
    network, before = project.network, project.get_weights()
    for units in (3, 12):
        project.network = edits.configure(network, "Dense", units=units)
        kept, now = min(units, 8), project.get_weights()
        np.testing.assert_array_equal(now["Dense.kernel"][:, :kept], before["Dense.kernel"][:, :kept])
        np.testing.assert_array_equal(now["Output.kernel"][:kept], before["Output.kernel"][:kept])
    project.network = edits.remove(network, ["Dense"])
    project.network = network
    assert same_weights(before, project)


def test_editing_an_untrained_network_leaves_the_other_starting_weights_alone():
    project = small_project([nw.Dense(8), nw.Dense(6)])
    before = project.get_weights()["Dense.kernel"]
    project.network = edits.configure(project.network, "Dense 2", units=9)
    np.testing.assert_array_equal(project.get_weights()["Dense.kernel"], before)


@pytest.mark.parametrize(("kind", "rate"), [(float, 5), (float, 1e6), (int, 1e4)])
def test_a_loss_that_blows_up_stops_training_and_keeps_good_weights(kind, rate):
    x, y = table()
    project = nw.Project.from_arrays(x, y.astype(kind))
    project.train(20)
    before = project.get_weights()
    with pytest.raises(nw.BlowUpError, match=r"Try a learning rate of 0\.05"):
        project.train(50, optimizer="sgd", learning_rate=rate)
    assert same_weights(before, project)
    assert np.isfinite(project.train(1, learning_rate=0.01).loss[0])


def test_one_wild_target_is_not_taken_for_a_blow_up():
    x = table(rows=2000)[0]
    y = x[:, 0].copy()
    y[700] = 1e6
    assert len(nw.Project.from_arrays(x, y, validation=0, test=0).train(2, batch_size=1).loss) == 2


@given(st.lists(st.integers(1, 3000), min_size=1, max_size=8))
def test_curves_stay_bounded_and_do_not_depend_on_the_slices(slices):
    sums = np.random.default_rng(0).integers(1, 9, (sum(slices), 3)).astype(float)
    curves = Curves.empty(1)
    for some in np.split(sums, np.cumsum(slices)[:-1]):
        curves = curves.with_steps(some)
    assert len(curves.training) <= MOST_POINTS
    expected = [sums[start : start + curves.stride].sum(axis=0) for start in range(0, len(sums), curves.stride)]
    np.testing.assert_array_equal(curves.training, expected)


def test_a_blow_up_is_caught_when_stepping_and_at_a_runs_last_update():
    x, y = table()
    project = nw.Project.from_arrays(x, y.astype(float))
    project.train(20)
    before = project.get_weights()
    with pytest.raises(nw.BlowUpError):
        project.train(1, optimizer="sgd", learning_rate=100, batch_size=1000)
    assert same_weights(before, project)
    project.settings = project.settings.changed(epochs=9, batch_size=8, learning_rate=2)

    def step_by_step():
        for _ in range(50):
            project.trainer.begin()
            project.trainer.advance(1)

    with pytest.raises(nw.BlowUpError):
        step_by_step()
    assert project.evaluate()["targets"]["label"]["r2"] > 0


def test_a_wire_cut_and_drawn_again_finds_its_weights():
    project = small_project()
    project.train(2)
    before = project.get_weights()
    project.network = edits.disconnect(project.network, "Input", "Dense")
    project.network = edits.connect(project.network, "Input", "Dense")
    assert same_weights(before, project)


def test_ctrl_c_in_python_stops_between_steps_and_can_be_resumed():
    whole, stopped = small_project(), small_project()
    whole.train(5)
    with pytest.raises(KeyboardInterrupt):
        stopped.train(5, watch=lambda *_: signal.raise_signal(signal.SIGINT))
    assert 0 < stopped.progress.steps < whole.progress.steps
    stopped.train()
    assert same_weights(whole, stopped)
