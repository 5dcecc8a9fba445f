"""A table with a list, a pair, limits and foreign dates, taken all the way from its file to its exports."""

import runpy
import zipfile

import numpy as np
import pytest
from tables import write

import neurowire as nw

ROWS = 300
RANDOM = np.random.default_rng(0)
SYMPTOMS = ["cough", "fever", "rash", "sore throat"]
MONTHS = ["Jan", "Feb", "März", "Apr", "Mai", "Juni", "Juli", "Aug", "Sep", "Okt", "Nov", "Dez"]
TICKS = RANDOM.random((ROWS, 4)) < 0.4
UPPER = RANDOM.integers(100, 180, ROWS)
COLUMNS = {
    "symptoms": ["kuru;rash", *(";".join(np.compress(ticks, SYMPTOMS)) for ticks in TICKS[1:])],
    "bp": ["", *(f"{upper}/{RANDOM.integers(60, 100)}" for upper in UPPER[1:])],
    "crp": ["<5" if value < 5 else f"{value:.1f}" for value in RANDOM.uniform(0, 30, ROWS)],
    "seen": [f"{RANDOM.integers(1, 29)}. {RANDOM.choice(MONTHS)} 2023" for _ in range(ROWS)],
    "paid": [f"2024-W{week:02}" for week in RANDOM.integers(1, 53, ROWS)],
    "ill": np.where(TICKS[:, 1] | (UPPER > 160), "yes", "no"),
}
USUAL = {"symptoms": "cough;fever", "bp": "120/80", "crp": "5", "seen": "3. Mai 2023", "paid": "2024-W10"}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return write(tmp_path_factory.mktemp("clinic") / "clinic.csv", COLUMNS)


@pytest.fixture(scope="module")
def project(file):
    project = nw.Project.from_data(file, target="ill")
    project.train(epochs=40)
    return project


def scored(project, **cells):
    said = project.predict([USUAL | cells])
    return float(said["probability_ill_yes"][0]), said["note"][0]


def test_each_part_is_an_input_and_is_learned_from(project):
    names = project.model.preparation.column_names
    assert names[:8] == (
        *(f"symptoms: {one}" for one in SYMPTOMS),
        "bp: first",
        "bp: second",
        "crp",
        "crp: below the limit",
    )
    assert scored(project)[0] > 0.5 > scored(project, symptoms="cough")[0]
    assert scored(project, symptoms="cough", bp="178/80")[0] > scored(project, symptoms="cough")[0]


def test_the_order_and_spacing_of_options_do_not_matter(project):
    assert scored(project, symptoms=" Fever , cough") == scored(project) == (scored(project)[0], "")


def test_what_training_never_had_gets_a_note(project):
    chance = scored(project)[0]
    note = 'symptoms "cough;fever;gout" has an option that was absent or rare in training'
    assert scored(project, symptoms="cough;fever;gout") == (chance, note)
    assert scored(project, crp=">5")[0] == chance != scored(project, crp="<5")[0]
    assert "training never had" in scored(project, crp=">5")[1]
    assert "second number that is far outside" in scored(project, bp="120/800")[1]
    assert "is not a pair" in scored(project, bp="120")[1]


def test_it_reopens_and_no_rare_option_is_written_out(project, tmp_path):
    project.save(tmp_path / "p.nwire")
    assert scored(nw.Project.open(tmp_path / "p.nwire")) == scored(project)
    with zipfile.ZipFile(tmp_path / "p.nwire") as saved:
        assert not any(b"kuru" in saved.read(name) for name in saved.namelist())
    project.report(tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "symptoms: fever" in report
    assert "kuru" not in report


def test_the_exports_answer_as_the_app_does(project, file, tmp_path):
    assert project.export(tmp_path / "net.onnx", "onnx") < 1e-4
    project.export(tmp_path / "net.py", "numpy")
    theirs = runpy.run_path(str(tmp_path / "net.py"))["predict"](file)
    np.testing.assert_allclose(theirs["probability_ill_yes"], project.predict(file)["probability_ill_yes"], atol=1e-4)
