"""A later file whose answers or inputs are in another unit must not judge or update a model."""

import numpy as np
import pytest
from tables import write

import neurowire as nw


def trial(seed, factor=1.0, longest=2000):
    random = np.random.default_rng(seed)
    dose = random.normal(size=200).round(4)
    event = random.exponential(1500 * np.exp(-dose))
    last_seen = random.uniform(0, longest, 200)
    return {"dose": dose, "time": (np.minimum(event, last_seen) * factor).round(3), "died": 1 * (event < last_seen)}


def bills(seed, factor=1.0):
    random = np.random.default_rng(seed)
    age = random.uniform(20, 90, 200).round(6)
    return {"age": age, "ward": random.choice(["a", "b"], 200), "cost": age * random.lognormal(2, 0.7, 200) * factor}


def trained(folder, rows, target, **options):
    project = nw.Project.from_data(write(folder / "old.csv", rows), target, **options)
    project.train(1, members=1)
    return project


@pytest.mark.parametrize("factor", [1 / 7, 1 / 30, 12])
def test_follow_up_times_in_another_unit_are_asked_about_until_they_are_converted(tmp_path, factor):
    project = trained(tmp_path, trial(0), "died", duration="time")
    later = trial(1, factor)
    with pytest.raises(nw.DataError, match=r'"time" is far .* another unit'):
        project.evaluate(later, baselines=False)
    assert project.evaluate(later, baselines=False, scale={"time": 1 / factor})["rows"] == 200
    assert np.isfinite(project.predict(later)["risk_died"]).all()


@pytest.mark.parametrize("longest", [100, 6000])
def test_a_shorter_or_a_longer_follow_up_is_no_other_unit(tmp_path, longest):
    project = trained(tmp_path, trial(0), "died", duration="time")
    assert project.evaluate(trial(1, longest=longest), baselines=False)["rows"] == 200


def test_old_rows_do_not_hide_that_a_new_input_is_in_another_unit(tmp_path):
    old = bills(0)
    project = trained(tmp_path, old, "cost")
    later = bills(1)
    later["age"] *= 12
    grown = {name: np.append(old[name], values[:40]) for name, values in later.items()}
    with pytest.raises(nw.DataError, match=r'"age" mostly runs .* another unit'):
        project.update(write(tmp_path / "grown.csv", grown))


@pytest.mark.parametrize("factor", [100, 0.001])
def test_old_rows_do_not_hide_that_the_new_costs_are_in_another_unit(tmp_path, factor):
    old = bills(0)
    project = trained(tmp_path, old, "cost")
    grown = {name: np.append(old[name], values[:40]) for name, values in bills(1, factor).items()}
    with pytest.raises(nw.DataError, match=r'"cost" is about .* another unit'):
        project.update(write(tmp_path / "grown.csv", grown))
    assert project.evaluate(bills(1, 1.5), baselines=False)["rows"] == 200
