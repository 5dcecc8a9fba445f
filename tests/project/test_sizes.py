"""Large inputs take no more work than they need. The work is counted, and not timed."""

import subprocess
import sys

import numpy as np
import pytest

import neurowire as nw
from neurowire.explain import attribution
from neurowire.network import graph

RANDOM = np.random.default_rng(0)
_READ_A_WIDE_TABLE = """
import psutil
from neurowire.data.choices import Choices
from neurowire.data.tables.files import text

content = b"\\n".join([b",".join([b"0.12345678"] * 2000)] * 60)
before = psutil.Process().memory_info().vms
found = text.read_text(content, "utf-8", Choices(separator=","))
assert len(found.columns) == 2000
print(psutil.Process().memory_info().vms - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the gaps are those of Linux's allocator")
def test_a_wide_table_does_not_take_a_block_of_address_space_for_each_column():
    grown = subprocess.run([sys.executable, "-c", _READ_A_WIDE_TABLE], capture_output=True, check=True).stdout
    assert int(grown) < 1.5 * 2**30  # mimalloc sets 1 GB aside; a block for each column would be 2.6 GB


def test_a_long_network_is_checked_a_few_times_and_not_for_each_block(monkeypatch):
    checks = []
    in_order = graph.Network.in_order
    monkeypatch.setattr(graph.Network, "in_order", lambda network: checks.append(1) or in_order(network))
    layers = [nw.Input(), *[nw.Dense(4)] * 1998, nw.Output()]
    network = nw.edits.chain(layers)
    assert (len(network.wires), network.nodes[-2].name) == (1999, "Dense 1998")
    with pytest.raises(nw.NetworkError, match="at most 2,000 blocks"):
        nw.edits.chain([*layers, nw.Output()])
    assert len(checks) < 10


def test_a_very_wide_table_is_explained_without_trying_every_column():
    x = RANDOM.normal(size=(100, 1500))
    weights = np.zeros(1500)
    weights[[7, 1400]] = 3, -1
    project = nw.Project.from_arrays(x, x @ weights, [])
    target = project.model.preparation.targets[0]
    kernel = weights * project.model.preparation.scaling.scale / target.scaling.scale[0]
    project.set_weights({"Output.kernel": kernel[:, None]})
    given = project.model, project.data, target
    rises = attribution.importance(*given, project.data.split.test)
    assert np.argsort(-rises)[:2].tolist() == [7, 1400]
    example = np.full(1500, 10.0)
    usual, pushes = attribution.pushes(*given, 0, example)
    assert pushes[[7, 1400]] == pytest.approx([30, -10], rel=0.15)
    assert usual + pushes.sum() == pytest.approx(project.predict(example[None])["predicted_label"][0], abs=1e-3)
