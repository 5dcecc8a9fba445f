"""Nothing of one person leaves the data file, unless the user includes the data."""

import datetime
import hashlib
import json
import re
import shutil
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import found, patients, recordings, reviewed, write

import neurowire as nw
from neurowire.data import privacy
from neurowire.data.features import Spread
from neurowire.project import autosave

PEOPLE, VISITS = 120, 6
OLDEST = datetime.date(1921, 7, 19)


def marked_table():
    """Each person has six rows, so a value of one person's is in more than five. Every mark has MARK or 8765 in it."""
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(PEOPLE), VISITS)
    rows = len(who)

    def each_person(values):
        return np.array(values, object)[who]

    births = [datetime.date(1950, 1, 1) + datetime.timedelta(int(days)) for days in random.integers(0, 15000, PEOPLE)]
    condition = random.choice(["asthma", "copd", "none"], PEOPLE).astype(object)
    condition[:8] = ["MARK Kuru", "MARK Progeria", *["MARK four"] * 4, "MARK pair", "MARK pair"]
    table = {
        "patient": each_person([f"P-MARK-{number:04}" for number in range(PEOPLE)]),
        "notes": [f"MARK said that visit {row} was a long one" for row in range(rows)],
        "condition": each_person(condition),
        "zip": each_person(["08765", "08765", *random.choice(["00501", "02134"], PEOPLE - 2)]),
        "born": each_person([OLDEST, *births[1:]]),
        "income": each_person([*random.integers(20_000, 60_000, PEOPLE - 3), 8765432, 8765433, -87654]),
        "weight": each_person([f"{kg:.1f} kg" for kg in random.normal(80, 9, PEOPLE - 1)] + ["187.65 kg"]),
        "payout": each_person([0] * (PEOPLE - 12) + [98765.25] + [0] * 11),
        "rare test": each_person([""] * 9 + [58765.5] + [""] * (PEOPLE - 10)),
        "lab": [*random.normal(5, 1, rows - 1).round(2), "MARK haemolysed"],
        "cost": [*random.normal(900, 90, rows - 1).round(2), 387654],
    }
    return table | {"died": np.where(table["condition"] == "copd", "yes", "no")}


def everything_in(folder):
    """The text of each file under a folder, and of its members and arrays, with any commas taken out of numbers."""
    texts = {}
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        texts[path.name] = path.read_bytes().decode("latin-1")
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                texts[path.name] = "".join(archive.read(name).decode("latin-1") for name in archive.namelist())
    return {name: re.sub(r"(?<=\d),(?=\d{3})", "", text) for name, text in texts.items()}


def write_everything(project, folder):
    folder.mkdir()
    project.train(1, members=2)  # many megabytes of weights would hold any four bytes by chance
    project.save(folder / "p.nwire")
    project.report(folder / "report.html")
    for to, name in {"onnx": "m.onnx", "numpy": "n.py", "pytorch": "t.py"}.items():
        if to != "onnx" or not project.source.reference.choices.texts:  # which ONNX cannot read
            project.export(folder / name, to)
    autosave.Autosave().write(project)


def holds_number(text, number):
    """As text, or as the bytes of a float."""
    packed = [np.array(number, kind).tobytes().decode("latin-1") for kind in ("<f4", "<f8")]
    return bool(re.search(rf"(?<![\d.]){re.escape(f'{number:.10g}')}(?!\d)", text)) or any(
        one in text for one in packed
    )


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("died", {"use": ["condition", "notes", "rare test"]}),
        ("died", {"group": "", "split_seed": 1, "use": ["condition", "patient"]}),
        ("cost", {"split_seed": 2}),
    ],
)
def test_no_mark_reaches_any_file_that_is_written(tmp_path, state_folder, target, options):
    project = nw.Project.from_data(write(tmp_path / "ward.csv", marked_table()), target, **options)
    write_everything(project, tmp_path / "out")
    written = everything_in(tmp_path / "out") | everything_in(state_folder)
    assert {"p.nwire", "report.html", "n.py", "t.py", "work.nwire"} <= written.keys()
    assert "m.onnx" in written or project.source.reference.choices.texts
    assert "asthma" in written["p.nwire"]
    oldest = (OLDEST - datetime.date(1970, 1, 1)).days
    for name, text in written.items():
        assert not re.search(f"MARK|08765|{OLDEST}", text), name
        for number in (8765432, 8765433, -87654, 187.65, 98765.25, 58765.5, 387654, oldest):
            assert not holds_number(text, number), (name, number)


