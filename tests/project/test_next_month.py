"""Checking next month's file, updating with it, and the final model."""

import csv
import json
import shutil
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from typer.testing import CliRunner

import neurowire as nw
from neurowire.cli.app import app
from neurowire.errors import DataError, SettingError
from neurowire.network import edits
from neurowire.project.monitoring.matching import NEW, matched
from neurowire.project.monitoring.row_keys import RowKey

OLD, MORE = 500, 250
CHANCE = "probability_ill_yes"


def people(count, seed, first_id=10_000, visits=1):
    random = np.random.default_rng(seed)

    def each(values):
        return np.repeat(values, visits)

    age = each(random.integers(20, 90, count))
    rows = len(age)
    return {
        "patient id": each(first_id + np.arange(count)),
        "age": age,
        "glucose": (each(random.normal(100, 15, count)) + random.normal(0, 3, rows)).round(2),
        "ward": each(random.choice(["East", "West", "North"], count)),
        "bp": [f"{a:.0f}/{b:.0f}" for a, b in random.normal((125, 80), (12, 8), (rows, 2))],
        "symptoms": [";".join(s for s in ("cough", "fever", "rash") if random.random() < 0.4) for _ in range(rows)],
        "seen": (np.datetime64("2023-01-01") + 365 * seed + random.integers(0, 300, rows)).astype(str),
        "ill": np.where(random.random(rows) < 1 / (1 + np.exp((65 - age) / 8)), "yes", "no"),
    }


def joined(*tables):
    return {name: np.concatenate([np.array(one[name], object) for one in tables]) for name in tables[0]}


def write(path, table, separator=","):
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([list(table), *zip(*table.values(), strict=True)])
    return path


def trained(path, **options):
    project = nw.Project.from_data(path, "ill", **options)
    project.train(8, members=1, patience=0, input_penalty=0, use_ema=False)
    return project


def ids(project, part):
    rows = project.data.split.parts[part]
    return set(project.data.table.columns["patient id"].cells.take(rows).to_pylist())


def command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


FIRST = people(OLD, 0)
NEXT = people(MORE, 1, first_id=20_000)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    project = trained(write(folder / "first.csv", FIRST))
    project.save(folder / "model.nwire")
    return project


@pytest.fixture
def folder(made, tmp_path):
    """With the project and its data, which this computer has read, and with no other copy of that to be found."""
    shutil.copytree(made.path.parent, tmp_path, dirs_exist_ok=True)
    assert nw.Project.open(tmp_path / "model.nwire").data
    write(tmp_path / "next.csv", NEXT)
    return tmp_path


@pytest.fixture
def alone(folder):
    (folder / "first.csv").unlink()
    project = nw.Project.open(folder / "model.nwire")
    assert project.data is None
    return project


def test_a_scored_file_is_judged_beside_the_test_without_the_data(made, alone, folder):
    some = NEXT | {"ill": [*NEXT["ill"][:200], *[""] * 50]}
    sheet = alone.sheet(write(folder / "some.csv", some))
    result = sheet.check.result
    right = np.mean(sheet.columns["predicted_ill"][:200] == NEXT["ill"][:200])
    assert (sheet.count, result["rows"], result["drift"]) == (MORE, 200, [])
    assert result["targets"]["ill"]["accuracy"] == pytest.approx(right)
    assert result["original"]["targets"]["ill"]["auc"]["value"] == made.evaluate()["targets"]["ill"]["auc"]
    assert "in its test" in sheet.check.leads[0]


def test_a_fall_in_the_score_is_called_one(alone):
    shuffled = NEXT | {"ill": np.roll(NEXT["ill"], 1)}
    assert "That is worse" in alone.sheet(shuffled).check.leads[0]


def test_the_kept_result_belongs_to_those_weights_and_that_network(alone):
    network = alone.network
    hidden = next(node for node in network.nodes if isinstance(node.layer, nw.Dense))
    alone.network = edits.configure(network, hidden.id, activation="tanh")
    assert "original" not in alone.evaluate(NEXT)
    alone.network = network
    assert "original" in alone.evaluate(NEXT)
    alone.set_weights({name: weights / 2 for name, weights in alone.get_weights().items()})
    assert "original" not in alone.evaluate(NEXT)


def test_old_rows_neither_flatter_the_score_nor_hide_drift(alone):
    older = NEXT | {"age": NEXT["age"] + 12}
    result = alone.evaluate(joined(older, FIRST))
    assert (result["rows"], result["left_out"]) == (MORE, OLD)
    assert result["targets"] == alone.evaluate(older)["targets"]
    assert [one["column"] for one in result["drift"]] == ["age"]
    assert alone.evaluate(FIRST)["seen"] == OLD - OLD // 5


