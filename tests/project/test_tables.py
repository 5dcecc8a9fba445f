import csv
import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from samples import same_weights
from tables import MESSY, patients, write

import neurowire as nw
from neurowire import waiting
from neurowire.project import unlabelled

PLAIN = patients()


@pytest.fixture
def file(tmp_path):
    return write(tmp_path / "ward.csv", {"name": [f"Secret {n}" for n in range(300)]} | PLAIN)


@pytest.fixture
def project(file):
    project = nw.Project.from_data(file, "ill")
    project.train(20)
    return project


def scored(project, path, **columns):
    sheet, text = project.sheet(write(path, columns) if columns else path), io.StringIO()
    sheet.write_csv(text)
    return list(csv.DictReader(io.StringIO(text.getvalue())))


def test_with_no_options_it_learns(file):
    project = nw.Project.from_data(file)
    project.train()
    assert project.evaluate()["targets"]["ill"]["accuracy"] > 0.75


@pytest.mark.parametrize("target", ["ill", "glucose"])
def test_changing_the_test_rows_changes_neither_preparation_nor_weights(tmp_path, target):
    first = nw.Project.from_data(write(tmp_path / "a.csv", PLAIN), target)
    other, rows = {name: values.astype(object) for name, values in PLAIN.items()}, first.data.split.test
    other["glucose"][rows] = other["glucose"][rows] * 1000 + rows / 1000 + 0.0005
    other["age"][rows], other["ward"][rows], other["seen"][rows] = "", "Annex", "1999-01-01"
    second = nw.Project.from_data(write(tmp_path / "b.csv", other), target)
    assert second.model.preparation == first.model.preparation
    assert first.train().loss == second.train().loss
    assert same_weights(first, second)


def test_one_wild_value_wrecks_neither_inputs_nor_target(tmp_path):
    cost = 100 * PLAIN["glucose"] + 5 * PLAIN["age"] + np.random.default_rng(0).normal(0, 30, 300)
    row = nw.Project.from_data(write(tmp_path / "a.csv", PLAIN | {"cost": cost}), "cost").data.split.training[:2]
    wild = PLAIN | {"cost": cost.copy(), "glucose": PLAIN["glucose"].copy()}
    wild["cost"][row[0]], wild["glucose"][row[1]] = 3e7, 4e6
    project = nw.Project.from_data(write(tmp_path / "b.csv", wild), "cost")
    project.train()
    assert project.evaluate()["targets"]["cost"]["r2"] > 0.9


def test_a_weekday_and_a_many_valued_category_can_be_learned(tmp_path):
    random = np.random.default_rng(0)
    days, towns = random.integers(0, 900, 3000), random.integers(0, 200, 3000)
    table = {"day": np.datetime64("2021-01-04") + days, "town": [f"{town:05}" for town in towns]}
    project = nw.Project.from_data(write(tmp_path / "a.csv", table | {"y": 5.5 * (days % 7 > 4) + towns % 7}), "y")
    project.train()
    assert project.evaluate()["targets"]["y"]["r2"] > 0.9


def test_scoring_matches_columns_by_name_and_flags_the_unseen():
    project = nw.Project.from_data(MESSY / "clean.csv", "readmitted")
    rows = scored(project, MESSY / "score_new.csv")
    assert list(rows[0])[:2] == ["patient_ref", "glucose"]
    assert list(rows[0])[8:] == [
        "predicted_readmitted",
        "probability_readmitted_no",
        "probability_readmitted_yes",
        "note",
    ]
    assert [number for number, row in enumerate(rows, 1) if "West" in row["note"]] == [4, 12, 21]


@pytest.mark.parametrize(
    "name",
    ["decimal_comma.csv", "currency.csv", "dates_dmy.csv", "utf16_tab.csv", "notes_first.xlsx", "total_footer.csv"],
)
def test_rows_score_the_same_however_they_were_saved(name):
    for trained, new in ((name, "clean.csv"), ("clean.csv", name)):
        project = nw.Project.from_data(MESSY / trained, "readmitted")
        np.testing.assert_equal(project.predict(MESSY / new), project.predict(MESSY / trained))


def test_an_ambiguous_date_is_read_as_in_training_or_else_refused(tmp_path):
    new = tmp_path / "new.csv"
    new.write_text("\n".join((MESSY / "dates_dmy.csv").read_text().splitlines()[:2]))
    project = nw.Project.from_data(MESSY / "dates_dmy.csv", "readmitted")
    chance = "probability_readmitted_yes"
    assert project.predict(new)[chance][0] == pytest.approx(project.predict(MESSY / "clean.csv")[chance][0], abs=1e-6)
    with pytest.raises(nw.DataError, match="--day-first or --month-first"):
        nw.Project.from_data(MESSY / "clean.csv", "readmitted").predict(new)


