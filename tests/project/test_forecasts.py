import csv
import io
import json
import runpy
import zipfile

import numpy as np
import onnxruntime
import pytest
from tables import write

import neurowire as nw
from neurowire.charts.date_ticks import date_ticks

STEPS = np.arange(108)
DATES = (np.datetime64("2016-02") + STEPS).astype("M8[D]") - 1  # the ends of the months, from January
PATTERN = np.array([1.2, 0.9, 1.0, 0.8, 0.7, 0.9, 1.1, 1.3, 1.0, 0.9, 1.1, 1.4])
TRUE = (200 + 2 * STEPS) * PATTERN[STEPS % 12]
VISITS = (TRUE * np.random.default_rng(0).normal(1, 0.01, 108)).round(1)
PAST = {"month": DATES[:96], "visits": VISITS[:96]}
SIZES = {"MARK Ash": 1, "MARK Elm": 30, "MARK Oak": 1000}


def trained(path, columns, **options):
    project = nw.Project.from_data(write(path, columns), "visits", **options)
    project.train()
    return project


@pytest.fixture(scope="module")
def one(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("one") / "visits.csv", PAST)


@pytest.fixture(scope="module")
def several(tmp_path_factory):
    visits = np.outer(list(SIZES.values()), TRUE[:48]) * np.random.default_rng(1).normal(1, 0.02, (3, 48))
    columns = {"site": np.repeat(list(SIZES), 48), "month": np.tile(DATES[:48], 3), "visits": visits.ravel().round(1)}
    return trained(tmp_path_factory.mktemp("several") / "sites.csv", columns)


def test_a_growing_seasonal_series_is_forecast_a_year_ahead_on_its_own_dates(one):
    forecast = one.forecast(ahead=12)
    assert forecast["month"].tolist() == DATES[96:].astype(str).tolist()
    np.testing.assert_allclose(forecast["predicted_visits"], TRUE[96:], rtol=0.04)  # last year is 6% too low


def test_blank_rows_get_the_same_forecasts_even_if_they_skip_some_months(one):
    rows = {"month": [*DATES[:96], DATES[96], DATES[101]], "visits": [*VISITS[:96], "", ""]}
    said = one.predict({name: list(map(str, values)) for name, values in rows.items()})
    np.testing.assert_allclose(said["predicted_visits"][-2:], one.forecast(6)["predicted_visits"][[0, 5]], rtol=1e-5)
    assert said["note"][-1].startswith("6 steps ahead")


def test_the_network_and_the_baselines_are_judged_without_a_look_inside_the_horizon(one):
    first = 96 - len(one.data.split.test)
    starts = range(first, 96, 12)
    ours = [one.forecast(12, {name: values[:start] for name, values in PAST.items()}) for start in starts]
    ours = np.concatenate([forecast["predicted_visits"] for forecast in ours])[: 96 - first]
    last = np.repeat([VISITS[start - 1] for start in starts], 12)[: 96 - first]
    result = one.evaluate()
    figures = result["targets"]["visits"]
    assert result["horizon"] == 12
    assert figures["mae"] == pytest.approx(np.abs(ours - VISITS[first:96]).mean(), rel=1e-3)
    assert figures["baselines"]["last"] == pytest.approx(np.abs(last - VISITS[first:96]).mean())
    assert figures["baselines"]["season"] == pytest.approx(np.abs(VISITS[first:96] - VISITS[first - 12 : 84]).mean())
    one_ahead = one.evaluate(horizon=1)["targets"]["visits"]["baselines"]["last"]
    assert one_ahead == pytest.approx(np.abs(np.diff(VISITS[first - 1 : 96])).mean())


def test_series_of_any_size_are_learned_together_and_r2_is_taken_within_them(several):
    forecast = several.forecast(3)
    assert forecast["site"].tolist() == np.repeat(list(SIZES), 3).tolist()
    expected = np.outer(list(SIZES.values()), TRUE[48:51]).ravel()
    np.testing.assert_allclose(forecast["predicted_visits"], expected, rtol=0.06)
    figures = several.evaluate()["targets"]["visits"]
    truth = several.data.targets["visits"][several.data.split.test].reshape(-1, 3)
    assert figures["r2"] == pytest.approx(1 - figures["rmse"] ** 2 / truth.var(axis=0).mean())


def test_the_names_of_series_are_not_saved_and_a_forecast_then_needs_the_data(several, tmp_path):
    several.save(tmp_path / "p.nwire")
    with zipfile.ZipFile(tmp_path / "p.nwire") as saved:
        assert not any(b"MARK" in saved.read(name) for name in saved.namelist())
    moved = several.source.file.rename(tmp_path / "moved.csv")
    reopened = nw.Project.open(tmp_path / "p.nwire")
    with pytest.raises(nw.DataError, match="starts from the latest values"):
        reopened.forecast(3)
    np.testing.assert_allclose(reopened.forecast(3, moved)["predicted_visits"], several.forecast(3)["predicted_visits"])