@pytest.mark.parametrize(
    ("column", "values", "words"),
    [
        ("glucose", NEXT["glucose"] + 10, "has risen from about 99.3 to 108"),
        ("glucose", np.where(np.arange(MORE) % 5, NEXT["glucose"].astype(str), ""), "missing in 20% of these rows"),
        ("ward", np.where(np.arange(MORE) % 2, NEXT["ward"], "South"), "does not know in 50%"),
        ("bp", [f"{int(pair.split('/')[0]) + 15}/{pair.split('/')[1]}" for pair in NEXT["bp"]], "has risen"),
        ("symptoms", [one.replace("rash", "cough") for one in NEXT["symptoms"]], "rash"),
    ],
)
def test_the_one_column_that_has_drifted_is_named_even_with_no_outcomes(alone, column, values, words):
    table = {name: cells for name, cells in (NEXT | {column: values}).items() if name != "ill"}
    (found,) = alone.evaluate(table)["drift"]
    assert found["column"] == column
    assert words in found["message"]


def test_drift_is_not_cried_for_few_rows_few_people_or_a_trivial_change(tmp_path):
    random = np.random.default_rng(0)
    x = random.normal(size=(40_000, 20))
    project = nw.Project.from_arrays(x[:20_000], x[:20_000, 0], hidden=[])

    def drift(rows):
        return [one["column"] for one in project.evaluate(rows, rows[:, 0], baselines=False)["drift"]]

    assert drift(x[20_000:] + 0.05) == []
    assert drift(x[20_000:] + 0.4 * np.eye(20)[3]) == ["x4"]
    assert not any(drift(x[start : start + 12]) for start in range(20_000, 20_120, 12))
    repeated = nw.Project.from_data(write(tmp_path / "visits.csv", people(150, 0, visits=4)), "ill")
    assert repeated.evaluate(people(5, 1, 20_000, visits=40), baselines=False)["drift"] == []


def test_rows_are_sorted_by_risk_with_their_own_cells(folder):
    rows = json.loads(command("predict", folder / "model.nwire", folder / "next.csv", "--by-risk", "--json").stdout)
    risks = [row[CHANCE] for row in rows]
    assert risks == sorted(risks, reverse=True)
    ages = dict(zip(NEXT["patient id"].astype(str), NEXT["age"].astype(str), strict=True))
    assert {row["patient id"]: row["age"] for row in rows} == ages


@pytest.mark.parametrize("renumbered", [False, True])
def test_a_longer_file_in_place_of_the_old_one_keeps_the_old_test_rows_apart(made, alone, folder, renumbered):
    table = joined(FIRST, NEXT)
    table["was"] = table["patient id"].copy()
    table["age"][:40] += 1
    table["ward"] = np.array([ward[0] for ward in table["ward"]])
    order = np.random.default_rng(0).permutation(OLD + MORE)
    table = {name: values[order] for name, values in table.items()}
    if renumbered:
        table["patient id"] = 10_000 + np.arange(OLD + MORE)
    update = alone.update(write(folder / "first.csv", table))
    data = update.project.data
    tested = set(table["was"][data.split.test].astype(str))
    assert tested >= ids(made, "test")
    assert len(tested - ids(made, "test")) == MORE // 5
    assert not tested & (ids(made, "training") | ids(made, "validation"))
    summary = update.summary()
    assert (summary["new_rows"], summary["compared_rows"]) == (MORE, len(tested))
    rows = {name: values[data.split.test] for name, values in table.items()}
    for which, project in (("old", alone), ("new", update.project)):
        brier = np.mean(np.square(project.sheet(rows).columns[CHANCE] - (rows["ill"] == "yes")))
        assert summary["targets"]["ill"][which]["brier"] == pytest.approx(brier, abs=1e-6)


def measurements(count):
    """With no column that names a row."""
    values = np.random.default_rng(0).normal(50, 10, (4, count)).round(5)
    return dict(zip("abcd", values, strict=True)) | {"ill": np.where(values[0] > 50, "yes", "no")}


def some_of(table, start, stop):
    return {name: values[start:stop] for name, values in table.items()}


MEASURED = measurements(300)
LATER_COPIES = {
    "with fewer decimals": MEASURED | {name: MEASURED[name].round(2) for name in "abcd"},
    "with some rows pasted in twice": joined(MEASURED, some_of(MEASURED, 0, 100)),
    "that overlaps, with one column moved on": some_of(MEASURED | {"a": MEASURED["a"] + 0.08}, 120, 300),
}


