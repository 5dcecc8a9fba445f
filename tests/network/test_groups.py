import numpy as np
import pytest
from samples import same_weights, small_project, table

import neurowire as nw
from neurowire import edits
from neurowire.network import groups


def shown(network):
    return sorted(node.name for node in network.shown.nodes)


def test_folding_opening_and_dissolving_change_no_weight(tmp_path):
    project = small_project([nw.Dense(4), nw.Dense(5), nw.Dense(6)])
    project.train(1)
    before, names = project.get_weights(), shown(project.network)
    project.network = groups.fold(project.network, ["Dense", "Dense 2"], "Pair")
    project.save(tmp_path / "a.nwire")
    assert shown(nw.Project.open(tmp_path / "a.nwire").network) == ["Dense 3", "Input", "Output", "Pair"]
    assert shown(groups.unfold(project.network, "Pair")) == names
    project.network = groups.dissolve(project.network, "Pair")
    assert not project.network.groups
    assert same_weights(project, before)


def test_a_fold_that_a_wire_would_leave_and_re_enter_is_refused():
    network = small_project([nw.Dense(4), nw.Dense(5), nw.Dense(6)]).network
    with pytest.raises(nw.NetworkError, match="leaves these blocks"):
        groups.fold(network, ["Dense", "Dense 3"])


def test_deleting_a_group_closes_the_gap():
    network = groups.fold(small_project([nw.Dense(4), nw.Dense(5)]).network, ["Dense", "Dense 2"])
    project = small_project()
    project.network = edits.remove(network, "Group")
    assert not project.problems
    assert np.shape(next(iter(project.predict(table()[0]).values()))) == (120,)


def test_an_edit_at_a_group_reaches_every_wire_that_crosses_its_edge():
    network = edits.add(small_project().network, nw.Dense(2), "Side")
    network = edits.connect(edits.connect(network, "Input", "Side"), "Side", "Output")
    network = edits.add(groups.fold(network, ["Dense", "Side"]), nw.Dropout())
    assert len(edits.disconnect(network, "Input", "Group").wires) == 2
    assert len(edits.insert(network, "Dropout", "Input", "Group").wires_out_of(network["Input"].id)) == 1
    assert len(edits.insert(network, "Dropout", "Group", "Output").wires_into(network["Output"].id)) == 1


def test_a_long_network_never_wraps_inside_a_skip_connection():
    for before in range(1, 9):
        network = edits.chain([nw.Input(), *[nw.Conv2D()] * before, nw.Residual(), nw.Dense(), nw.Output()])
        opened = groups.unfold(network, "Residual")
        across = [node.position[0] for node in opened.in_order() if node.group][:-1]
        assert across == sorted(across)
