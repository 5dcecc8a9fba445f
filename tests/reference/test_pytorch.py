"""Twenty training steps, beside PyTorch from the same weights and batches."""

import numpy as np
import pytest
import torch
from samples import CASES, case
from torch.nn import functional as f

import neurowire as nw
from neurowire.data.bundled import mnist

ACTIVATIONS = {
    "linear": lambda x: x,
    "relu": torch.relu,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "gelu": f.gelu,
    "leaky_relu": lambda x: f.leaky_relu(x, 0.2),
    "not": lambda x: 1 - x,
    "softmax": lambda x: x.softmax(-1),
}


def torch_loss(project, weights, x, y):
    """The network's loss, from its public description and Keras-shaped weights. Everything is channels-last."""
    network, before = project.network, {}
    for example in x.unbind(1) if any(wire.delay for wire in network.wires) else [x]:
        now = {}
        for node in network.in_order():
            wires = network.wires_into(node.id)
            names = [f"{node.name}.kernel" + f".{network[wire.source].name}" * (len(wires) > 1) for wire in wires]
            inputs = [
                before.get(wire.source, torch.zeros(len(x), network[wire.source].layer.width))
                if wire.delay
                else now[wire.source]
                for wire in wires
            ]
            kernels, bias = [weights.get(name) for name in names], weights.get(f"{node.name}.bias")
            now[node.id] = torch_layer(node.layer, inputs or [example], kernels, bias)
        before = now
    output = network["Output"]
    return output_loss(output.layer, now[output.id][:, -1] if now[output.id].ndim == 3 else now[output.id], y)


def torch_layer(layer, inputs, kernels, bias):
    if isinstance(layer, nw.Input | nw.Dropout):
        return torch.cat(inputs, -1)
    if isinstance(layer, nw.Column):
        return inputs[0][..., [int(layer.column[1:]) - 1]]
    if isinstance(layer, nw.MaxPool2D):
        return f.max_pool2d(torch.cat(inputs, -1).permute(0, 3, 1, 2), layer.pool_size).permute(0, 2, 3, 1)
    pairs = list(zip(inputs, kernels, strict=True))
    if isinstance(layer, nw.Conv2D):
        parts = (
            f.conv2d(x.permute(0, 3, 1, 2), kernel.permute(3, 2, 0, 1), padding=layer.padding) for x, kernel in pairs
        )
        return ACTIVATIONS[layer.activation](sum(parts).permute(0, 2, 3, 1) + bias)
    total = sum((x.flatten(1) if x.ndim == 4 else x) @ kernel for x, kernel in pairs) + bias
    return total if isinstance(layer, nw.Output) else ACTIVATIONS[layer.activation](total)


def output_loss(layer, total, y):
    if y.is_floating_point():
        return f.mse_loss(total, y)
    wanted = y[:, None].float() if total.shape[1] == 1 else f.one_hot(y, total.shape[1]).float()
    if layer.activation == "step":
        return torch.relu((1 - 2 * wanted) * total).mean()
    if layer.loss == "mean_squared_error":
        return f.mse_loss(total.softmax(-1), wanted)
    if layer.activation == "sigmoid" or total.shape[1] == 1:
        return f.binary_cross_entropy_with_logits(total, wanted)
    return f.cross_entropy(total, y)


def compare(project, x, y, batch, epochs, optimizer, schedule, tolerance):
    weights = {name: torch.tensor(array, requires_grad=True) for name, array in project.get_weights().items()}
    rate = {"adam": 0.003, "sgd": 0.03}[optimizer]
    if optimizer == "adam":
        stepper = torch.optim.Adam(weights.values(), rate)
    else:
        stepper = torch.optim.SGD(weights.values(), rate, momentum=0.9)
    expected, steps = [], 0
    for epoch in range(epochs):
        total = 0
        for start in range(0, len(x), batch):
            if schedule == "cosine":
                stepper.param_groups[0]["lr"] = rate * (1 + np.cos(np.pi * (epoch + start / len(x)) / epochs)) / 2
            stepper.zero_grad()
            loss = torch_loss(project, weights, x[start : start + batch], y[start : start + batch])
            loss.backward()
            stepper.step()
            total, steps = total + loss.item() * len(x[start : start + batch]), steps + 1
        expected.append(total / len(x))

    run = project.train(
        epochs, batch_size=batch, optimizer=optimizer, learning_rate=rate, schedule=schedule, shuffle=False
    )

    assert steps == project.progress.steps == 20
    np.testing.assert_allclose(run.loss, expected, rtol=tolerance)
    for name, array in project.get_weights().items():
        np.testing.assert_allclose(array, weights[name].detach(), atol=tolerance, err_msg=name)


def standardised(array):
    columns = array.reshape(-1, array.shape[-1])
    return torch.tensor((array - columns.mean(axis=0)) / columns.std(axis=0), dtype=torch.float32)


@pytest.mark.filterwarnings("ignore:Using padding")
@pytest.mark.parametrize("name", [name for name in CASES if name != "dropout"])
@pytest.mark.parametrize(("optimizer", "schedule"), [("adam", "cosine"), ("sgd", "constant")])
def test_twenty_steps_agree_with_a_short_last_batch(name, optimizer, schedule):
    project, x, y = case(name)
    y = standardised(y) if y.dtype.kind == "f" else torch.tensor(y)
    compare(project, standardised(x), y, 5, 4, optimizer, schedule, tolerance=2e-5)


@pytest.mark.parametrize("example", ["mnist-dense", "mnist-lenet"])
@pytest.mark.parametrize("optimizer", ["adam", "sgd"])
def test_twenty_steps_of_the_examples_agree_on_real_digits(example, optimizer):
    x, y = mnist().x[:1280], mnist().targets["label"][:1280]
    hidden = [node.layer for node in nw.Project.from_example(example).network.in_order()[1:-1]]
    project = nw.Project.from_arrays(x, y, hidden, validation=0, test=0)
    compare(project, torch.tensor(x[..., None]) / 255, torch.tensor(y).long(), 64, 1, optimizer, "constant", 2e-4)