@pytest.mark.parametrize("how", LATER_COPIES)
def test_no_copy_of_an_old_test_row_reaches_training(tmp_path, how):
    old = trained(write(tmp_path / "first.csv", some_of(MEASURED, 0, 200)))
    new = old.update(write(tmp_path / "later.csv", LATER_COPIES[how])).project.data
    tested = old.data.x[old.data.split.test, None, 1:]
    assert np.abs(tested - new.x[new.split.seen, 1:]).max(axis=2).min() > 0.01
    learned = old.data.x[old.data.split.seen, None, 1:]
    assert np.abs(learned - new.x[new.split.test, 1:]).max(axis=2).min() > 0.01


def test_another_spelling_of_an_answer_does_not_become_a_third_class(made, folder):
    with pytest.raises(DataError, match='"ill" has "sick"'):
        made.update(write(folder / "next.csv", NEXT | {"ill": np.where(NEXT["ill"] == "yes", "sick", "no")}))


@pytest.mark.parametrize("is_longer", [False, True])
def test_an_update_does_not_lose_numbers_that_have_come_in_another_unit(tmp_path, is_longer):
    table = MEASURED | {"weight_kg": MEASURED["b"][::-1].round(1)}
    first = some_of(table, 0, 200)
    later = some_of(table | {"weight_kg": [f"{2.2 * kg:.0f} lb" for kg in table["weight_kg"]]}, 200, 300)
    old = trained(write(tmp_path / "first.csv", first))
    with pytest.raises(DataError, match='"weight_kg" is in another unit'):
        old.update(write(tmp_path / "later.csv", joined(first, later) if is_longer else later))


def test_another_computer_can_update_only_from_a_file_that_starts_with_the_old_rows(alone, folder, monkeypatch):
    monkeypatch.setenv("NEUROWIRE_STATE_DIR", str(folder / "elsewhere"))
    with pytest.raises(DataError, match="never read"):
        alone.update(write(folder / "longer.csv", joined(NEXT, FIRST)))
    assert alone.update(write(folder / "longer.csv", joined(FIRST, NEXT))).entry.new_rows == MORE


