"""The network that is suggested for recordings."""

from dataclasses import replace

import numpy as np
import pytest
from exports import assert_same_answers, run_program
from tables import recordings, write

import neurowire as nw
from neurowire.data.choices import Choices
from neurowire.model.forward import Forward
from neurowire.project import create, defaults
from neurowire.training import side_by_side

LABELS = np.arange(80) % 2


def noise(*shape):
    return np.random.default_rng(0).normal(size=(len(LABELS), *shape))


def suggested(folder, x, y=LABELS):
    np.savez(folder / "recordings.npz", x=x, y=y)
    return nw.Project.from_data(folder / "recordings.npz", test=0.4)


def scores(project):
    project.train(40)
    (found,) = project.evaluate()["targets"].values()
    return found


def test_it_sees_how_far_apart_two_beats_are_wherever_they_fall(tmp_path):
    x = 0.1 * noise(120, 1)
    first = np.random.default_rng(1).integers(5, 50, len(x))
    for middle in (first, first + np.where(LABELS, 30, 60)):
        x[..., 0] += np.exp(-(((np.arange(120) - middle[:, None]) / 4) ** 2))
    assert scores(suggested(tmp_path, x))["accuracy"] >= 0.95


def test_it_sees_the_level_of_one_channel_among_several(tmp_path):
    x = noise(30, 3)
    x[..., 2] += 1.5 * LABELS[:, None]
    assert scores(suggested(tmp_path, x))["accuracy"] >= 0.95


def test_faint_recordings_are_told_apart_among_strong_ones(tmp_path):
    kinds = np.arange(len(LABELS)) % 3
    x = noise(40, 1) * np.array([1e-4, 3e-4, 1])[kinds, None, None]
    assert scores(suggested(tmp_path, x, kinds))["accuracy"] >= 0.95


def test_a_number_that_hangs_on_one_step_is_learned_from_the_outline(tmp_path):
    x = noise(12, 1)
    assert scores(suggested(tmp_path, x, x[:, 7, 0]))["r2"] > 0.95


def test_noise_gets_even_odds_and_no_praise(tmp_path):
    found = scores(suggested(tmp_path, noise(30, 1)))
    assert not found["learned"]
    assert found["log_loss"] == pytest.approx(np.log(2), abs=0.05)


def test_held_out_rows_have_no_say_in_the_suggestion(tmp_path):
    project = suggested(tmp_path, noise(12, 1))
    x = project.data.x.copy()
    x[np.setdiff1d(np.arange(len(x)), project.data.split.training)] += 5
    other = defaults.for_data(replace(project.data, x=x), project.model.preparation, Choices())
    assert other.settings == project.settings
    assert all(np.array_equal(array, project.model.origins[name]) for name, array in other.origins.items())


def test_each_fold_measures_its_own_levels_and_scales(tmp_path, monkeypatch):
    project = suggested(tmp_path, noise(12, 1))
    before = project.model.digest
    started = []
    monkeypatch.setattr(side_by_side, "train_through", started.extend)
    project.evaluator.cross_validate(2)
    folds = [trainer for trainer in started if trainer.state.model.network == project.network]
    assert len(folds) == 2
    for trainer in folds:
        assert_centred(trainer.state.model, trainer.pipeline.arrays, trainer.pipeline.split.training)
    assert project.model.digest == before


def test_another_split_measures_them_again(tmp_path):
    old = suggested(tmp_path, noise(12, 1))
    file = tmp_path / "recordings.npz"
    new = nw.Project.from_review(create.review(file, Choices(test=0.7)), file.name, file, like=old)
    assert_centred(new.model, new.trainer.pipeline.arrays, new.data.split.training)


def assert_centred(model, arrays, rows):
    """The features have a mean of 0 only on the rows that they were measured on."""
    features = model.lowered.signals[model.network["Features"].id].value
    np.testing.assert_allclose(Forward([features], model.weights)(arrays, rows)[0].mean(axis=0), 0, atol=1e-4)


def test_no_level_lies_out_among_one_persons_values(tmp_path):
    x = 0.01 * noise(12, 1)
    x[suggested(tmp_path, x).data.split.training[0]] *= 1000
    levels = suggested(tmp_path, x).get_weights()["Shares 1.levels"]
    assert np.abs(levels).max() < 0.1  # in units of a spread that is almost all that person's


def test_a_recording_is_answered_alike_alone_among_others_when_reopened_and_when_exported(tmp_path):
    project = nw.Project.from_data(write(tmp_path / "flights.csv", recordings()), "way", group="flight")
    project.train(1)
    x = project.data.x[:9]
    together = project.model.predict(x)["way"]
    longer = np.pad(x, [(0, 0), (0, 20), (0, 0)], constant_values=np.nan)
    longer[1] = 1
    project.save(tmp_path / "p.nwire")
    np.testing.assert_allclose(project.model.predict(x[:1])["way"], together[:1], atol=1e-5)
    np.testing.assert_allclose(project.model.predict(longer)["way"][:1], together[:1], atol=1e-5)
    assert np.array_equal(nw.Project.open(tmp_path / "p.nwire").model.predict(x)["way"], together)
    assert_same_answers(project, x, run_program(project, tmp_path, "numpy")["predict"](x))
