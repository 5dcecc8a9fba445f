"""The 90% range of a predicted number, through all that can happen to a project."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import write

import neurowire as nw
from neurowire.data.targets.scale_ends import bounds_of
from neurowire.evaluation import verdicts
from neurowire.model.ranges import Limits
from neurowire.training.ranges import numbers


def stays(rows, seed):
    """One ward's errors are four times the other's, and its average is the same."""
    random = np.random.default_rng(seed)
    age = random.uniform(20, 90, rows).round(1)
    ward = random.choice(["calm", "wild"], rows)
    days = age / 10 + random.normal(0, np.where(ward == "wild", 2, 0.5))
    return {"age": age, "ward": ward, "days": days.clip(0).round(2)}


def line(rows=400, **options):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 2))
    y = 3 * x[:, 0] + random.normal(size=rows)
    project = nw.Project.from_arrays(x, y, hidden=[nw.Dense(4, activation="tanh")], **{"validation": 0.2} | options)
    project.train(3, learning_rate=0.02)
    return project


def held(said, name, truth):
    return (said[f"low_{name}"] <= truth) & (truth <= said[f"high_{name}"])


def width(said, name):
    return said[f"high_{name}"] - said[f"low_{name}"]


@pytest.fixture(scope="module")
def wards(tmp_path_factory):
    project = nw.Project.from_data(write(tmp_path_factory.mktemp("wards") / "stays.csv", stays(1200, 0)), "days")
    project.train()
    return project


def test_a_range_holds_nine_in_ten_and_is_wider_where_the_errors_are(wards):
    new = stays(3000, 1)
    said = wards.predict(new)
    is_wild = new["ward"] == "wild"
    assert list(said) == ["predicted_days", "low_days", "high_days", "note"]
    assert 0.87 < held(said, "days", new["days"]).mean() < 0.93
    assert held(said, "days", new["days"])[is_wild].mean() > 0.83
    assert width(said, "days")[is_wild].mean() > 2 * width(said, "days")[~is_wild].mean()
    assert said["low_days"].min() == 0


def test_evaluate_gives_the_coverage_and_the_totals_in_numbers_and_words(wards):
    new = stays(500, 2)
    new["days"] = new["days"] + 3
    said = wards.predict(new)
    result = wards.evaluate(new, baselines=False)
    found = result["targets"]["days"]
    assert found["coverage"] == pytest.approx(held(said, "days", new["days"]).mean())
    assert found["bias"] == pytest.approx(np.mean(said["predicted_days"] - new["days"]))
    words = " ".join(verdicts.verdict(result, wards.model.preparation.targets[0], "row").details)
    assert "too narrow for these rows" in words
    assert f"{1 - said['predicted_days'].sum() / new['days'].sum():.1%} too low, which is more than luck" in words


def test_the_report_says_how_often_the_ranges_held(wards, tmp_path):
    wards.report(tmp_path / "report.html")
    coverage = wards.evaluate()["targets"]["days"]["coverage"]
    assert f"held the real value {coverage:.0%} of the time" in (tmp_path / "report.html").read_text("utf-8")


def teach(project):
    project.teach(np.array([1.0, 0.0]), {"label": 50.0})


def widen(project):
    project.network = nw.edits.configure(project.network, project.network.nodes[1].id, units=9, activation="relu")


def pause(project):
    project.trainer.begin(anew=True)
    project.trainer.advance(2)


def zero(project):
    project.set_weights({name: 0 * one for name, one in project.get_weights().items()})


def restore(project):
    project.restart(seed=5)
    project.train(1)
    project.runs.restore(1)
    project.train(1)


@pytest.mark.parametrize(
    "change",
    [lambda one: one.train(5), lambda one: one.rewind(1), nw.Project.restart, teach, widen, pause, zero, restore],
)
def test_the_range_follows_the_weights(change):
    project = line()
    rows = project.data.split.validation
    x = project.data.x[rows]
    before = width(project.predict(x), "label")
    change(project)
    said = project.predict(x)
    assert not np.array_equal(width(said, "label"), before)
    assert held(said, "label", project.data.targets["label"][rows]).mean() == pytest.approx(0.91, abs=0.02)


def test_neither_the_test_rows_nor_the_training_rows_set_the_range():
    project = line()
    before = project.fit_ranges()
    data = project.data
    y = data.targets["label"].copy()
    y[data.split.test] *= 100
    y[data.split.training] *= 100
    project.use_data(replace(data, targets={"label": y}))
    project.model.ranges = None
    assert project.fit_ranges() == before


def test_it_works_without_the_data_until_the_weights_change(tmp_path):
    project = line()
    x = project.data.x[:5]
    first = project.predict(x)
    project.restart(seed=3)
    project.train(1)
    project.save(tmp_path / "line.nwire")
    opened = nw.Project.open(tmp_path / "line.nwire")
    assert opened.data is None
    opened.settings = opened.settings.changed(batch_size=7)
    assert opened.predict(x[:1])["low_label"] == pytest.approx(project.predict(x)["low_label"][:1], abs=1e-4)

    opened.runs.restore(1)
    assert opened.predict(x)["high_label"] == pytest.approx(first["high_label"])
    network = opened.network
    widen(opened)
    assert list(opened.predict(x)) == ["predicted_label"]
    assert "needs the data" in opened.sheet(x).remarks[0]
    opened.network = network
    assert opened.predict(x)["high_label"] == pytest.approx(first["high_label"])


def test_a_saved_range_that_does_not_fit_its_network_is_dropped(tmp_path):
    line().save(tmp_path / "line.nwire")
    with zipfile.ZipFile(tmp_path / "line.nwire") as old, zipfile.ZipFile(tmp_path / "odd.nwire", "w") as new:
        saved = json.loads(old.read("project.json"))
        for state in (saved, saved["runs"][0]["state"]):
            state["ranges"]["numbers"]["label"][0]["slopes"] = [1, 2, 3]
        for name in old.namelist():
            new.writestr(name, json.dumps(saved) if name == "project.json" else old.read(name))
    assert list(nw.Project.open(tmp_path / "odd.nwire").predict(np.zeros((2, 2)))) == ["predicted_label"]


@pytest.mark.parametrize(
    ("validation", "columns", "words"),
    [(0, 1, "no validation rows"), (0.05, 1, "only 5 held-out examples"), (0.2, 3, "rough")],
)
def test_too_few_held_out_rows_are_owned_up_to(validation, columns, words):
    project = line(100, validation=validation)
    assert len(project.predict(project.data.x)) == columns
    assert words in project.evaluate(baselines=False)["targets"]["label"]["range_note"]


def test_each_of_several_targets_and_numbers_has_its_own_range():
    random = np.random.default_rng(0)
    pictures = random.integers(0, 255, (600, 4, 4, 1), np.uint8)
    y = {"size": random.normal(size=600), "kind": random.integers(2, size=600), "place": random.normal(size=(600, 2))}
    y["place"] *= [1, 100]
    project = nw.Project.from_arrays(pictures, y, hidden=[nw.Flatten()], validation=0.3)
    project.train(2)
    said = project.predict(pictures)
    assert list(said)[:5] == ["predicted_size", "low_size", "high_size", "predicted_kind", "predicted_place"]
    assert held(said, "place", y["place"]).mean(axis=0) == pytest.approx([0.9, 0.9], abs=0.06)


def test_a_score_from_1_to_5_stays_on_its_scale_in_an_export_too(tmp_path):
    random = np.random.default_rng(0)
    dose = random.normal(size=300).round(3)
    rows = {"dose": dose, "pain": (3 + 2 * dose + random.normal(0, 0.5, 300)).round().clip(1, 5)}
    project = nw.Project.from_data(write(tmp_path / "pain.csv", rows), "pain", kind={"pain": "number"})
    project.train(30)
    said = project.predict({"dose": dose})
    assert (said["low_pain"].min(), said["high_pain"].max()) == (1, 5)
    assert project.export(tmp_path / "pain.onnx") < 1e-4
    assert project.export(tmp_path / "pain.py", "numpy") < 1e-4


@pytest.mark.parametrize(
    ("values", "unit", "ends"),
    [
        (np.linspace(40, 60, 50), "%", (0, 100)),
        (np.repeat(np.arange(-3.0, 4), 10), "", (-3, 3)),
        (np.append(np.arange(10.0, 30), [30] * 9), "", (0, 30)),
        (np.repeat(np.arange(2.0, 22, 2), 10), "", (0, None)),
        (np.arange(1.0, 101), "", (0, None)),
        (1.0 + np.random.default_rng(0).negative_binomial(2, 0.2, 500), "", (1, None)),  # the days of stays
        (np.append(np.geomspace(5, 5000, 200), -40), "", (0, None)),  # a refund among costs
        (np.append(-np.geomspace(5, 5000, 200), 40), "", (None, 0)),
        (np.random.default_rng(0).normal(12, 5, 2000), "°C", (None, None)),  # under 1% are frosts
    ],
)
def test_a_scale_has_ends_only_where_there_is_little_doubt(values, unit, ends):
    assert bounds_of(values, None, unit) == ends


def test_one_subjects_value_is_never_taken_for_the_end_of_a_scale():
    subjects = np.append(np.arange(20), [20] * 9)
    assert bounds_of(10.0 + subjects, subjects, "") == (0, None)


@pytest.mark.parametrize(("row", "lowest"), [(40, 0), (119, None)])
def test_a_series_keeps_its_floor_despite_an_old_correction_but_not_if_it_has_just_passed_0(tmp_path, row, lowest):
    cases = np.random.default_rng(0).exponential(20, 120).round(1)
    cases[row] = -3
    file = write(tmp_path / "cases.csv", {"year": np.arange(1900, 2020), "cases": cases})
    assert nw.Project.from_data(file, "cases").model.preparation.targets[0].bounds == (lowest, None)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_target_that_keeps_to_one_side_of_0_is_predicted_there_in_an_export_too(tmp_path, sign):
    dose = np.random.default_rng(0).normal(size=300)
    write(tmp_path / "costs.csv", {"dose": dose, "cost": sign * np.maximum(0, dose)})
    project = nw.Project.from_data(tmp_path / "costs.csv", "cost")
    project.adopt_linear()  # a straight line would cross 0
    said = project.predict({"dose": dose})
    assert [(sign * said[f"{part}_cost"]).min() for part in ("predicted", "low" if sign > 0 else "high")] == [0, 0]
    assert project.export(tmp_path / "cost.onnx") < 1e-4
    assert project.export(tmp_path / "cost.py", "numpy") < 1e-4


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(10, 400), st.integers(0, 99), st.sampled_from([0, 1e-9, 1, 1e9]), st.sampled_from([1, 3, 1000]))
def test_any_range_holds_its_prediction_and_most_of_its_own_rows(rows, seed, noise, levels):
    random = np.random.default_rng(seed)
    said = random.integers(levels, size=rows) * (noise or 1.0)
    truth = said + noise * random.exponential(size=rows) * random.integers(2, size=rows)
    inputs = random.normal(size=(rows, 3))
    low, high = numbers.fit(said, truth, inputs, np.arange(rows), Limits(lowest=0)).around(said, inputs)
    assert ((low >= 0) & (low <= said) & (said <= high)).all()
    assert np.mean((low <= truth) & (truth <= high)) >= 0.8


def test_forecasts_of_large_and_small_series_widen_and_hold(tmp_path):
    random = np.random.default_rng(0)
    sizes = 10.0 ** random.uniform(0, 3, 30)
    values = sizes[:, None] * (100 + random.normal(size=(30, 92)).cumsum(axis=1))
    months = (np.datetime64("2010-01") + np.arange(92)).astype("M8[D]").astype(str)

    def table(count):
        known = [[*one[:80], *[""] * (count - 80)] for one in values.round(2).tolist()]
        sites = np.repeat([f"site {number:02}" for number in range(30)], count)
        return {"month": np.tile(months[:count], 30), "site": sites, "visits": [cell for one in known for cell in one]}

    project = nw.Project.from_data(write(tmp_path / "past.csv", table(80)), "visits")
    project.train(2)
    ahead = project.forecast(12)
    assert list(ahead)[2:] == ["predicted_visits", "low_visits", "high_visits", "note"]
    assert 0.82 < held(ahead, "visits", values[:, 80:].ravel()).mean() < 0.98
    widths = width(ahead, "visits").reshape(30, 12) / sizes[:, None]
    assert (np.diff(widths) > 0).all()
    assert np.median(widths[:, 0]) == pytest.approx(2 * 1.645, rel=0.35)  # of a random walk with steps of 1
    assert widths[:, 0].max() < 3 * widths[:, 0].min()

    scored = project.predict(write(tmp_path / "blanks.csv", table(92)))
    assert scored["low_visits"].reshape(30, 92)[:, 80:].ravel() == pytest.approx(ahead["low_visits"], rel=1e-4)
    assert project.evaluate(baselines=False)["targets"]["visits"]["coverage"] > 0.8
