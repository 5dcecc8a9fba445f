"""Projects that earlier code saved. `saved/make.py` adds a set for a new format; none is ever rewritten."""

import json
from pathlib import Path

import numpy as np
import pytest

import neurowire as nw
from neurowire.project.nwire import VERSION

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


def test_every_format_has_its_projects():
    assert {int(path.name.split("-")[0]) for path in SAVED} == set(range(1, VERSION + 1))
