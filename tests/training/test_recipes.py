"""Frozen layers, early stopping, jitter, the rate finder, halting, and sequences of unequal length."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import same_weights, small_project, table

import neurowire as nw
from neurowire.data.preparation import EXAMPLES
from neurowire.live.session import LiveSession
from neurowire.training import frozen

SUMMARIES = [
    [nw.LSTM(3)],
    [nw.Conv1D(3, 3, "same", strides=2), nw.BatchNormalization(), nw.GRU(2)],
    [nw.GRU(3, True), nw.SimpleRNN(2)],
    [nw.Conv1D(3, 3, "same"), nw.GlobalAveragePooling1D()],
    [nw.Conv1D(2, 2), nw.MaxPool1D(), nw.GlobalMaxPooling1D()],
]


@given(st.sampled_from(SUMMARIES), st.lists(st.integers(3, 12), min_size=2, max_size=4))
def test_a_sequence_is_predicted_the_same_alone_as_beside_longer_ones(hidden, lengths):
    random = np.random.default_rng(0)
    x = [random.standard_normal((3 + row % 5, 2)) for row in range(30)]
    project = nw.Project.from_arrays(x, random.standard_normal(30), hidden)
    project.train(1)
    new = [random.standard_normal((length, 2)) for length in lengths]
    [together] = project.predict(new).values()
    alone = [next(iter(project.predict([one]).values()))[0] for one in new]
    np.testing.assert_allclose(together, alone, atol=1e-5)


def test_a_frozen_front_is_computed_once_and_learns_as_if_it_were_not(monkeypatch):
    once, always = (
        nw.Project.from_arrays(*table(features=300), [nw.Dense(9, trainable=False), nw.Dense(4)]) for _ in range(2)
    )
    before = once.get_weights()
    once.train(1)
    once.trainer.pipeline.arrays[EXAMPLES] = np.full_like(once.trainer.pipeline.arrays[EXAMPLES], np.nan)
    once.train(1)
    monkeypatch.setattr(frozen, "frozen_front", lambda *_: [])
    always.train(1)
    always.train(1)
    for name, weights in once.get_weights().items():
        np.testing.assert_allclose(weights, always.get_weights()[name], atol=1e-6)
        assert np.array_equal(weights, before[name]) == name.startswith("Dense.")


def noise():
    random = np.random.default_rng(0)
    return nw.Project.from_arrays(random.standard_normal((200, 20)), np.arange(200) % 2, [nw.Dense(64)], 0.3)


def test_early_stopping_keeps_the_best_weights_even_across_a_save(tmp_path):
    whole, stopped = noise(), noise()
    losses = whole.train(200, patience=4).validation_loss
    assert len(losses) == np.argmin(losses) + 1 + 4
    assert whole.trainer.validator.losses_at(whole.data.split.validation).mean() == pytest.approx(min(losses), rel=1e-5)
    stopped.settings = whole.settings
    stopped.trainer.begin()
    while stopped.progress.epoch < len(losses) - 2:
        stopped.trainer.advance(1)
    stopped.save(tmp_path / "a.nwire", include_data=True)
    resumed = nw.Project.open(tmp_path / "a.nwire")
    resumed.train()
    assert same_weights(whole, resumed)


def test_flips_teach_a_side_that_training_never_shows():
    random = np.random.default_rng(0)
    x, y = random.uniform(0, 0.1, (200, 6, 6)), np.arange(200) % 2
    x[np.arange(200), 5 * y, 0] = 1  # a dot on the left, at the top or the bottom
    right = {}
    for flip in ("none", "horizontal"):
        project = nw.Project.from_arrays(x[..., None], y, [])
        project.train(40, flip=flip, learning_rate=0.02)
        right[flip] = project.predict(x[:, :, ::-1, None])["probability_label_1"][y == 1].mean()
    assert right["horizontal"] > 0.9 > right["none"]


def test_only_pictures_can_be_jittered():
    with pytest.raises(nw.SettingError, match="picture"):
        small_project().train(1, shift=0.1)


@pytest.mark.parametrize("optimizer", ["sgd", "adam", "rmsprop"])
def test_the_rate_that_is_found_learns_and_finding_it_changes_nothing(optimizer):
    project = nw.Project.from_arrays(*table(2000), [nw.Dense(16)])
    project.settings = project.settings.changed(optimizer=optimizer)
    before = project.get_weights()
    rate = project.find_learning_rate()
    assert same_weights(project, before)
    assert project.train(5, learning_rate=rate).validation_loss[-1] < 0.25


def test_a_halted_step_changes_nothing_and_is_taken_again():
    halted, whole = (small_project([nw.Dense(8), nw.BatchNormalization()]) for _ in range(2))
    whole.train(2)
    halted.settings = whole.settings
    halted.trainer.begin()
    before, halted.learner.halt[0] = halted.get_weights(), 1
    halted.trainer.advance()
    assert halted.progress.steps == 0
    assert same_weights(halted, before)
    halted.learner.halt[0] = 0
    halted.train()
    assert same_weights(halted, whole)


@pytest.mark.parametrize("interruption", ["setting", "unwired block", "fewer epochs"])
def test_the_best_weights_outlast_an_interruption(interruption):
    project = noise()
    project.settings = project.settings.changed(epochs=20, patience=100)
    project.trainer.begin()
    while project.progress.epoch < 15:
        project.trainer.advance()
    best = project.progress.best_loss
    if interruption == "unwired block":
        project.network = nw.edits.add(project.network, nw.Dense())
    elif interruption == "setting":
        project.settings = project.settings.changed(batch_size=7)
    else:
        live = LiveSession(project)
        live.train_or_pause()
        live.edit(project.network, project.settings.changed(epochs=10), 1)
        live.tick()
    if project.progress.unfinished:
        project.train()
    assert project.trainer.validator.losses_at(project.data.split.validation).mean() == pytest.approx(best, rel=1e-5)


def test_start_over_keeps_frozen_layers_through_a_save(tmp_path):
    project = small_project()
    project.train(1)
    project.network, learned = nw.edits.freeze(project.network, ["Dense"]), project.get_weights()
    project.restart()
    project.save(tmp_path / "a.nwire")
    for name, weights in nw.Project.open(tmp_path / "a.nwire").get_weights().items():
        assert np.array_equal(weights, learned[name]) == name.startswith("Dense.")


def test_batch_norm_learns_the_same_however_far_sequences_are_padded():
    random, projects = np.random.default_rng(0), []
    x = random.standard_normal((40, 30, 2))
    x[:, 6:], x[::2, 3:] = np.nan, np.nan
    for steps in (7, 30):
        hidden = [nw.Dense(3), nw.BatchNormalization(), nw.GlobalAveragePooling1D()]
        projects.append(nw.Project.from_arrays(x[:, :steps], np.arange(40) % 2, hidden))
        projects[-1].train(5, optimizer="sgd")
    for name, weights in projects[0].get_weights().items():
        slack = 5e-3 if name.endswith("variance") else 1e-4  # Bessel's correction counts the padding
        np.testing.assert_allclose(weights, projects[1].get_weights()[name], atol=slack)
