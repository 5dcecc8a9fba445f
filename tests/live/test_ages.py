"""Whatever a snapshot holds is of its own moment, or says how old it is."""

import numpy as np
import pytest
from samples import table

import neurowire as nw
from neurowire.live import memos, snapshot_taker
from neurowire.live.session import LiveSession
from neurowire.live.snapshot_taker import SnapshotTaker
from neurowire.live.snapshots import Focus, Snapshot

EVERYTHING = Focus(row=0, wants=frozenset({"walk", "explore", "why", "layer"}))


@pytest.fixture
def slow(monkeypatch):
    """As for a network so large that training can spare no time for pictures."""
    monkeypatch.setattr(snapshot_taker, "QUICK_CHECK", 0)
    monkeypatch.setattr(memos, "SHARE", 1e-12)


def test_what_lags_behind_training_says_by_how_much_and_catches_up_at_a_pause(slow):
    project = nw.Project.from_example("moons")
    taker = SnapshotTaker(project)
    project.trainer.begin()
    project.trainer.advance(1)
    first = taker.snapshot(EVERYTHING, None, 0, 1, running=False)
    assert not first.older
    for _ in range(3):
        project.trainer.advance(1)
    running = taker.snapshot(EVERYTHING, None, 0, 2, running=True)
    for part in ("predictions", "map", "walk", "reliance", "surface", "arrangement", "importance", "pushes"):
        assert running.age_in_words(part) == "3 steps ago"
    assert running.map is first.map

    paused = taker.snapshot(EVERYTHING, None, 0, 2, running=False)  # no step has been taken since the last
    assert not paused.older
    (now,) = project.model.predict(project.data.x[paused.predictions.rows]).values()
    np.testing.assert_allclose(paused.predictions.said, now, atol=1e-5)
    assert not np.allclose(first.predictions.said, now, atol=1e-5)


def test_an_age_is_that_of_the_oldest_part():
    snapshot = Snapshot(steps=1300, older={"map": 1300, "walk": 100, "predictions": 0})
    assert snapshot.age_in_words("surface") == ""
    assert snapshot.age_in_words("map") == "a moment ago"
    assert snapshot.age_in_words("map", "walk", "surface") == "1,200 steps ago"
    assert snapshot.age_in_words("walk", "predictions") == "before training"


def test_a_bias_that_is_shifted_after_a_long_last_check_reaches_every_picture(monkeypatch):
    random = np.random.default_rng(0)
    x = random.normal(size=(80, 2))
    project = nw.Project.from_arrays(x, np.exp(x[:, 0]), [nw.Dense(4)])
    project.change(project.network, project.settings.changed(epochs=1, patience=0, match_totals=True))
    live = LiveSession(project)
    live.look(Focus(row=0))
    validator = project.trainer.validator
    go_on = validator.go_on
    waits = iter([True, True])
    monkeypatch.setattr(
        validator, "go_on", lambda: False if not project.progress.unfinished and next(waits, False) else go_on()
    )
    live.train_or_pause()
    while live.tick() is not None:
        pass
    afresh = SnapshotTaker(project).snapshot(Focus(row=0), None, 0, 0, running=False)
    np.testing.assert_allclose(live.snapshot.map.said, afresh.map.said)
    assert live.snapshot.predictions
    assert not live.snapshot.older


def test_the_loss_surface_starts_on_weights_that_matter_and_knows_when_they_do_not():
    x, y = table()
    x[:, 0] = 1  # which is 0 once it is scaled, like a blank pixel
    project = nw.Project.from_arrays(x, y, [nw.Dense(2, activation="tanh")])
    taker = SnapshotTaker(project)
    usual = taker.snapshot(EVERYTHING, None, 0, 0, running=False).surface
    assert np.ptp(usual.losses, axis=0).max() > 0.001 < np.ptp(usual.losses, axis=1).max()
    chosen = taker.snapshot(Focus(row=0, wants={"explore"}, pair=(0, 1)), None, 0, 0, running=False).surface
    assert chosen.is_flat
    assert not chosen.heights.any()