def test_no_mark_in_a_recording_or_a_series_is_written(tmp_path):
    columns = recordings()
    columns["level"][3] = 98765.25
    columns["pilot"] = np.where(columns["flight"] < 104, "MARK Lee", np.where(columns["time"] % 2, "left", "right"))
    of_recordings = nw.Project.from_data(write(tmp_path / "a.csv", columns), "way", group="flight")
    series = {"day": range(99), "level": [*np.sin(np.arange(20)).round(2), 98765.25, *np.sin(np.arange(78)).round(2)]}
    for name, project in {"a": of_recordings, "b": nw.Project.from_data(write(tmp_path / "b.csv", series))}.items():
        write_everything(project, tmp_path / name)
        for text in everything_in(tmp_path / name).values():
            assert "MARK" not in text
            assert not holds_number(text, 98765.25)
    assert of_recordings.model.preparation.columns == ("level", "pilot: left", "pilot: right")


def test_the_largest_value_of_a_sparse_array_is_not_written():
    x = np.zeros((50, 2))
    x[::3] = 98765.25
    assert nw.Project.from_arrays(x, np.arange(50) % 2).model.preparation.scaling.scale == (99000, 99000)


def test_rare_classes_and_categories_are_named_only_on_request(tmp_path):
    table = patients()
    table["ward"] = np.where(np.arange(300) < 4, "Annex", table["ward"])
    table["ill"] = np.where(np.arange(300) % 100 == 7, "maybe", table["ill"])
    review = reviewed(table, target="ill")
    _, preparation = review.examples()
    assert preparation.features[2].values == ("East", "North", "South")
    assert "maybe" not in preparation.targets[0].classes
    assert "--keep-rare" in found(review, "rare-values")["ward"].option
    assert "Annex" in reviewed(table, target="ill", keep_rare=True).examples()[1].features[2].values


def test_a_few_hospitals_are_not_taken_for_a_few_people():
    table = patients() | {"site": np.arange(300) % 4}
    assert reviewed(table, target="ill", group="site").examples()[1].features[2].values == ("East", "North", "South")


@pytest.mark.parametrize(("people", "name", "options"), [(4, "patient", {}), (30, "study_id", {"group": ""})])
def test_a_subject_counts_once_however_few_there_are_and_however_the_rows_are_split(people, name, options):
    who = np.arange(300) % people
    table = {name: who + 701, "diagnosis": np.where(who == 0, "MARK", np.where(who % 2, "a", "b"))} | patients()
    assert "MARK" not in reviewed(table, target="ill", **options).examples()[1].model_dump_json()


def test_the_value_of_a_subject_who_has_most_of_the_rows_is_not_written():
    who = np.where(np.arange(1000) < 950, 0, np.arange(1000))
    spread = Spread.fit(np.where(who == 0, 73517.0, 30_000 + 7 * who), who)
    assert spread.centre == 70_000


def test_the_range_of_a_few_subjects_is_coarse():
    ages = np.repeat([23.0, 41, 47, 52, 58, 63, 71, 97], 30)
    assert privacy.usual_range(ages, np.repeat(np.arange(8), 30)) == (30, 80)


def test_peoples_names_are_left_out_though_many_share_them():
    table = patients() | {"fake_first_name": np.resize(list("ABCDEFGHIJKLMNOPQRST"), 300)}
    assert "fake_first_name" in found(reviewed(table, target="ill"), "identifier")


