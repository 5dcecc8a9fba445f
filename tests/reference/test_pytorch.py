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
    "softmax": lambda x: x.softmax(-1),
}


def torch_loss(project, weights, x, y):
    """The network's loss, from its public description and Keras-shaped weights. Everything is channels-last."""
    network, values = project.network, {}
    for node in network.in_order():
        layer, sources = node.layer, [network[wire.source] for wire in network.wires_into(node.id)]
        inputs = [values[source.id] for source in sources]
        kernels = [weights.get(f"{node.name}.kernel" + f".{s.name}" * (len(sources) > 1)) for s in sources]
        if isinstance(layer, nw.Input):
            values[node.id] = x
        elif isinstance(layer, nw.MaxPool2D):
            pooled = f.max_pool2d(torch.cat(inputs, -1).permute(0, 3, 1, 2), layer.pool_size)
            values[node.id] = pooled.permute(0, 2, 3, 1)
        elif isinstance(layer, nw.Conv2D):
            parts = (
                f.conv2d(one.permute(0, 3, 1, 2), kernel.permute(3, 2, 0, 1), padding=layer.padding)
                for one, kernel in zip(inputs, kernels, strict=True)
            )
            values[node.id] = ACTIVATIONS[layer.activation](
                sum(parts).permute(0, 2, 3, 1) + weights[f"{node.name}.bias"]
            )
        else:
            inputs = [one.flatten(1) if one.ndim == 4 else one for one in inputs]
            total = (
                sum(one @ kernel for one, kernel in zip(inputs, kernels, strict=True)) + weights[f"{node.name}.bias"]
            )
            if isinstance(layer, nw.Output):
                return output_loss(layer, total[:, -1] if total.ndim == 3 else total, y)
            values[node.id] = ACTIVATIONS[layer.activation](total)
    raise AssertionError("no Output")


def output_loss(layer, total, y):
    if y.is_floating_point():
        return f.mse_loss(total, y)
    wanted = y[:, None].float() if total.shape[1] == 1 else f.one_hot(y, total.shape[1]).float()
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