def test_one_slip_of_the_finger_does_not_spoil_the_forecasts(tmp_path):
    project = trained(tmp_path / "slip.csv", PAST | {"visits": np.where(STEPS[:96] == 84, 45_000, VISITS[:96])})
    np.testing.assert_allclose(project.forecast(12)["predicted_visits"], TRUE[96:], rtol=0.06)


def test_noise_is_not_praised(tmp_path):
    for seed in range(3):
        noise = np.random.default_rng(seed).normal(100, 10, 96).round(1)
        project = trained(tmp_path / "noise.csv", PAST | {"visits": noise})
        assert not project.evaluate()["targets"]["visits"]["learned"]


def test_a_fold_owes_nothing_to_the_rows_after_it(one, tmp_path):
    later = np.where(STEPS[:96] < 60, VISITS[:96], VISITS[:96][::-1])
    other = nw.Project.from_data(write(tmp_path / "other.csv", PAST | {"visits": later}), "visits")
    other.settings = one.settings.changed(weight_decay=10)
    same = nw.Project.from_data(one.source.file, "visits")
    same.settings = other.settings
    firsts = [project.cross_validate(2)["folds"][0]["targets"]["visits"]["mae"] for project in (same, other)]
    assert firsts[0] == pytest.approx(firsts[1], rel=1e-2)


def test_the_correction_learns_what_no_weighted_sum_can(tmp_path):
    chaos = [0.3]
    for _ in range(400):
        chaos.append(3.9 * chaos[-1] * (1 - chaos[-1]))
    figures = trained(tmp_path / "chaos.csv", {"visits": chaos}).evaluate()["targets"]["visits"]
    assert figures["mae"] < figures["baselines"]["linear"] / 2


def test_other_inputs_keep_their_last_values_and_the_forecast_says_so(tmp_path):
    beds = np.random.default_rng(2).normal(size=96).round(2)
    columns = PAST | {"beds": beds, "visits": 50 + 10 * np.roll(beds, 1)}
    project = trained(tmp_path / "beds.csv", columns, read_as="series")
    with pytest.warns(nw.DataWarning, match='"beds" are not known'):
        np.testing.assert_allclose(project.forecast(2)["predicted_visits"], 50 + 10 * beds[-1], atol=2)


def test_a_file_with_another_spacing_and_too_many_steps_are_refused(one):
    with pytest.raises(nw.DataError, match=r"1 week apart.*1 month apart"):
        one.predict({"month": DATES[0] + 7 * STEPS, "visits": VISITS})
    for ahead in (0, 1001, 2.5):
        with pytest.raises(nw.SettingError, match="from 1 to 1,000"):
            one.forecast(ahead)


def test_exports_of_a_network_that_learned_roots_give_its_forecast(one, tmp_path):
    window = VISITS[None, 96 - one.model.preparation.shape[0] : 96, None]
    one.export(tmp_path / "a.onnx")
    one.export(tmp_path / "a.py", "numpy")
    by_onnx = onnxruntime.InferenceSession(tmp_path / "a.onnx").run(None, {"x": window.astype(np.float32)})[0]
    by_numpy = runpy.run_path(str(tmp_path / "a.py"))["predict"](window)["predicted_visits"]
    for said in (by_onnx, by_numpy, one.predict(window)["predicted_visits"]):
        np.testing.assert_allclose(said.ravel(), one.forecast(1)["predicted_visits"], rtol=1e-4)


def test_the_terminal_forecasts_to_csv_and_json_and_keeps_a_file_that_is_not_its_own(run, tmp_path):
    write(tmp_path / "visits.csv", PAST)
    run("new p.nwire --data visits.csv --target visits --horizon 3")
    rows = list(csv.DictReader(io.StringIO(run("forecast p.nwire").out)))
    assert [row["month"] for row in rows] == ["2024-01-31", "2024-02-29", "2024-03-31"]
    (first,) = json.loads(run("forecast p.nwire --ahead 1 --json").out)
    assert first["predicted_visits"] == pytest.approx(float(rows[0]["predicted_visits"]))
    (tmp_path / "mine.csv").write_text("mine")
    run("forecast p.nwire -o mine.csv", status=2)
    run("forecast p.nwire -o mine.csv --force")
    assert json.loads(run("evaluate p.nwire --horizon 6 --json").out)["horizon"] == 6


