"""A table's words in an exported PyTorch program."""

import csv
import runpy
from importlib.resources import files

import numpy as np
import pytest

import neurowire as nw


@pytest.fixture
def table(tmp_path):
    """Two columns of text and one of numbers."""
    rows = list(csv.reader((files("neurowire_resources") / "data" / "messages.csv").read_text("utf-8").splitlines()))
    ages = np.random.default_rng(0).integers(20, 90, 300)
    lines = [(one[0], age, other[0], one[1]) for one, age, other in zip(rows[1:], ages, rows[1000:], strict=False)]
    with (tmp_path / "messages.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("message", "age", "earlier", "request"), *lines])
    return tmp_path / "messages.csv"


def test_the_pytorch_program_answers_as_the_app_does_and_can_train(table, tmp_path):
    project = nw.Project.from_data(table, "request", use=["message", "earlier"])
    project.train(3)
    project.export(tmp_path / "network.py", "pytorch")
    program = runpy.run_path(str(tmp_path / "network.py"))
    ours = project.predict(table)
    assert program["predict"](table)["probability_request_bill"] == pytest.approx(
        ours["probability_request_bill"], abs=1e-4
    )
    network = program["Network"]()
    columns = program["read_csv"](table)
    program["train"](network, table, columns, epochs=5)
    assert np.mean(program["predict"](table, network)["predicted_request"] == np.array(columns["request"])) > 0.9
