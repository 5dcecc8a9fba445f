import csv
import io

import numpy as np
import pytest
from tables import found, recordings, reviewed, write

import neurowire as nw


def test_a_long_table_becomes_recordings_whatever_the_order_of_its_rows():
    columns = recordings()
    order = np.lexsort((-columns["time"], columns["flight"]))
    neat, backwards = (
        reviewed(one, target="way", group="flight")
        for one in (columns, {name: values[order] for name, values in columns.items()})
    )
    x = neat.examples()[0].x
    assert x.shape == (60, 15, 1)
    assert np.array_equal(x, backwards.examples()[0].x, equal_nan=True)
    np.testing.assert_allclose(x[~np.isnan(x)], columns["level"], atol=1e-6)
    assert found(neat, "sequences")
    assert reviewed(columns, target="way", group="flight", read_as="rows").examples()[0].x.ndim == 2


def test_recordings_are_learned_and_each_row_is_answered(run, tmp_path):
    write(tmp_path / "flights.csv", recordings())
    new = recordings(6, seed=1)
    ways = new.pop("way")
    write(tmp_path / "new.csv", new)
    run("new p.nwire --data flights.csv --target way --group flight")
    assert any(isinstance(node.layer, nw.Conv1D) for node in nw.Project.open("p.nwire").network.nodes)
    run("train p.nwire")
    assert [row["predicted_way"] for row in csv.DictReader(io.StringIO(run("predict p.nwire new.csv").out))] == list(
        ways
    )


def test_a_series_is_split_by_time_and_forecast_ahead(tmp_path):
    wave = (10 + 5 * np.sin(np.arange(412) / 3)).round(3)
    project = nw.Project.from_data(write(tmp_path / "wave.csv", {"day": np.arange(400), "level": wave[:400]}), "level")
    split = project.data.split
    assert split.training.max() < split.validation.min() <= split.validation.max() < split.test.min()
    project.train()
    result = project.evaluate()["targets"]["level"]
    assert result["baselines"]["last"] == pytest.approx(
        np.abs(np.diff(wave[:400]))[-len(split.test) :].mean(), rel=1e-4
    )
    ahead = write(tmp_path / "ahead.csv", {"day": np.arange(406), "level": [*wave[:400], *[""] * 6]})
    np.testing.assert_allclose(project.predict(ahead)["predicted_level"][400:], wave[400:406], atol=1)


def test_movements_and_sunspots():
    movements, sunspots = map(nw.Project.from_example, ["movements", "sunspots"])
    movements.train()
    sunspots.train()
    moved, forecast = (next(iter(one.evaluate()["targets"].values())) for one in (movements, sunspots))
    assert moved["accuracy"] >= 0.95
    assert forecast["mae"] < forecast["baselines"]["last"]


def test_times_with_fractions_of_a_second_order_a_recording():
    columns = recordings()
    columns["time"] = np.datetime64("2024-01-01T10:00:00.000") + 100 * columns["time"]
    assert reviewed({"recording": columns.pop("flight")} | columns, target="way").choices.read_as == "recordings"


@pytest.mark.parametrize(
    ("times", "words"),
    [
        ({"week": np.arange(120)[::-1] // 5, "day": np.arange(120)[::-1] % 5}, "not oldest first"),
        ({"day": np.arange(120) // 2}, "no one column tells its series apart"),
    ],
)
def test_a_series_that_is_out_of_order_or_is_several_is_refused(times, words):
    level = np.random.default_rng(0).normal(size=120).round(2)
    assert words in reviewed(times | {"level": level}, target="level", read_as="series").blocker.message


def test_a_stray_label_does_not_let_a_recording_cross_the_split():
    columns = recordings()
    columns["way"][0] = "up"
    assert reviewed({"recording": columns.pop("flight")} | columns, target="way").choices.group == "recording"
