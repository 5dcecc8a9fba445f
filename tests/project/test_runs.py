import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import patients, write

import neurowire as nw
from neurowire import edits
from neurowire.project import runs
from neurowire.training.dry_run import learn_one_case

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(200, 4))
Y = X[:, 0] * X[:, 1] > 0


def made():
    return nw.Project.from_arrays(X, Y, [nw.Dense(16, "relu"), nw.BatchNormalization(), nw.Dropout(0.2)])


def said(project):
    return project.predict(X)["probability_label_True"]


def reopened(project, folder):
    project.save(folder / "p.nwire", include_data=True)
    return nw.Project.open(folder / "p.nwire")


def same_weights(a, b):
    return all(np.array_equal(values, b.get_weights()[name]) for name, values in a.get_weights().items())


def test_restoring_a_run_gives_its_predictions_exactly(tmp_path):
    project, before = made(), []
    for units in (16, 8, 4):
        project.network = edits.configure(project.network, "Dense", units=units)
        project.train(3)
        before.append(said(project))
    for one in (project, reopened(project, tmp_path)):
        assert [run.name for run in one.runs] == ["Run 1", "Run 2", "Run 3"]
        for number in (1, 3, 2):
            one.runs.restore(number)
            assert np.array_equal(said(one), before[number - 1])
    assert project.runs.differences(1, 2) == ["Dense: 16 → 8 neurons"]


def test_restoring_keeps_an_edit_that_was_never_trained():
    project = made()
    project.train(1)
    project.network = edits.configure(project.network, "Dense", units=5)
    project.runs.restore(1)
    project.runs.restore("Run 1, edited")
    assert project.network["Dense"].layer.units == 5


@settings(max_examples=8)
@given(st.integers(1, 35), st.sampled_from(["constant", "cosine", "one_cycle"]), st.sampled_from([0, 2]))
def test_a_run_that_was_interrupted_saved_and_resumed_ends_the_same(tmp_path_factory, steps, schedule, patience):
    whole, broken = made(), made()
    for project in (whole, broken):
        project.settings = project.settings.changed(epochs=4, batch_size=16, schedule=schedule, patience=patience)
    whole.train()
    broken.trainer.begin()
    while broken.progress.unfinished and broken.progress.steps < steps:
        broken.trainer.advance(1)
    resumed = reopened(broken, tmp_path_factory.mktemp("runs"))
    if resumed.progress.unfinished:
        resumed.train()
    assert same_weights(whole, resumed)
    assert len(resumed.runs) == 1


def test_the_budget_never_drops_a_pinned_or_current_run(monkeypatch):
    project = made()
    project.train(1)
    project.runs.pin(1)
    monkeypatch.setattr(runs, "BUDGET", 1)
    for _ in range(4):
        project.train(1)
    assert {1, project.runs.current} <= {run.label.id for run in project.runs}
    assert len(project.runs) <= 3
    with pytest.raises(nw.NeurowireError, match="has now"):
        project.runs.delete(project.runs.current)


def test_rewinding_gives_the_weights_of_that_moment_and_loses_nothing(tmp_path):
    project, short = made(), made()
    project.train(6, schedule="constant", patience=0)
    end, project = said(project), reopened(project, tmp_path)
    project.rewind(2)
    short.settings = project.settings
    short.trainer.begin()
    while short.progress.steps < project.progress.steps:
        short.trainer.advance(1)
    assert 0 < project.progress.steps < project.runs[1].checkpoint.progress.steps
    assert np.array_equal(said(project), said(short))
    project.train(1)
    assert len(project.runs) == 2
    project.runs.restore(1)
    assert np.array_equal(said(project), end)


def test_the_command_lists_and_restores(run):
    run("train moons --epochs 2 -o m.nwire")
    run("train m.nwire --restart --epochs 2 --learning-rate 0.05")
    assert "Learning rate" in run("runs m.nwire").out
    listed = json.loads(run("runs m.nwire --restore 1 --pin 2 --json").out)
    assert {(one["id"], one["current"], one["pinned"]) for one in listed} == {(1, True, False), (2, False, True)}
    assert "no run" in run("runs m.nwire --restore 9", 2).err


def test_a_pinned_run_an_untrained_design_and_taught_weights_are_not_lost():
    project = made()
    project.trainer.begin()
    project.trainer.advance(1)
    project.runs.keep()
    project.runs.pin(1)
    project.train()
    assert project.runs[1].checkpoint.progress.steps == 1
    project.teach(X[0], {"label": True})
    taught = said(project)
    project.restart()
    project.network = edits.configure(project.network, "Dense", units=5)
    project.runs.restore("Run 2, edited")
    assert np.array_equal(said(project), taught)
    assert project.runs["Untrained"].checkpoint.network["Dense"].layer.units == 5


def test_other_rows_leave_the_old_runs_in_a_file(run, tmp_path):
    write(tmp_path / "a.csv", patients())
    run("new p.nwire --data a.csv")
    run("train p.nwire --epochs 1")
    assert nw.Project.open("p.nwire").with_new_data(write(tmp_path / "b.csv", patients(seed=1))).path is None
    assert "p (2).nwire" in run("train p.nwire --data b.csv --restart --epochs 1").err
    assert len(nw.Project.open("p (2).nwire").runs) == 1


def test_a_change_by_hand_is_a_new_run_and_never_crowds_out_the_old(monkeypatch, tmp_path):
    monkeypatch.setattr(runs, "BUDGET", 1)
    project = made()
    project.train(2)
    trained = said(project)
    for row in range(3):
        with project.runs.changing_by_hand():
            learn_one_case(project.model, X[row], {"label": not Y[row]})
            project.learner.weights_changed()
    taught = said(project)
    again = reopened(project, tmp_path)
    assert [run.name for run in again.runs] == ["Run 1", "Run 1, edited"]
    assert again.runs.differences(1, 2) == ["The weights differ"]
    rows = again.data.split.validation
    assert again.runs[2].score == pytest.approx(np.mean((taught[rows] > 0.5) == Y[rows]))
    again.runs.restore(1)
    assert np.array_equal(said(again), trained)
