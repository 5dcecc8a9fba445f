"""A kind of target that the rest of the source has never met."""

import numpy as np
import pytest
from sklearn.metrics import r2_score

import neurowire as nw
from neurowire.data import kinds
from neurowire.data.targets import Numbers


class Cubes(Numbers):
    def encode(self, given):
        return super().encode(np.cbrt(given))

    def decode(self, neurons):
        return super().decode(neurons) ** 3


@pytest.fixture
def project(monkeypatch):
    monkeypatch.setattr(kinds, "target_for", lambda name, values, unit: Cubes.fit(name, np.cbrt(values)))
    x = np.random.default_rng(0).normal(size=(200, 2))
    project = nw.Project.from_arrays(x, (x[:, 0] + 0.3 * x[:, 1] ** 2) ** 3, [])
    project.train(20, learning_rate=0.05)
    return project


@pytest.mark.parametrize("to", ["onnx", "numpy", "pytorch"])
def test_an_export_does_not_guess_how_it_decodes(project, tmp_path, to):
    with pytest.raises(nw.NetworkError, match="no rule for"):
        project.export(tmp_path / ("a.onnx" if to == "onnx" else "a.py"), to)


def test_its_runs_are_scored_in_the_users_units(project):
    rows = project.data.split.validation
    said = project.predict(project.data.x[rows])["predicted_label"]
    assert project.runs.all[-1].score == pytest.approx(r2_score(project.data.targets["label"][rows], said), abs=1e-4)
