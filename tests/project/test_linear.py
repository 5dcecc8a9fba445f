"""Adopting the linear model, and reading its weights in the columns' own units."""

import json

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from tables import patients, write

import neurowire as nw

ROWS = 4000


def simulated():
    random = np.random.default_rng(0)
    table = {
        "age": random.integers(18, 90, ROWS),
        "income": random.normal(30_000, 8000, ROWS).round(),
        "smoker": random.choice(["never", "yes"], ROWS),
        "ward": random.choice(["East", "North", "South"], ROWS),
    }
    design = np.column_stack(
        [
            table["age"],
            table["income"] / 1000,
            table["smoker"] == "yes",
            table["ward"] == "North",
            table["ward"] == "South",
        ]
    )
    signal = design @ [0.04, -0.05, 0.8, 0.5, -0.6] - 1
    table["died"] = np.where(signal + random.logistic(size=ROWS) > 0, "dead", "living")  # the event is sorted first
    table["cost"] = (500 + 40 * signal + random.normal(0, 20, ROWS)).round(1)
    return table, design


@pytest.fixture(scope="module")
def adopted(tmp_path_factory):
    table, design = simulated()
    project = nw.Project.from_data(write(tmp_path_factory.mktemp("linear") / "a.csv", table), ["died", "cost"])
    project.train(2)
    project.decide(threshold=0.3)
    before = project.evaluate()
    project.adopt_linear()
    return project, before, table, design


def test_the_adopted_model_is_the_one_that_the_verdict_compared_with(adopted):
    project, before, *_ = adopted
    after = project.evaluate()["targets"]
    assert after["died"]["accuracy"] == before["targets"]["died"]["baselines"]["linear"]
    assert after["died"]["threshold"] == 0.3
    assert after["cost"]["mae"] == pytest.approx(before["targets"]["cost"]["baselines"]["linear"])
    assert (after["cost"]["verdict"], after["cost"]["compared"]["best"]) == ("better", "constant")
    assert [run.name for run in project.runs] == ["Run 1", "Logistic model"]


def test_odds_ratios_and_coefficients_are_those_of_a_regression_on_the_raw_columns(adopted):
    project, _, table, design = adopted
    rows = project.data.split.training
    found = project.coefficients()
    [died], [cost] = found["died"], found["cost"]
    assert [term["change"] for term in died["terms"]] == [
        "each 1 more",
        "each 1,000 more",
        "yes, against never",
        "North, against East",
        "South, against East",
    ]
    logistic = LogisticRegression(C=np.inf, max_iter=2000).fit(design[rows], table["died"][rows] == "dead")
    assert [term["odds_ratio"] for term in died["terms"]] == pytest.approx(np.exp(logistic.coef_[0]), rel=0.04)
    linear = LinearRegression().fit(design[rows], table["cost"][rows])
    assert [term["coefficient"] for term in cost["terms"]] == pytest.approx(linear.coef_, rel=0.03)


def test_the_coefficients_give_the_predictions_by_hand(adopted):
    project, _, table, design = adopted
    said = project.predict({name: table[name][:20] for name in ("age", "income", "smoker", "ward")})
    by_hand = {
        name: equation["intercept"] + design[:20] @ [term["coefficient"] for term in equation["terms"]]
        for name, [equation] in project.coefficients().items()
    }
    assert by_hand["cost"] == pytest.approx(said["predicted_cost"], rel=1e-5)
    assert 1 / (1 + np.exp(-by_hand["died"])) == pytest.approx(said["probability_died_dead"], abs=1e-5)


def test_each_of_several_classes_is_set_against_the_commonest():
    project = nw.Project.from_example("penguins")
    with pytest.raises(nw.NeurowireError, match="no hidden layer"):
        project.coefficients()
    project.adopt_linear()
    [equations] = project.coefficients().values()
    assert [one["heading"] for one in equations] == [
        "Odds ratio, Chinstrap against Adelie",
        "Odds ratio, Gentoo against Adelie",
    ]
    data = project.data
    row = data.x[:1].copy()
    column = next(place for place, name in enumerate(data.columns) if "flipper" in name.lower())
    term = next(one for one in equations[1]["terms"] if one["column"] == data.columns[column])
    [before] = project.model.predict(row).values()
    row[0, column] += term["step"]
    [after] = project.model.predict(row).values()
    assert term["odds_ratio"] == pytest.approx((after[0, 2] / after[0, 0]) / (before[0, 2] / before[0, 0]), rel=1e-3)


def test_the_terminal_shows_it_without_saving_and_adopts_it_on_request(run, tmp_path):
    write(tmp_path / "a.csv", patients())
    run("new a.nwire --data a.csv --target ill")
    run("train a.nwire --epochs 2")
    shown = json.loads(run("linear a.nwire --json").out)
    assert not nw.Project.open("a.nwire").is_a_regression
    assert "each year later" in run("linear a.nwire --adopt").out
    (tmp_path / "a.csv").unlink()
    reopened = nw.Project.open("a.nwire")
    assert reopened.coefficients() == shown
    reopened.runs.restore("Run 1")
    assert reopened.model.is_an_ensemble


def test_an_update_keeps_it_the_linear_model_and_every_output_says_what_it_holds(tmp_path):
    table, _ = simulated()
    table["smoker"] = (table["smoker"] == "yes").astype(int)
    first = write(tmp_path / "a.csv", {name: values[:200] for name, values in table.items()})
    second = write(tmp_path / "b.csv", {name: values[200:300] for name, values in table.items()})
    old = nw.Project.from_data(first, "cost", ignore=["died"])
    old.adopt_linear()
    project = old.update(second).project
    assert project.evaluate()["targets"]["cost"]["is_the_linear_model"]

    project.train_final()
    project.report(tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    for words in ("a.csv and b.csv: 300 rows", "in the final model", "in the tested model", "1, against 0"):
        assert words in report
    assert "AUC" not in report
    for to, name in (("onnx", "a.onnx"), ("numpy", "a.py"), ("html", "a.html")):
        project.export(tmp_path / name, to)
        assert b"the final model, which learned from all" in (tmp_path / name).read_bytes()
    assert "with a linear model" in (tmp_path / "a.html").read_text("utf-8")


def test_a_forecast_has_no_linear_model_to_adopt():
    with pytest.raises(nw.NeurowireError, match="no linear or logistic model"):
        nw.Project.from_example("sunspots").adopt_linear()