@given(st.lists(st.floats(-1e6, 1e6), min_size=20, max_size=60, unique=True), st.floats(1e7, 1e12))
def test_a_range_holds_most_values_and_owes_nothing_to_the_four_highest(values, wild):
    ordered = np.sort(values)
    low, high = privacy.usual_range(ordered, None)
    assert low <= ordered[4] + 1e-6 * abs(ordered[4])
    assert high >= ordered[-5] - 1e-6 * abs(ordered[-5])
    assert privacy.usual_range(np.append(ordered[:-4], [wild] * 4), None) == (low, high)


def test_the_autosave_takes_no_rows_when_their_file_goes(tmp_path, state_folder):
    file = write(tmp_path / "a.csv", {"name": [f"MARK {number}" for number in range(300)]} | patients())
    project = nw.Project.from_data(file, "ill")
    project.train(1)
    file.unlink()
    autosave.Autosave().write(project)
    assert "MARK" not in everything_in(state_folder)["work.nwire"]


def labelled(tmp_path, table, labels):
    project = nw.Project.from_data(write(tmp_path / "a.csv", table), "ill")
    project.use_data(project.data.with_labels(labels))
    return project


def eyes(*unlabelled):
    random = np.random.default_rng(0)
    left, right = np.vstack([random.integers(20, 60, (40, 2)) / 10, unlabelled]).T
    return {"left": left, "right": right, "ill": ["yes", "no"] * 20 + [""] * len(unlabelled)}


def test_a_labels_key_cannot_be_worked_out_from_its_row(tmp_path):
    """The same row has another key in each file, so guessing the row is not enough."""
    keys = []
    for first in (3.1, 3.2):
        table = eyes((1.5, 9.9))
        table["left"][0] = first
        labelled(tmp_path, table, {40: ("yes",)}).save(tmp_path / "p.nwire")
        source = json.loads(zipfile.ZipFile(tmp_path / "p.nwire").read("project.json"))["source"]
        keys.append(source["label_keys"]["40"])
    assert keys[0] != keys[1]
    assert hashlib.sha256(b"15 99").hexdigest()[:16] not in keys[0]


def test_a_label_goes_to_its_own_row_and_to_none_that_resembles_it(tmp_path):
    alike = [(1.5, 9.9), (15, 99), (-1.5, 9.9), (9.9, 1.5)]
    project = labelled(tmp_path, eyes(*alike), {40: ("yes",)})
    assert project.with_new_data(write(tmp_path / "b.csv", eyes(*alike[::-1]))).data.labels == {43: ("yes",)}


def test_a_label_on_one_of_two_copies_stays_on_one_or_is_asked_about(tmp_path):
    project = labelled(tmp_path, eyes((1, 2), (1, 2)), {41: ("yes",)})
    assert project.with_new_data(write(tmp_path / "b.csv", eyes((7, 7), (1, 2), (1, 2)))).data.labels == {42: ("yes",)}
    with pytest.raises(nw.DataError, match="1 label given in the app"):
        project.with_new_data(write(tmp_path / "c.csv", eyes((1, 2), (1, 2), (1, 2))))


def test_labels_follow_on_any_computer_that_has_the_old_rows(tmp_path, state_folder):
    labelled(tmp_path, eyes((1.5, 9.9)), {40: ("yes",)}).save(tmp_path / "p.nwire")
    changed = write(tmp_path / "b.csv", eyes((7, 7), (1.5, 9.9)))
    shutil.rmtree(state_folder)
    assert nw.Project.open(tmp_path / "p.nwire").with_new_data(changed).data.labels == {41: ("yes",)}
    (tmp_path / "a.csv").unlink()
    assert nw.Project.open(tmp_path / "p.nwire").with_new_data(changed).data.labels == {41: ("yes",)}
    shutil.rmtree(state_folder)
    with pytest.raises(nw.DataError, match="1 label given in the app"):
        nw.Project.open(tmp_path / "p.nwire").with_new_data(changed)