def test_notes_and_text_that_would_be_a_formula(project, tmp_path):
    columns = {
        " AGE": [580, 40, 40, ""],
        "Glucose": [7, "high", -1.5, ""],
        "ward ": ["east"] * 3 + [""],
        "Seen": ["2023-05-01"] * 3 + [""],
    }
    rows = scored(project, tmp_path / "new.csv", **columns, remark=["=1+1", "@x", "-2+3", "007"])
    assert 'age "580" is far outside' in rows[0]["note"]
    assert '"high" is not a number' in rows[1]["note"]
    assert (rows[3]["predicted_ill"], rows[3]["note"][:10]) == ("", "not scored")
    assert [row["remark"] for row in rows] == ["'=1+1", "'@x", "'-2+3", "007"]
    assert rows[2]["Glucose"] == "-1.5"
    project.sheet(tmp_path / "new.csv").save(tmp_path / "out.xlsx")
    cells = [row[4] for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows(min_row=2)]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ("=1+1", "@x", "-2+3", "007")]


def test_a_missing_column_is_named_and_python_takes_columns_by_name(project, file):
    with pytest.raises(nw.DataError, match='no column "glucose"'):
        project.predict({"age": [40], "ward": ["East"], "seen": ["2023-05-01"]})
    np.testing.assert_equal(project.predict(PLAIN), project.predict(file))
    assert project.evaluate(PLAIN)["rows"] == 300


def test_a_saved_project_holds_no_rows_and_follows_its_data(project, file, tmp_path, state_folder):
    (folder := tmp_path / "moved").mkdir()
    project.save(tmp_path / "a.nwire")
    assert b"Secret" not in (content := (tmp_path / "a.nwire").read_bytes())
    assert tmp_path.name.encode() not in content
    for name in ("a.nwire", "ward.csv"):
        shutil.move(tmp_path / name, folder)
    assert nw.Project.open(folder / "a.nwire").evaluate() == project.evaluate()

    shutil.move(folder / "ward.csv", file.with_name("elsewhere.csv"))
    lost = nw.Project.open(folder / "a.nwire")
    np.testing.assert_equal(lost.predict(PLAIN), project.predict(PLAIN))
    with pytest.raises(nw.DataError, match=r"ward\.csv.*no longer at"):
        lost.train()
    lost.find_data(file.with_name("elsewhere.csv"))
    assert lost.train(1).loss == project.train(1).loss


def test_data_that_was_saved_again_is_accepted_and_data_that_changed_is_not(project, file, tmp_path):
    project.save(tmp_path / "a.nwire")
    file.write_text("A new title\n" + file.read_text().replace(",", ";").replace(".", ","), "utf-16")
    assert nw.Project.open(tmp_path / "a.nwire").evaluate() == project.evaluate()
    write(file, {"name": range(300)} | PLAIN | {"age": PLAIN["age"] + 1})
    with pytest.raises(nw.DataError, match="has changed"):
        nw.Project.open(tmp_path / "a.nwire").evaluate()


def test_included_data_travels_with_the_project_only_when_asked(project, file, tmp_path):
    project.save(tmp_path / "a.nwire", include_data=True)
    file.unlink()
    opened = nw.Project.open(tmp_path / "a.nwire")
    assert opened.evaluate() == project.evaluate()
    opened.save(tmp_path / "b.nwire")
    assert b"Secret" not in (tmp_path / "b.nwire").read_bytes()


def test_a_path_never_gives_the_users_name_and_is_never_absolute(file, tmp_path, monkeypatch):
    (home := tmp_path / "alex").mkdir()
    monkeypatch.setattr(Path, "home", lambda: home)
    nw.Project.from_data(shutil.move(file, home)).save(tmp_path / "a.nwire")
    assert b"alex" not in (tmp_path / "a.nwire").read_bytes()
    assert nw.Project.open(tmp_path / "a.nwire").data

    with zipfile.ZipFile(tmp_path / "a.nwire") as old, zipfile.ZipFile(tmp_path / "b.nwire", "w") as new:
        manifest = json.loads(old.read("project.json"))
        manifest["source"]["path"] = "//host/share/ward.csv"
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "project.json" else old.read(name))
    with pytest.raises(nw.FileError, match="relative"):
        nw.Project.open(tmp_path / "b.nwire")


def test_rows_with_no_label_wait_and_a_label_is_saved_on_its_patients_side(tmp_path):
    who = np.arange(300) % 50
    table = {"patient": who} | PLAIN | {"ill": np.where(np.arange(300) < 50, "", PLAIN["ill"])}
    project = nw.Project.from_data(write(tmp_path / "a.csv", table), "ill")
    assert project.data.unlabelled.tolist() == list(range(50))
    assert unlabelled.sheet(project).count == 50
    project.use_data(project.data.with_labels(dict.fromkeys(range(50), ("yes",))))
    project.train(1)
    project.save(tmp_path / "a.nwire")
    data = nw.Project.open(tmp_path / "a.nwire").data
    assert set(data.targets["ill"][:50]) == {"yes"}
    assert sum(len(set(who[rows])) for rows in data.split.parts.values()) == 50


