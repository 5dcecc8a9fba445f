"""A class that few subjects share is never named in what leaves the computer."""

import zipfile

import numpy as np
import pytest
from pictures import write_folder
from tables import write

import neurowire as nw

FEVER = np.random.default_rng(0).normal(37.5, 1, 120).round(2)


def clinic(tmp_path, rare, **options):
    diagnoses = [*rare, *np.where(FEVER > 37.5, "flu", "cold")[len(rare) :].tolist()]
    file = write(tmp_path / "clinic.csv", {"fever": FEVER, "diagnosis": diagnoses})
    return nw.Project.from_data(file, "diagnosis", **options)


def classes_of(project):
    return set(project.model.preparation.targets[0].classes)


def test_rare_classes_are_learned_as_one_and_named_in_no_project_report_or_form(tmp_path):
    project = clinic(tmp_path, ["kuru"] * 4 + ["Fabry"] * 2)
    project.train(1, members=1)
    project.save(tmp_path / "clinic.nwire")
    project.report(tmp_path / "report.html")
    project.export(tmp_path / "form.html", "html")
    with zipfile.ZipFile(tmp_path / "clinic.nwire") as saved:
        written = saved.read("project.json").decode()
    written += "".join(file.read_text("utf-8") for file in tmp_path.glob("*.html"))
    assert "kuru" not in written
    assert "Fabry" not in written
    assert classes_of(project) == {"flu", "cold", "(another)"}

    later = {"fever": [39.001, 36.001, 37.001], "diagnosis": ["flu", "cold", "rabies"]}
    scores = project.evaluate(later, baselines=False)["targets"]["diagnosis"]
    assert [one["rows"] for one in scores["classes"]] == [1, 1, 1]


def test_they_are_named_where_nothing_is_personal(tmp_path):
    assert classes_of(clinic(tmp_path, ["kuru"] * 4, keep_rare=True)) == {"flu", "cold", "kuru"}


def test_one_patients_many_rows_do_not_make_a_class_common(tmp_path):
    patients = np.arange(120) // 6
    diagnoses = np.where(patients == 0, "kuru", np.where(patients % 2, "flu", "cold"))
    file = write(tmp_path / "visits.csv", {"patient_id": patients, "fever": FEVER, "diagnosis": diagnoses})
    assert "kuru" not in classes_of(nw.Project.from_data(file, "diagnosis"))


def test_a_table_of_pictures_labels_has_its_rare_classes_pooled_again_when_the_project_reopens(tmp_path):
    folder = write_folder(tmp_path / "all", each=30, classes=["scans"]) / "scans"
    labels = {"file": [f"{row}.png" for row in range(30)], "label": ["kuru"] * 4 + ["flu", "cold"] * 13}
    write(folder / "labels.csv", labels)
    nw.Project.from_data(folder).save(tmp_path / "scans.nwire")
    project = nw.Project.open(tmp_path / "scans.nwire")
    assert classes_of(project) == set(project.data.targets["label"].tolist()) == {"flu", "cold", "(another)"}


def test_a_target_with_no_class_that_may_be_named_stops_with_a_question(tmp_path):
    with pytest.raises(nw.DataError, match="keep-rare"):
        clinic(tmp_path, [f"disease {chr(65 + row // 4 % 26)}{row // 104}" for row in range(120)])


@pytest.mark.parametrize("answers", [["yes"] * 3 + ["no"] * 117, [5] * 3 + [1, 2, 3] * 39, ["a", "b", "c"] * 4])
def test_two_answers_grades_and_the_classes_of_a_tiny_table_keep_their_names(tmp_path, answers):
    file = write(tmp_path / "plain.csv", {"fever": FEVER[: len(answers)], "answer": answers})
    assert classes_of(nw.Project.from_data(file, "answer")) == set(answers)
