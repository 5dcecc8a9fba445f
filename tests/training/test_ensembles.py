"""Several members of one network, each validated on a fold of its own."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from tables import patients, validated, write

import neurowire as nw
from neurowire.data.splits import fold_places, member_splits, split_rows


@pytest.fixture
def project(tmp_path):
    made = nw.Project.from_data(write(tmp_path / "a.csv", patients()), "ill")
    made.train(4, members=3)
    return made


def chances(project):
    return project.model.predict(project.data.x)["ill"][:, 1]


def of_one_member(project, number):
    ending = "" if number == 1 else f"#{number}"
    weights = project.get_weights()
    single = nw.Project.from_data(project.rows.files[0], "ill")
    single.change(project.network, single.settings.changed(members=1))
    single.set_weights({name: weights[name + ending] for name in single.get_weights()})
    return single


def test_it_predicts_the_mean_of_its_members_which_all_differ(project):
    each = np.array([chances(of_one_member(project, number)) for number in (1, 2, 3)])
    np.testing.assert_allclose(chances(project), each.mean(axis=0), atol=1e-6)
    assert np.abs(np.diff(each, axis=0)).max(axis=1).min() > 0.01


def test_its_validation_loss_is_of_each_row_by_the_member_that_holds_it_out(project):
    run = project.train(2, patience=0)
    rows, said = validated(project, "ill")
    assert len(rows) == 240
    assert run.validation_loss[-1] == pytest.approx(metrics.log_loss(project.data.targets["ill"][rows], said), rel=1e-4)


def test_a_members_weights_owe_nothing_to_the_answers_of_its_fold(project):
    data = project.data
    held_out = member_splits(data.split, data.fold_places, 3)[1].validation
    other = nw.Project.from_data(project.rows.files[0], "ill")
    turned = {int(row): ("no" if data.targets["ill"][row] == "yes" else "yes",) for row in held_out}
    other.use_data(other.data.with_labels(turned))
    project.restart()
    for one in (project, other):
        one.train(3, members=3, patience=0)
    ours, theirs = project.get_weights(), other.get_weights()
    assert np.array_equal(ours["Dense.kernel#2"], theirs["Dense.kernel#2"])
    assert not np.array_equal(ours["Dense.kernel"], theirs["Dense.kernel"])


@given(st.lists(st.integers(0, 30), min_size=20, max_size=200), st.integers(2, 16))
def test_no_subject_is_on_both_sides_of_a_fold_and_no_test_row_on_either(subjects, members):
    groups = np.array(subjects)
    split = split_rows(len(groups), None, 0.1, 0.2, 0, groups)
    for own in member_splits(split, fold_places(len(groups), groups), members):
        assert len(own.training)
        assert not set(groups[own.training]) & set(groups[own.validation])
        assert sorted([*own.training, *own.validation]) == sorted([*split.training, *split.validation])


def test_with_a_split_by_time_every_member_is_validated_on_later_rows(tmp_path):
    project = nw.Project.from_data(write(tmp_path / "a.csv", patients()), "ill", time="seen")
    project.train(2)
    trainer, times = project.trainer, project.data.times
    learned = np.concatenate([trainer.batches.order(member) for member in range(project.settings.members)])
    assert project.settings.members > 1
    assert times[learned].max() < times[trainer.validator.rows].min()


def test_an_edit_reaches_every_member_and_undoing_it_brings_their_weights_back(project):
    before, network = chances(project), project.network
    project.network = nw.edits.configure(network, "Dense 2", units=5)
    weights = project.get_weights()
    assert [weights[f"Output.kernel{ending}"].shape for ending in ("", "#2", "#3")] == [(5, 1)] * 3
    narrow = chances(project)
    project.split("Dense 2")
    np.testing.assert_allclose(chances(project), narrow, atol=1e-5)
    project.network = network
    np.testing.assert_array_equal(chances(project), before)


def test_another_size_starts_afresh_but_for_what_is_frozen(project):
    project.network = nw.edits.freeze(project.network, ["Dense"])
    before = project.get_weights()
    project.settings = project.settings.changed(members=2)
    after = project.get_weights()
    assert np.array_equal(after["Dense.kernel#2"], before["Dense.kernel"])
    assert not after["Dense 2.bias"].any()


def test_a_weight_that_is_set_by_its_plain_name_is_set_in_every_member(project):
    before = chances(project)
    weights = project.get_weights()
    project.set_weights({"Output.kernel": np.zeros((64, 1)), "Output.bias": [np.log(3)]})
    np.testing.assert_allclose(chances(project), 0.75, atol=1e-6)
    project.set_weights(weights)
    project.set_weights({"Dense.kernel": weights["Dense.kernel"]})
    np.testing.assert_array_equal(chances(project), before)


def test_a_run_that_is_saved_part_way_ends_as_if_it_had_never_stopped(project, tmp_path):
    project.restart()
    project.train(6)
    whole = project.model.digest
    project.restart()
    project.trainer.begin()
    while project.progress.epoch < 3 or not project.progress.row:
        project.trainer.advance(5)
    project.save(tmp_path / "a.nwire")
    resumed = nw.Project.open(tmp_path / "a.nwire")
    resumed.train()
    assert resumed.model.digest == whole


def test_rewinding_takes_every_member_back(project):
    project.restart()
    untrained = chances(project)
    project.train(2)
    project.rewind(epoch=0)
    np.testing.assert_array_equal(chances(project), untrained)


def test_a_sweep_will_not_rank_a_single_network_among_ensembles(project):
    with pytest.raises(nw.SettingError, match="different rows"):
        project.sweep({"members": [1, 4]})