@pytest.mark.parametrize(
    ("first", "last", "months_apart", "words"),
    [
        ("2025-02-20", "2025-05-10", 1, ["Mar 2025", "Apr 2025", "May 2025"]),
        ("2024-12-20", "2025-07-10", 3, ["2025 Q1", "2025 Q2", "2025 Q3"]),
        ("2001-01-01", "2019-01-01", 1, ["2005", "2010", "2015"]),
        ("2025-03-01", "2025-03-20", 0, ["3 Mar 2025", "10 Mar 2025", "17 Mar 2025"]),
        ("2025-03-01", "2025-03-02", 0, ["1 Mar 00:00", "1 Mar 06:00", "1 Mar 12:00", "1 Mar 18:00", "2 Mar 00:00"]),
    ],
)
def test_an_axis_writes_dates_as_people_do(first, last, months_apart, words):
    low, high = np.array([first, last], "M8[D]").astype(float)
    assert list(date_ticks(low, high, 4, months_apart).values()) == words


MONTHS = np.datetime64("2021-01") + STEPS[:36]
DAYS = np.datetime64("2024-01-01") + STEPS[:84]  # from a Monday


@pytest.mark.parametrize(
    ("times", "following"),
    [
        ([str(month).replace("-", "") for month in MONTHS], ["2024-01-01", "2024-02-01", "2024-03-01"]),
        (
            [f"{2015 + n // 4}/{16 + n // 4} Q{n % 4 + 1}" for n in range(23)],
            ["2020/21 Q4", "2021/22 Q1", "2021/22 Q2"],
        ),
        (np.busday_offset((MONTHS + 1).astype("M8[D]") - 1, 0, "backward"), ["2024-01-31", "2024-02-29", "2024-03-29"]),
        (np.busday_offset(MONTHS, 1, "forward", "Tue"), ["2024-01-09", "2024-02-13", "2024-03-12"]),
        (DAYS[np.is_busday(DAYS, "Mon Wed Fri")], ["2024-03-25", "2024-03-27", "2024-03-29"]),
        (DAYS[np.is_busday(DAYS, "Tue Thu")], ["2024-03-26", "2024-03-28", "2024-04-02"]),
    ],
)
def test_forecasts_keep_to_the_calendar_of_the_data(tmp_path, times, following):
    path = write(tmp_path / "visits.csv", {"period": times, "visits": VISITS[: len(times)]})
    assert nw.Project.from_data(path, "visits").forecast(3, data=path)["period"].tolist() == following


class Frame:
    """As much of a data frame as is used."""

    def __init__(self, columns):
        self.columns = columns

    def __iter__(self):
        return iter(self.columns)

    def __getitem__(self, name):
        return self.columns[name]


def test_series_with_two_names_are_forecast_from_a_frame_and_one_that_stopped_says_so(tmp_path):
    sites, wards, steps = (one.ravel()[:-6] for one in np.meshgrid(["Ash", "Elm"], ["AE", "OP"], STEPS[:36]))
    columns = {"month": DATES[steps], "site": sites, "ward": wards, "visits": VISITS[steps]}
    forecast = nw.Project.from_data(write(tmp_path / "wards.csv", columns), "visits").forecast(1, data=Frame(columns))
    assert forecast["site"].tolist() == ["Ash", "Ash", "Elm", "Elm"]
    assert forecast["ward"].tolist() == ["AE", "OP", "AE", "OP"]
    assert forecast["note"].tolist() == ["", "", "", "for a series that stops 6 months before the latest one"]


def test_a_rising_percentage_stops_at_100_in_the_app_and_in_an_export(tmp_path):
    rates = [f"{70 + 0.6 * step + VISITS[step] % 0.3:.1f}%" for step in range(48)]
    project = nw.Project.from_data(write(tmp_path / "rates.csv", {"month": DATES[:48], "rate": rates}), "rate")
    assert project.forecast(12)["predicted_rate"].max() == 100
    project.export(tmp_path / "rates.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "rates.onnx")
    window = np.linspace(90, 120, project.model.preparation.shape[0], dtype=np.float32)[None, :, None]
    assert session.run(None, {session.get_inputs()[0].name: window})[0].item() == 100


def test_an_epidemic_that_is_forecast_well_counts_as_learned_though_its_errors_come_together(tmp_path):
    weeks = np.arange(260)
    cases = np.random.default_rng(0).poisson(150 * np.exp(-(((weeks % 52.18 - 6) / 4) ** 2)))
    project = trained(tmp_path / "flu.csv", {"week": np.datetime64("2015-01-04") + 7 * weeks, "visits": cases})
    assert project.evaluate()["targets"]["visits"]["learned"]
