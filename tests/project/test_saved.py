"""Projects that earlier code saved. `saved/make.py` adds a set for a new format; none is ever rewritten."""

import json
from pathlib import Path

import numpy as np
import pytest

import neurowire as nw
from neurowire.project.file.nwire import VERSION

SAVED = sorted((Path(__file__).parent / "saved").glob("*.nwire"))


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_it_opens_predicts_as_it_did_and_trains_on(path):
    facts, project = json.loads(path.with_suffix(".json").read_text()), nw.Project.open(path)
    said = project.predict(facts["x"])
    for name, values in facts["said"].items():
        assert said[name].tolist() == (
            pytest.approx(np.array(values), abs=1e-4) if "probab" in name or said[name].dtype.kind == "f" else values
        )
    assert project.progress.steps == facts["steps"]
    assert len(project.runs) == facts.get("runs", 0)
    if facts["trains"]:
        assert np.isfinite(project.train(1).loss).all()


def test_a_workbook_that_format_2_read_without_its_formats_still_scores_and_keeps_its_label(tmp_path):
    saved = Path(__file__).parent / "saved"
    project = nw.Project.open(saved / "2-a-workbook-with-rare-and-alike-codes.nwire")
    said = project.predict(saved / "2-clinic.xlsx")
    as_trained = project.model.checked_columns(project.data.x)
    np.testing.assert_allclose(said["probability_ill_yes"][1:], as_trained["probability_ill_yes"][1:], atol=1e-6)
    assert project.data.labels == {0: ("yes",)}

    project.save(tmp_path / "a.nwire")
    again = nw.Project.open(tmp_path / "a.nwire")
    assert len(again.source.reference.label_keys[0]) == 32  # the key of format 2 had 16 digits
    assert again.evaluate(baselines=False)["targets"] == project.evaluate(baselines=False)["targets"]


def test_every_format_has_its_projects():
    assert {int(path.name.split("-")[0]) for path in SAVED} == set(range(1, VERSION + 1))
