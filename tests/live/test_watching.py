import numpy as np
import pytest
from samples import CASES, case, table

import neurowire as nw
from neurowire import edits
from neurowire.live.snapshot_taker import SnapshotTaker
from neurowire.live.snapshots import Focus
from neurowire.project.examples import examples


def look(project, **focus):
    return SnapshotTaker(project).snapshot(Focus(**{"row": 0} | focus), None, 0, 0, running=False)


def kinds(project):
    return {(project.network[notice.node].name, notice.kind) for notice in look(project).notices}


def with_hidden(*hidden):
    return nw.Project.from_arrays(*table(), hidden)


@pytest.mark.parametrize(
    "name",
    [
        example.name
        for example in examples()
        if example.name not in ("mnist-deep", "xray", "gpt2", "shakespeare", "digit-maker")
    ],
)
def test_no_example_gets_a_notice_and_the_digits_reach_their_scores(name):
    """The deep example takes minutes, so `benchmarks/accuracy.py` trains that one. X-rays do not ship."""
    project = nw.Project.from_example(name)
    assert not kinds(project)
    project.train()
    assert not kinds(project)
    if least := {"mnist-dense": 0.978, "mnist-lenet": 0.99}.get(name):
        result = project.evaluate(baselines=False)
        assert result["rows"] == 10_000
        assert result["targets"]["label"]["accuracy"] >= least


def test_each_kind_of_trouble_gets_its_notice_at_its_node():
    assert kinds(with_hidden(nw.Dense(4, "tanh", "ones"))) == {("Dense", "identical")}
    for activation, kind in (("relu", "dead"), ("sigmoid", "saturated")):
        project = with_hidden(nw.Dense(4, activation))
        project.set_weights({"Dense.bias": [-30] * 4})
        assert ("Dense", kind) in kinds(project)
    assert ("Dense", "vanishing") in kinds(with_hidden(*[nw.Dense(8, "sigmoid")] * 8))
    assert ("Dense", "exploding") in kinds(with_hidden(*[nw.Dense(200, "linear", "random_uniform")] * 5))
    noise = nw.Project.from_arrays(table()[0], table(seed=1)[1], [nw.Dense(64)], validation=0.3)
    noise.train(200, learning_rate=0.02)
    assert ("Output", "overfitting") in kinds(noise)


def test_a_layer_that_weight_decay_has_faded_is_not_told_to_start_at_random():
    noise = nw.Project.from_arrays(table()[0], table(seed=1)[1], [nw.Dense(4, "tanh")])
    noise.set_weights({"Dense.kernel": np.full((5, 4), 1e-7), "Dense.bias": [0] * 4})
    assert kinds(noise) == {("Dense", "identical")}
    noise.change(noise.network, noise.settings.changed(weight_decay=1))
    assert not kinds(noise)


def test_the_map_is_the_networks_answer_at_each_point():
    project = nw.Project.from_example("sweater")
    project.train(1)
    shown = look(project, axes=(2, 0)).map
    example = project.data.x[0].copy()
    example[[2, 0]] = shown.ticks[0][7], shown.ticks[1][30]
    assert shown.said[30, 7, 1] == pytest.approx(project.predict([example])["probability_Sweater_yes"][0], abs=1e-6)


def test_reliance_finds_the_inputs_that_a_neuron_uses():
    project = with_hidden(nw.Dense(2, "tanh"))
    project.set_weights({"Dense.kernel": [[1, 0], [0, 0], [-1, 0], [0, 0.02], [0, 1]]})
    found = look(project, wants={"explore"}).reliance
    assert found.sentence(0) == "Dense 1 relies on x1 and x3, and ignores x2, x4 and x5."
    assert found.sentence(1) == "Dense 2 relies on x5, and ignores x1, x2, x3 and x4."


def test_the_surface_is_the_loss_at_those_weights_and_leaves_them_as_they_were():
    project = nw.Project.from_example("or")
    project.network = edits.configure(project.network, "A or B", activation="sigmoid")
    before = project.get_weights()
    surface = look(project, wants={"explore"}, pair=(1, 2)).surface
    assert surface.names == ["A → A or B", "B → A or B", "Bias of A or B"]
    sums = project.data.x @ [before["A or B.kernel.A"].item(), surface.ticks[0][3]] + surface.ticks[1][15]
    assert surface.losses[15, 3] == pytest.approx(np.log1p(np.exp(sums * [1, -1, -1, -1])).mean(), rel=1e-5)
    np.testing.assert_equal(project.get_weights(), before)


@pytest.mark.parametrize("name", CASES)
def test_stepping_through_any_neuron_adds_up(name):
    project = case(name)[0]
    for node in project.model.lowered.neurons:
        walk = look(project, wants={"walk"}, node=node).walk
        products = sum(term.product for term in walk.terms) + walk.others[1]
        assert products + walk.bias.weight == pytest.approx(walk.total, abs=1e-5)
        for term in [*walk.terms, walk.bias]:
            assert term.change == pytest.approx(-walk.rate * term.gradient, abs=1e-6)
            assert walk.shared or term.locked or term.gradient == pytest.approx(walk.blame * term.input, abs=1e-6)


def test_the_maps_dots_come_from_all_through_a_sorted_table():
    x = np.sort(np.random.default_rng(0).uniform(0, 100, (3000, 2)), axis=0)
    project = nw.Project.from_arrays(x, x[:, 0] > 50)
    drawn = x[SnapshotTaker(project).snapshot(Focus(row=0), None, 0, 0, False).map.rows, 0]
    assert drawn.min() < 5
    assert drawn.max() > 95
