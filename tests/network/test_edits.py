import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import neurowire as nw
from neurowire import edits
from neurowire.data.kinds import Pictures
from neurowire.data.targets import Classes
from neurowire.network import layout
from neurowire.network.layer import LAYERS
from neurowire.network.lowering import Lowered

PICTURES = Pictures(rows=10, shape=(12, 12, 1), targets=(Classes(name="label", classes=(0, 1, 2)),))


def pairs(network):
    return {(network[wire.source].name, network[wire.target].name) for wire in network.wires}


def chain():
    return edits.chain([nw.Input(), nw.Dense(), nw.Dense(), nw.Output()])


def test_deleting_blocks_in_a_chain_closes_the_gap():
    assert pairs(edits.remove(chain(), ["Dense"])) == {("Input", "Dense 2"), ("Dense 2", "Output")}
    assert pairs(edits.remove(chain(), ["Dense 2", "Dense"])) == {("Input", "Output")}


def test_inserting_a_block_moves_the_later_ones_aside():
    network = edits.add(chain(), nw.Dropout(), position=(layout.COLUMN * 1.5, 0))
    network = edits.insert(network, "Dropout", "Dense", "Dense 2")
    assert [node.name for node in network.in_order()] == ["Input", "Dense", "Dropout", "Dense 2", "Output"]
    assert [node.position[0] / layout.COLUMN for node in network.in_order()] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [("Output", "Dense", "ends there"), ("Dense", "Input", "from the data"), ("Input", "Dense", "already wired")],
)
def test_an_illegal_wire_is_refused_with_its_reason(source, target, reason):
    with pytest.raises(nw.NetworkError, match=reason):
        edits.connect(chain(), source, target)


def test_pasted_blocks_keep_their_wires_and_get_new_names_and_places():
    network = edits.paste(chain(), edits.excerpt(chain(), ["Dense", "Dense 2"]))
    assert pairs(network) - pairs(chain()) == {("Dense 3", "Dense 4")}
    assert network["Dense 3"].position == (layout.COLUMN, layout.ROW)


def test_names_are_tidied_and_must_be_distinct():
    assert edits.rename(chain(), "Dense", "  First \n layer ")["First layer"].id == chain()["Dense"].id
    for name in ("Output", " "):
        with pytest.raises(nw.NetworkError):
            edits.rename(chain(), "Dense", name)


@given(st.data())
def test_any_run_of_edits_leaves_a_network_that_saves_lowers_and_tidies(data):
    network = chain()
    for _ in range(data.draw(st.integers(1, 25))):
        kind = data.draw(st.sampled_from(list(LAYERS.values())))
        network = edits.add(network, kind())
        a, b = (data.draw(st.sampled_from(network.nodes)).id for _ in range(2))
        new, wire = network.nodes[-1].id, data.draw(st.sampled_from(network.wires or [None]))
        fixes = [fix for problem in Lowered(network, PICTURES, 8).problems for fix in problem.fixes.values()]
        network = data.draw(st.sampled_from(fixes))(network) if fixes and data.draw(st.booleans()) else network
        options = [(edits.connect, a, b), (edits.connect, a, new), (edits.remove, [a]), (edits.paste, chain())]
        edit, *arguments = data.draw(
            st.sampled_from(options + ([(edits.insert, new, wire.source, wire.target)] if wire else []))
        )
        try:
            network = edit(network, *arguments)
        except nw.NetworkError:
            continue
    assert nw.Network.model_validate_json(network.model_dump_json()) == network
    lowered = Lowered(network, PICTURES, 8)
    assert lowered.blocker or lowered.answers
    for one, other in itertools.combinations(edits.tidy(network).shown.nodes, 2):
        gaps = np.abs(np.subtract(one.position, other.position)) - np.add(layout.size(one), layout.size(other)) / 2
        assert gaps.max() >= 0
