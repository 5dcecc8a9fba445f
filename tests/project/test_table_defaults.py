"""What the suggested network makes of tables whose true rule is known."""

import numpy as np
import pytest
from tables import write

import neurowire as nw


def trained(tmp_path, columns):
    project = nw.Project.from_data(write(tmp_path / "a.csv", columns), "y")
    project.train()
    return project


def numbers(random, rows, count):
    return {f"v{place}": random.normal(size=rows).round(3) for place in range(count)}


def test_it_learns_a_category_of_many_values_from_a_few_hundred_rows(tmp_path):
    random = np.random.default_rng(0)
    words = np.array([first + second for first in ("ab", "cor", "del", "fen", "gim") for second in "aeioulmn"])
    which = random.integers(40, size=500)
    is_yes = random.random(500) < np.where(which % 2, 0.85, 0.15)
    project = trained(tmp_path, numbers(random, 500, 3) | {"ward": words[which], "y": np.where(is_yes, "yes", "no")})
    scores = project.evaluate()["targets"]["y"]
    assert scores["accuracy"] > max(0.72, scores["baselines"]["linear"] - 0.04)


def test_it_finds_two_columns_that_matter_only_together_among_many_that_do_not(tmp_path):
    columns = numbers(np.random.default_rng(0), 700, 8)
    project = trained(tmp_path, columns | {"y": np.where(columns["v0"] * columns["v1"] > 0, "yes", "no")})
    assert project.evaluate(baselines=False)["targets"]["y"]["accuracy"] > 0.93


def test_a_skewed_cost_is_never_negative_and_adds_up_to_the_real_total(tmp_path):
    random = np.random.default_rng(0)
    columns = numbers(random, 1500, 3)
    cost = np.exp(5 + 1.2 * columns["v0"] + 1.2 * random.normal(size=1500)) * (random.random(1500) < 0.7)
    project = trained(tmp_path, columns | {"y": cost.round(2)})
    said = project.predict(columns)["predicted_y"]
    rows = project.data.split.training
    assert said[rows].sum() == pytest.approx(cost[rows].sum(), rel=0.03)
    assert said.min() >= 0
    assert project.export(tmp_path / "a.onnx") < 0.5
    assert project.export(tmp_path / "a.py", "numpy") < 0.5


def test_a_few_very_costly_patients_count_in_the_total(tmp_path):
    random = np.random.default_rng(0)
    cost = random.gamma(2, 1000, 400).round()
    cost[::100] = 95_000, 110_000, 120_000, 140_000
    columns = numbers(random, 400, 2)
    project = trained(tmp_path, columns | {"y": cost})
    rows = project.data.split.seen
    assert project.predict(columns)["predicted_y"][rows].sum() == pytest.approx(cost[rows].sum(), rel=0.1)


def test_one_extra_zero_does_not_spoil_a_small_table(tmp_path):
    columns = numbers(np.random.default_rng(0), 150, 2)
    weight = (80 + 8 * columns["v0"] + 2 * columns["v1"]).round(1)
    typed = np.where(np.arange(150) == 5, 10 * weight, weight)
    project = nw.Project.from_data(write(tmp_path / "a.csv", columns | {"y": typed}), "y", test=0, validation=0)
    project.train()
    assert np.abs(project.predict(columns)["predicted_y"] - weight).mean() < 1


def test_a_series_that_has_since_passed_0_is_forecast_below_it(tmp_path):
    months = np.datetime64("2010-01") + np.arange(120)
    values = 90 - np.arange(120) + np.random.default_rng(0).normal(size=120)
    assert trained(tmp_path, {"month": months, "y": values.round(1)}).forecast(ahead=1)["predicted_y"][0] < -20


def test_a_number_that_has_been_negative_may_be_predicted_so(tmp_path):
    columns = numbers(np.random.default_rng(0), 200, 2)
    project = trained(tmp_path, columns | {"y": (3 * columns["v0"] + columns["v1"]).round(2)})
    assert project.predict({"v0": [-1], "v1": [0]})["predicted_y"][0] == pytest.approx(-3, abs=0.3)


def test_the_edges_of_bins_are_no_one_subjects_value(tmp_path):
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(48), 25)
    heights = random.normal(170, 10, 48).round(2)
    columns = {"patient_id": who + 500, "height": heights[who], "y": random.normal(size=1200).round(2)}
    (feature,) = nw.Project.from_data(write(tmp_path / "a.csv", columns), "y").model.preparation.features
    edges = np.array(feature.quantiles) * feature.spread.scale + feature.spread.centre
    assert len(edges) == 3
    assert np.sort(heights)[3] < edges.min() < edges.max() < np.sort(heights)[-4]


def test_a_score_from_0_to_1_is_not_taken_for_a_time_of_follow_up(tmp_path):
    random = np.random.default_rng(0)
    loyalty = random.beta(0.9, 0.6, 800).round(4)
    columns = numbers(random, 800, 2) | {
        "loyalty": loyalty,
        "y": np.where(random.random(800) < loyalty, "ours", "theirs"),
    }
    project = nw.Project.from_data(write(tmp_path / "a.csv", columns), "y")
    assert "loyalty" in project.model.preparation.column_names


def test_nor_is_a_balance_whose_highest_values_go_with_a_rare_outcome(tmp_path):
    random = np.random.default_rng(0)
    balance = random.normal(830, 480, 4000).clip(0).round()
    is_late = random.random(4000) < 1 / (1 + np.exp(10.6 - 0.0055 * balance))
    columns = numbers(random, 4000, 1) | {"balance": balance, "y": np.where(is_late, "late", "paid")}
    assert "balance" in nw.Project.from_data(write(tmp_path / "a.csv", columns), "y").model.preparation.column_names