def test_loading_reports_progress_and_can_be_cancelled(file):
    shares = []
    with waiting.listening(shares.append):
        nw.Project.from_data(file)
    assert max(shares) > 0.8

    def cancel(share):
        raise waiting.Cancelled

    with waiting.listening(cancel), pytest.raises(waiting.Cancelled):
        nw.Project.from_data(file)


@pytest.mark.parametrize(
    ("name", "target", "least"),
    [("penguins", "species", 0.95), ("breast-cancer", "diagnosis", 0.95), ("rides", "fare", 0.8)],
)
def test_the_table_examples_learn_and_reopen(name, target, least, tmp_path):
    project = nw.Project.from_example(name)
    project.train()
    project.save(tmp_path / "a.nwire")
    scores = nw.Project.open(tmp_path / "a.nwire").evaluate()["targets"][target]
    assert scores.get("accuracy", scores.get("r2")) >= least


def test_labels_follow_their_rows_into_a_changed_file_or_it_refuses(tmp_path):
    table = PLAIN | {"ill": np.where(np.arange(300) < 9, "", PLAIN["ill"])}
    project = nw.Project.from_data(write(tmp_path / "a.csv", table), "ill")
    project.use_data(project.data.with_labels({0: ("yes",), 4: ("no",)}))
    turned = write(tmp_path / "b.csv", {name: values[::-1] for name, values in table.items()})
    assert project.with_new_data(turned).data.labels == {299: ("yes",), 295: ("no",)}
    with pytest.raises(nw.DataError, match="1 label given in the app"):
        project.with_new_data(write(tmp_path / "c.csv", {name: values[1:] for name, values in table.items()}))


@pytest.mark.parametrize("values", [["+", "-"], ["None", "aspirin"], ["x", ""], ["NA", "EU", "AS", "AF"]])
def test_a_category_scores_the_same_alone_as_among_others(tmp_path, values):
    table = PLAIN | {"mark": np.resize(values, 300)}
    project = nw.Project.from_data(write(tmp_path / "a.csv", table), "ill")
    among = project.predict(table)["probability_ill_yes"]
    for row in (0, 1):
        alone = project.predict({name: values[row : row + 1] for name, values in table.items()})
        assert (alone["probability_ill_yes"][0], alone["note"][0]) == (pytest.approx(among[row], abs=1e-6), "")


def test_a_test_row_cannot_change_what_counts_as_a_code(tmp_path):
    ages = PLAIN["age"] % 40 + 10
    ages[::15] = 99
    first = nw.Project.from_data(write(tmp_path / "a.csv", PLAIN | {"age": ages}), "ill")
    ages[first.data.split.test[1]] = 75
    assert (
        nw.Project.from_data(write(tmp_path / "b.csv", PLAIN | {"age": ages}), "ill").model.preparation
        == first.model.preparation
    )


def test_rows_that_were_taken_out_of_a_file_stay_out(project, tmp_path):
    for include in (True, False, None):
        project.save(tmp_path / "a.nwire", include)
    assert b"Secret" not in (tmp_path / "a.nwire").read_bytes()


@pytest.mark.parametrize(
    ("values", "edited"),
    [
        (50_000_000 + 8 * np.arange(300) ** 2, 50_000_001),
        ([f"{1234567 + row**2}.25" for row in range(300)], "1234567.26"),
        (np.arange(300) ** 2 * np.pi + 50_000_000, 50_000_001),
        (np.datetime64("2024-01-01T10:00:00") + 999 * np.arange(300) ** 2, "2024-01-01T10:00:01"),
    ],
)
def test_the_smallest_edit_to_a_large_number_is_noticed(tmp_path, values, edited):
    file = write(tmp_path / "a.csv", PLAIN | {"large": values})
    nw.Project.from_data(file, "ill", use="large").save(tmp_path / "a.nwire")
    write(file, PLAIN | {"large": [edited, *values[1:]]})
    with pytest.raises(nw.DataError, match="has changed"):
        nw.Project.open(tmp_path / "a.nwire").evaluate()


def test_numbers_that_a_spreadsheet_has_cut_to_15_digits_are_the_same_rows(tmp_path):
    values = np.random.default_rng(0).lognormal(5, 3, 300)
    file = write(tmp_path / "a.csv", PLAIN | {"large": values, "sum": PLAIN["glucose"] + 0.1})
    nw.Project.from_data(file, "ill", use="sum").save(tmp_path / "a.nwire")
    write(file, PLAIN | {"large": [f"{value:.15g}" for value in values], "sum": (PLAIN["glucose"] + 0.1).round(2)})
    assert nw.Project.open(tmp_path / "a.nwire").data