def test_a_project_of_several_files_reopens_after_a_move_and_is_updated_again(made, folder, tmp_path_factory):
    before = (folder / "model.nwire").read_bytes()
    european = NEXT | {
        "glucose": [f"{value}".replace(".", ",") for value in NEXT["glucose"]],
        "seen": ["/".join(reversed(day.split("-"))) for day in NEXT["seen"]],
    }
    write(folder / "next.csv", european, ";")
    result = json.loads(command("update", folder / "model.nwire", folder / "next.csv", "--json").stdout)
    assert (result["project"], result["new_test_rows"]) == (str(folder / "model-updated.nwire"), MORE // 5)
    assert (folder / "model.nwire").read_bytes() == before

    moved = tmp_path_factory.mktemp("moved")
    for name in ("model-updated.nwire", "first.csv", "next.csv"):
        shutil.move(folder / name, moved)
    second = nw.Project.open(moved / "model-updated.nwire")
    assert second.data.table.columns["glucose"].values[OLD:] == pytest.approx(NEXT["glucose"])
    overlap = {name: values[:10] for name, values in NEXT.items()}
    third = second.update(write(moved / "third.csv", joined(overlap, people(100, 2, 30_000)))).project
    third.save(moved / "third.nwire")
    (moved / "next.csv").rename(folder / "renamed.csv")
    third = nw.Project.open(moved / "third.nwire")
    with pytest.raises(DataError, match=r"next\.csv.*cannot be found"):
        third.train()
    third.find_data(folder / "renamed.csv")
    assert len(third.data.x) == OLD + MORE + 100
    assert ids(made, "test") < ids(second, "test") < ids(third, "test")
    third.report(moved / "report.html")
    assert "updated with 100 new rows from third.csv" in (moved / "report.html").read_text("utf-8")


def test_later_visits_stay_on_their_subjects_side(tmp_path):
    old = trained(write(tmp_path / "visits.csv", people(100, 0, visits=3)), group="patient id")
    update = old.update(write(tmp_path / "later.csv", people(140, 1, visits=2)))
    new = update.project
    assert ids(old, "test") < ids(new, "test")
    assert not ids(new, "test") & (ids(new, "training") | ids(new, "validation") | ids(old, "training"))
    assert update.entry.new_rows == 280


def test_a_series_is_updated_with_later_dates_and_tested_on_the_latest(tmp_path):
    months = np.arange("2015-01", "2021-01", dtype="datetime64[M]").astype("datetime64[D]")
    visits = (500 + 50 * np.sin(np.arange(72) * np.pi / 6) + np.random.default_rng(0).normal(0, 9, 72)).round()
    old = nw.Project.from_data(write(tmp_path / "a.csv", {"month": months[:60], "visits": visits[:60]}), "visits")
    old.train(2)
    update = old.update(write(tmp_path / "b.csv", {"month": months[58:], "visits": visits[58:]}))
    data = update.project.data
    assert update.entry.new_rows == 12
    assert data.targets["visits"][data.split.test].tolist() == visits[-len(data.split.test) :].tolist()


def test_pictures_are_updated_from_their_folder_but_not_from_a_second_one(tmp_path):
    random = np.random.default_rng(0)

    def draw(folder, numbers):
        for number in numbers:
            (place := tmp_path / folder / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
            Image.fromarray(random.integers(0, 256, (8, 8), np.uint8)).save(place / f"{random.integers(1e9)}.png")
        return tmp_path / folder

    def tested(project):
        return {project.data.names[row] for row in project.data.split.test}

    old = nw.Project.from_data(draw("all", range(30)))
    old.train(1)
    with pytest.raises(DataError, match="Put the new pictures in with the old"):
        old.update(draw("more", range(20)))
    new = old.update(draw("all", range(20))).project
    assert tested(old) == tested(new) & set(old.data.names)
    assert len(tested(new)) == 10


def test_what_cannot_be_updated_says_why(made, alone, folder):
    with pytest.raises(DataError, match="no new rows"):
        made.update(made.source.file)
    with pytest.raises(DataError, match="does not hold the old rows"):
        alone.update(folder / "next.csv")
    with pytest.raises(DataError, match="made from a file"):
        nw.Project.from_example("xor").update(folder / "next.csv")
    with pytest.raises(SettingError, match="train that first"):
        nw.Project.from_data(folder / "next.csv", "ill").update(folder / "next.csv")


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(20, 200), st.integers(1, 200), st.sampled_from([4, 50, 2**31]), st.integers(0, 99))
def test_every_old_row_is_found_once_in_a_shuffled_longer_file(old, more, patterns, seed):
    random = np.random.default_rng(seed)
    keys = np.zeros((old + more, len(RowKey)), np.uint32)
    keys[:, : RowKey.ID] = 1 + random.integers(patterns, size=(old + more, 1))
    longer = random.permutation(keys)
    found = matched(keys[:old], longer).old_rows
    assert sorted(found[found != NEW]) == list(range(old))
    assert (keys[found[found != NEW]] == longer[found != NEW]).all()


def test_a_projects_file_holds_no_cell_and_not_the_secret_of_its_keys(made):
    with zipfile.ZipFile(made.path) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert made.rows.known_rows(may_load=False).secret not in content
    assert not any(
        f":{value}," in content.decode("latin-1").replace(" ", "") for value in np.sort(FIRST["glucose"])[-4:]
    )


def test_the_final_model_predicts_and_is_never_scored_on_the_test_rows(made, folder):
    command("final", folder / "model.nwire")
    project = nw.Project.open(folder / "model.nwire")
    result = project.evaluate()
    assert result["targets"] == made.evaluate()["targets"]
    assert (result["describes"], result["predicts"]) == ("tested", "final")
    test_rows = {name: np.array(values)[made.data.split.test] for name, values in FIRST.items()}
    assert project.evaluate(test_rows)["seen"] == OLD // 5
    assert "seen" not in made.evaluate(test_rows)
    project.report(folder / "report.html")
    assert "These figures describe the tested model" in (folder / "report.html").read_text("utf-8")

    chances = project.sheet(NEXT).columns[CHANCE]
    assert np.abs(chances - made.sheet(NEXT).columns[CHANCE]).max() > 1e-3
    project.decide("yes", 0.2)
    assert (project.sheet(NEXT).columns["predicted_ill"] == np.where(chances > 0.2, "yes", "no")).all()

    project.runs.pin(tested := project.runs.current)
    project.train(1)
    assert project.predictor is project.model
    assert "not in use" in project.evaluate()["note"]
    project.runs.restore(tested)
    assert (project.sheet(NEXT).columns[CHANCE] == chances).all()
    project.record.drop_final()
    assert (project.sheet(NEXT).columns[CHANCE] == made.sheet(NEXT).columns[CHANCE]).all()


def test_the_final_model_learns_what_only_the_test_rows_show():
    x = np.random.default_rng(0).normal(size=(200, 1))
    test = nw.Project.from_arrays(x, x[:, 0]).data.split.test
    y = x[:, 0] + 5 * np.isin(np.arange(200), test)
    project = nw.Project.from_arrays(x, y, hidden=[])
    project.train(150, learning_rate=0.05)
    project.train_final()
    assert project.model.predict(x)["label"].mean() == pytest.approx(x.mean(), abs=0.1)
    assert project.predict(x)["predicted_label"].mean() == pytest.approx(y.mean(), abs=0.1)
