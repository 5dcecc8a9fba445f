"""Random graphs of neurons and layers, with loops, against a calculation made one neuron at a time."""

import contextlib
import math

import numpy as np
import pytest
from graphs import projects
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import same_weights, small_project

import neurowire as nw
from neurowire import edits

ACTIVATIONS = {
    "linear": lambda x: x,
    "sigmoid": lambda x: (1 + math.tanh(x / 2)) / 2,
    "tanh": math.tanh,
    "relu": lambda x: max(x, 0),
    "leaky_relu": lambda x: max(x, 0.2 * x),
    "gelu": lambda x: x * (1 + math.erf(x / math.sqrt(2))) / 2,
    "not": lambda x: 1 - x,
}


def by_hand(project, example):
    network, weights, before = project.network, project.get_weights(), {}
    widths = {node: shape[-1] for node, shape in project.model.lowered.shapes.items()}
    for columns in np.atleast_2d(example):
        now = {}
        for node in network.in_order():
            wires, layer = network.wires_into(node.id), node.layer
            inputs = [before.get(w.source, [0] * widths[w.source]) if w.delay else now[w.source] for w in wires]
            if not wires:
                values = list(columns) if isinstance(layer, nw.Input) else [columns[int(layer.column[1]) - 1]]
            elif isinstance(layer, nw.Dropout):
                values = [value for some in inputs for value in some]
            else:
                values = []
                for neuron, total in enumerate(weights[f"{node.name}.bias"].tolist()):
                    for wire, some in zip(wires, inputs, strict=True):
                        kernel = weights[f"{node.name}.kernel" + f".{network[wire.source].name}" * (len(wires) > 1)]
                        total += sum(value * float(kernel[row, neuron]) for row, value in enumerate(some))
                    values.append(ACTIVATIONS.get(layer.activation, ACTIVATIONS["linear"])(total))
            now[node.id] = [0] * len(values) if node.silenced else values
        before = now
    return now[network["Output"].id][0]


@settings(max_examples=150)
@given(projects())
def test_predictions_agree_with_a_calculation_made_neuron_by_neuron(made):
    project, x = made
    columns, y = x.reshape(-1, 2), np.arange(6.0)
    expected = [by_hand(project, (example - columns.mean(axis=0)) / columns.std(axis=0)) for example in x]
    np.testing.assert_allclose(
        project.predict(x)["predicted_label"], np.array(expected) * y.std() + y.mean(), atol=2e-4
    )


@settings(max_examples=100)
@given(projects(), st.data())
def test_splitting_and_grouping_keep_predictions(made, data):
    project, x = made
    project.train(1, learning_rate=0.001)
    expected = project.predict(x)["predicted_label"]
    for layer in [node for node in project.network.nodes if isinstance(node.layer, nw.Dense)]:
        before = project.network
        project.split(layer.id)
        np.testing.assert_allclose(project.predict(x)["predicted_label"], expected, atol=2e-4)
        if data.draw(st.booleans()):
            project.group([node.id for node in project.network.nodes if node.id not in before])
    neurons = [node.id for node in project.network.nodes if isinstance(node.layer, nw.Neuron)]
    with contextlib.suppress(nw.NetworkError):  # some cannot stand side by side, and are refused
        project.group(data.draw(st.sets(st.sampled_from(neurons), min_size=1, max_size=3)) if neurons else [])
    np.testing.assert_allclose(project.predict(x)["predicted_label"], expected, atol=2e-4)


def test_a_split_layer_trains_as_the_layer_does_and_as_one_product():
    whole, split = small_project(), small_project()
    for project in (whole, split):
        project.train(2)
    split.split("Dense")
    assert len(split.model.weights.starts) == len(whole.model.weights.starts)
    assert split.train(3).loss == whole.train(3).loss


def test_a_softmax_cannot_be_split():
    with pytest.raises(nw.NetworkError, match="softmax"):
        small_project([nw.Dense(3, "softmax")]).split("Dense")


def test_locked_and_cut_wires_stay_as_they_are_through_training_and_starting_over():
    project = nw.Project.from_example("xor")
    project.train(5)
    network = edits.lock(edits.lock(project.network, "A", "Hidden 1"), None, "Hidden 2")
    project.network = edits.disconnect(network, "B", "Hidden 3")
    before = project.get_weights()
    project.train(5)
    after = project.get_weights()
    assert {name for name in before if before[name] == after[name]} == {"Hidden 1.kernel.A", "Hidden 2.bias"}
    third = project.model.probe.look_inside(np.array([[1.0, 0], [1, 1]]))[project.network["Hidden 3"].id]
    assert third[0] == third[1]
    project.restart()
    assert project.get_weights()["Hidden 1.kernel.A"] == before["Hidden 1.kernel.A"]


@pytest.mark.parametrize(
    ("initializer", "spread"),
    [
        ("lecun_uniform", 1 / 784),
        ("glorot_uniform", 2 / 912),
        ("he_uniform", 2 / 784),
        ("auto", 2 / 784),
        ("random_uniform", 1 / 12),
    ],
)
def test_starting_weights_have_their_published_variance(initializer, spread):
    project = nw.Project.from_example("mnist-dense")
    project.network = edits.configure(project.network, "Hidden", kernel_initializer=initializer)
    assert project.get_weights()["Hidden.kernel"].var() == pytest.approx(spread, rel=0.02)


def test_choosing_starting_weights_starts_that_block_afresh_and_can_be_undone():
    project = nw.Project.from_example("sweater")
    project.train(1)
    network, trained = project.network, project.get_weights()
    for initializer, total in (("ones", 4), ("zeros", 0), ("sum_to_one", 1)):
        project.network = edits.configure(network, "Sweater?", kernel_initializer=initializer)
        assert sum(array.sum() for array in project.get_weights().values()) == pytest.approx(total)
    project.network = network
    assert same_weights(trained, project)


def test_a_step_at_the_output_follows_the_perceptron_rule_and_elsewhere_offers_a_sigmoid():
    project = nw.Project.from_example("and")
    project.set_weights({"A and B.kernel.A": [[0.3]], "A and B.kernel.B": [[-0.2]], "A and B.bias": [0.1]})
    weights = np.array([0.3, -0.2, 0.1])
    for inputs in [(0, 0, 1), (0, 1, 1), (1, 0, 1), (1, 1, 1)] * 3:
        weights += 0.25 * (inputs[0] * inputs[1] - int(weights @ inputs > 0)) * np.array(inputs)
    project.train(3, shuffle=False)
    assert [array.item() for array in project.get_weights().values()] == pytest.approx(weights)
    (problem,) = small_project([nw.Neuron("step")]).problems
    assert (problem.blocking, list(problem.fixes)) == (False, ["Use a sigmoid"])
