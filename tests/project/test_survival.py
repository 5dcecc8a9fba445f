import json

import numpy as np
import pytest
from follow_ups import concordance_by_pairs, trial
from samples import Descent
from tables import write

import neurowire as nw
from neurowire.metrics import survival
from neurowire.network import edits
from neurowire.network.lowering import Lowered

ROWS = trial(1500)
ASKED = {"target": "died", "duration": "days", "horizon": 365}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return write(tmp_path_factory.mktemp("trial") / "trial.csv", ROWS)


@pytest.fixture(scope="module")
def trained(path):
    project = nw.Project.from_data(path, **ASKED)
    project.train()
    return project


def test_the_risks_are_the_true_ones_though_many_rows_were_censored(trained, tmp_path):
    doses = np.array([-1, 0, 1])
    said = trained.predict(write(tmp_path / "new.csv", {"dose": doses, "noise": [0, 0, 0]}))
    target = trained.model.preparation.targets[0]
    assert said["risk_died"] == pytest.approx(1 - np.exp(-((365 / 500) ** 1.5) * np.exp(doses)), abs=0.05)
    later = np.interp(700, target.times, target.survival(said["risk_died"][1]))
    assert later == pytest.approx(np.exp(-((700 / 500) ** 1.5)), abs=0.05)


def test_it_has_learned_but_does_not_beat_the_cox_model_that_made_the_rows(trained):
    figures = trained.evaluate()["targets"]["died"]
    assert (figures["kind"], figures["learned"], figures["verdict"]) == ("event", True, "unclear")
    assert figures["interval"][0] < figures["baselines"]["linear"] < figures["interval"][1]


def test_the_linear_model_can_be_adopted_and_has_coxs_hazard_ratios(path):
    project = nw.Project.from_data(path, **ASKED)
    project.adopt_linear()
    (equation,) = project.coefficients()["died"]
    rows = project.data.split.training
    cox = survival.cox(project.data.x[rows], ROWS["days"][rows], ROWS["died"][rows] == 1)
    assert [term["hazard_ratio"] for term in equation["terms"]] == pytest.approx(np.exp(cox.weights), rel=0.02)


def test_the_gradient_agrees_with_finite_differences(path):
    project = nw.Project.from_data(path, **ASKED)
    project.train(1, members=1, input_penalty=0)
    descent = Descent(project, np.float64, batch=8)
    gradient = descent.gradient()
    values = descent.weights.vector
    for place in np.argsort(-np.abs(gradient))[:4]:
        values[place] += 1e-6
        above = descent.loss()
        values[place] -= 2e-6
        assert (above - descent.loss()) / 2e-6 == pytest.approx(gradient[place], rel=1e-4)
        values[place] += 1e-6


def test_a_new_file_is_judged_on_the_rows_that_have_a_time_and_a_status(trained, tmp_path):
    new = trial(60, seed=1)
    faults = {"days": ["", -1, *new["days"][2:]], "died": [1, 1, "", "", *new["died"][4:]]}
    path = write(tmp_path / "new.csv", new | faults)
    result = trained.evaluate(path)
    risks = trained.predict(path)["risk_died"]
    assert result["rows"] == 56
    expected = concordance_by_pairs(new["days"][4:], new["died"][4:], risks[4:])
    assert result["targets"]["died"]["concordance"] == pytest.approx(expected)
    del new["days"]
    with pytest.raises(nw.DataError, match='"days"'):
        trained.evaluate(write(path, new))


def test_a_status_that_training_never_saw_is_not_taken_for_a_censoring(trained, tmp_path):
    new = trial(60, seed=1)
    path = write(tmp_path / "new.csv", new | {"died": 2 * new["died"]})
    for job in (trained.evaluate, trained.update):
        with pytest.raises(nw.DataError, match='"died" has "2", which training did not'):
            job(path)
    assert "could not be judged" in trained.sheet(path).check.result["note"]


@pytest.mark.parametrize(("unit", "days"), [("days", 1), ("weeks", 7)])
def test_later_times_that_have_a_unit_are_read_in_the_unit_of_training(trained, tmp_path, unit, days):
    new = trial(60, seed=1)
    times = new["days"] // days
    plain = write(tmp_path / "plain.csv", new | {"days": days * times})
    spelt = write(tmp_path / "spelt.csv", new | {"days": [f"{time} {unit}" for time in times]})
    assert trained.evaluate(spelt, baselines=False)["targets"] == trained.evaluate(plain, baselines=False)["targets"]


def test_the_test_rows_have_no_say_in_the_baseline(trained, tmp_path):
    days = ROWS["days"].copy()
    days[trained.data.split.test] += 50
    other = nw.Project.from_data(write(tmp_path / "other.csv", ROWS | {"days": days}), **ASKED)
    assert other.model.preparation.targets == trained.model.preparation.targets


def test_another_loss_is_a_problem_and_so_is_this_one_for_a_number(trained, path):
    number = nw.Project.from_data(path, "dose")
    for project, loss in ((trained, "huber"), (number, "proportional_hazards")):
        network = edits.configure(project.model.network, project.model.lowered.answers[0].node, loss=loss)
        assert "time to an event" in Lowered(network, project.model.preparation, 1).blocker.message


def test_the_terminal_takes_a_horizon_that_is_not_whole_and_copes_with_very_few_events(run, tmp_path):
    rows = trial(60)
    write(tmp_path / "few.csv", {"dose": rows["dose"], "years": rows["days"] / 365, "died": 1 * (np.arange(60) < 2)})
    run("new few.nwire --data few.csv --target died --duration years --horizon 1.5")
    run("train few.nwire --epochs 2")
    figures = json.loads(run("evaluate few.nwire --json").out)["targets"]["died"]
    assert (figures["horizon"], figures["learned"]) == (1.5, False)
    assert "by 1.5 years" in " ".join(run("evaluate few.nwire --report few.html").out.split())
