import numpy as np
import pytest
from samples import CASES, Descent, case

import neurowire as nw
from neurowire.engine import cuts
from neurowire.network.layer import LAYERS

MOST_NUDGED = 40  # weights in each array, since each takes two passes of plain Python


@pytest.mark.parametrize("name", CASES)
def test_every_gradient_agrees_with_finite_differences(name):
    project = case(name)[0]
    descent = Descent(project, np.float64, batch=4)
    gradient, nudge = descent.gradient(), 1e-6
    for parameter in project.model.parameters:
        if not parameter.weight.learns:
            continue
        values = parameter.within(descent.weights)
        places = np.random.default_rng(0).permutation(values.size)[:MOST_NUDGED]
        measured = []
        for place in places:
            value = values.flat[place]
            values.flat[place] = value + nudge
            above = descent.loss()
            values.flat[place] = value - nudge
            measured.append((above - descent.loss()) / (2 * nudge))
            values.flat[place] = value
        normalised_away = parameter.owner[1] is None and name == "residual"  # a bias just before a batch norm
        normalised_away |= parameter.owner[1] == "key_bias"  # it adds the same to every score in a softmax
        assert normalised_away or np.abs(measured).max() > 1e-5, (
            "this weight does not matter, so the case checks nothing"
        )
        np.testing.assert_allclose(
            parameter.within(descent.weights, gradient).flat[places], measured, rtol=1e-5, atol=1e-8
        )


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("batch", [1, 19, 70])
def test_compiled_pieces_on_threads_give_the_gradient_of_plain_python(name, batch, monkeypatch):
    project = case(name, rows=70)[0]
    expected = Descent(project, np.float64, batch).gradient()
    monkeypatch.setattr(cuts, "WORTH_SHARING", 0)
    monkeypatch.setattr(cuts, "SPAN", 32)
    compiled = Descent(project, np.float32, batch).gradient()
    if name == "dropout" and batch > cuts.EXAMPLES:  # which places drop depends on the cuts
        expected = Descent(project, np.float64, batch).gradient()
    np.testing.assert_allclose(compiled, expected, rtol=1e-4, atol=3e-6)


@pytest.mark.parametrize(
    ("shape", "hidden"),
    [
        ((70,), [nw.Dense(90, "tanh"), nw.Dense(75, "tanh")]),
        ((7, 5), [nw.LSTM(19, True), nw.GRU(35)]),
        ((7, 7, 9), [nw.Conv2D(35, 3, activation="tanh", strides=2)]),
    ],
)
def test_a_batchs_gradient_is_the_mean_of_its_parts_whichever_way_the_vectors_run(shape, hidden):
    x = np.random.default_rng(0).normal(size=(96, *shape))
    project = nw.Project.from_arrays(x, np.arange(96) % 3, hidden, validation=0, test=0)
    whole = Descent(project, np.float32, 96).gradient()
    for batch in (1, 3):
        descent = Descent(project, np.float32, batch)
        parts = []
        for rows in np.arange(96).reshape(-1, batch):
            descent.rows = rows
            parts.append(descent.gradient())
        np.testing.assert_allclose(np.mean(parts, axis=0), whole, atol=1e-6)


def test_the_cases_cover_every_registered_layer():
    assert {type(node.layer) for name in CASES for node in case(name)[0].network.nodes} == {
        kind for kind in LAYERS.values() if not kind().parts()
    } - {nw.Words, nw.TextTokens}  # which read a table, and are in test_words.py
