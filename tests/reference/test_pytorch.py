"""Twenty training steps, beside PyTorch from the same weights and batches."""

import numpy as np
import pytest
import torch
from samples import CASES, case
from torch.nn import functional as f

import neurowire as nw
from neurowire.data.builtin.bundled import mnist
from neurowire.network import layers

CLASS_WEIGHTS = {0: 0.5, 1: 1, 2: 3}
ACTIVATIONS = {
    "log_softmax": lambda x: x.log_softmax(-1),
    "linear": lambda x: x,
    "relu": torch.relu,
    "relu6": f.relu6,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "gelu": f.gelu,
    "gelu_tanh": lambda x: f.gelu(x, approximate="tanh"),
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
            own = {
                name.removeprefix(f"{node.name}."): array
                for name, array in weights.items()
                if name.startswith(f"{node.name}.")
            }
            kernels = [weights["Embedding.embeddings"].T] if getattr(node.layer, "tied", False) else None
            now[node.id] = torch_layer(node.layer, inputs or [example], kernels or list(map(weights.get, names)), own)
        before = now
    output = network["Output"]
    if output.layer.every_step:
        following = torch.cat([x[:, 1:, 0].long(), y[:, None]], 1)
        return f.cross_entropy(now[output.id].mT, following)
    return output_loss(
        output.layer,
        now[output.id][:, -1] if now[output.id].ndim == 3 else now[output.id],
        y,
        project.settings.class_weight != "equal",
    )


def channels_first(function, x, *arguments, **options):
    return function(x.movedim(-1, 1), *arguments, **options).movedim(1, -1)


def convolved(layer, x, kernel, groups=1):
    """Keras's "same" padding puts an odd row last, and depends on the stride."""
    span = (layer.kernel_size - 1) * layer.dilation_rate + 1
    margins = [
        max(0, (n - 1) // layer.strides * layer.strides + span - n) * (layer.padding == "same") for n in x.shape[1:-1]
    ]
    x = f.pad(x, [0, 0, *(side for margin in margins[::-1] for side in (margin // 2, margin - margin // 2))])
    kernel = kernel.movedim((-1, -2), (0, 1)) if groups == 1 else kernel.movedim((-2, -1), (0, 1))
    options = {"stride": layer.strides, "dilation": layer.dilation_rate, "groups": groups}
    return channels_first(f.conv1d if x.ndim == 3 else f.conv2d, x, kernel, **options)


def transposed(layer, x, own):
    """Keras's "same" trims an odd row from the end."""
    overhang = (layer.kernel_size - 1) * layer.dilation_rate + 1 - layer.strides
    options = {"stride": layer.strides, "dilation": layer.dilation_rate, "output_padding": max(0, -overhang)}
    y = channels_first(f.conv_transpose2d, x, own["kernel"].permute(3, 2, 0, 1), own["bias"], **options)
    trimmed = max(0, overhang) if layer.padding == "same" else 0
    return f.pad(y, [0, 0, *[-(trimmed // 2), trimmed // 2 - trimmed] * 2])


def attention(layer, x, own):
    q, k, v = (
        (x @ own[f"{part}_kernel"] + own[f"{part}_bias"]).unflatten(2, (layer.num_heads, -1)).transpose(1, 2)
        for part in ("query", "key", "value")
    )
    heads = f.scaled_dot_product_attention(q, k, v, is_causal=layer.causal).transpose(1, 2)
    heard = torch.tensor([[head + 1 not in layer.silenced_heads] for head in range(layer.num_heads)])
    return (heads * heard).flatten(2) @ own["output_kernel"] + own["output_bias"]


def recurrent(layer, x, own):
    kind = {"LSTM": torch.nn.LSTM, "GRU": torch.nn.GRU, "SimpleRNN": torch.nn.RNN}[type(layer).__name__]
    named = {}
    for ours, theirs in [("", ""), ("backward_", "_reverse")][: 1 + layer.bidirectional]:
        bias = own[f"{ours}bias"]
        second_bias = own.get(f"{ours}recurrent_bias", bias.detach() * 0)
        arrays = [own[f"{ours}kernel"].T, own[f"{ours}recurrent_kernel"].T, bias, second_bias]
        if kind is torch.nn.GRU:  # PyTorch has the reset gate first
            arrays = [torch.cat([array.chunk(3)[gate] for gate in (1, 0, 2)]) for array in arrays]
        names = [f"{name}_l0{theirs}" for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")]
        named |= dict(zip(names, arrays, strict=True))
    module = kind(x.shape[-1], layer.units, batch_first=True, bidirectional=layer.bidirectional)
    steps, last = torch.func.functional_call(module, named, x)
    return steps if layer.return_sequences else torch.cat(list(last[0] if kind is torch.nn.LSTM else last), 1)


def ramps(numbers, bins):
    """Between quantiles of the bell curve. On all 33 of those, they have a mean of 0 and together a spread of 1.3."""
    quantiles = torch.distributions.Normal(0, 1).icdf((torch.arange(33) + 0.5) / 33)
    edges = quantiles[torch.linspace(0, 32, bins + 1).round().long()]

    def heights(values):
        return ((values[:, None] - edges[:-1]) / edges.diff()).clamp(0, 1)

    usual = heights(quantiles)
    return 1.3 * (heights(numbers) - usual.mean(0)) / usual.var(0, correction=0).sum().sqrt()


def torch_layer(layer, inputs, kernels, own):
    kind, activation = type(layer).__name__, ACTIVATIONS.get(getattr(layer, "activation", None))
    if kind in ("Conv1D", "Conv2D"):
        return activation(sum(convolved(layer, *pair) for pair in zip(inputs, kernels, strict=True)) + own["bias"])
    if kind == "Output" and layer.pass_through:
        return inputs[0]
    if kind in ("Dense", "Neuron", "Output"):
        total = (
            sum((x.flatten(1) if x.ndim == 4 else x) @ w for x, w in zip(inputs, kernels, strict=True)) + own["bias"]
        )
        return total if kind == "Output" else activation(total)
    x = sum(inputs) if kind == "Add" else torch.cat(inputs, -1)
    places, dimensions = tuple(range(1, x.ndim - 1)), f"{x.ndim - 2}d"
    rules = {
        "Column": lambda: x[..., [int(layer.column[1:]) - 1]],
        "Activation": lambda: (
            f.leaky_relu(x, layer.negative_slope) if layer.activation == "leaky_relu" else activation(x)
        ),
        "ZeroPadding": lambda: f.pad(x, [0, 0, *(n for pair in layer.borders[::-1] for n in pair)], value=layer.value),
        "Rescaling": lambda: x * own["scale"].detach() + own["offset"].detach(),
        "Bins": lambda: torch.cat([x, *(ramps(column, layer.bins) for column in x.T)], 1),
        "Embedding": lambda: f.embedding(x[..., 0].long(), own["embeddings"]),
        "PositionEmbedding": lambda: x + own["embeddings"][: x.shape[1]],
        "MultiHeadAttention": lambda: attention(layer, x, own),
        "Conv2DTranspose": lambda: activation(transposed(layer, x, own)),
        "DepthwiseConv": lambda: activation(convolved(layer, x, own["kernel"], x.shape[-1]) + own["bias"]),
        "Cropping": lambda: f.pad(x, [0, 0, *(-n for n in (*layer.cropping[2:], *layer.cropping[:2]))]),
        "Flatten": lambda: x.flatten(1),
        "Reshape": lambda: x.reshape(len(x), *layer.target_shape),
        "MaxPool": lambda: channels_first(getattr(f, f"max_pool{dimensions}"), x, layer.pool_size, layer.stride),
        "AveragePooling": lambda: channels_first(getattr(f, f"avg_pool{dimensions}"), x, layer.pool_size, layer.stride),
        "GlobalAveragePooling": lambda: x.mean(places),
        "GlobalMaxPooling": lambda: x.flatten(1, -2).max(1).values,
        "GlobalSharePooling": lambda: (
            f.hardsigmoid(6 * (x[..., None] - own["levels"].detach()) * own["sharpness"].detach()).mean(1).flatten(1)
        ),
        "AdaptiveAveragePooling": lambda: channels_first(f.adaptive_avg_pool1d, x, layer.output_size),
        "UpSampling": lambda: channels_first(f.interpolate, x, scale_factor=layer.size),
        "SeparableConv": lambda: activation(
            convolved(layer, x, own["depthwise_kernel"], x.shape[-1]) @ own["pointwise_kernel"][0, 0] + own["bias"]
        ),
        "LayerNormalization": lambda: f.layer_norm(x, x.shape[-1:], own["gamma"], own["beta"], layer.epsilon),
        "BatchNormalization": lambda: channels_first(
            f.batch_norm,
            x,
            own["moving_mean"],
            own["moving_variance"],
            own["gamma"],
            own["beta"],
            layer.trainable,
            1 - layer.momentum,
            1e-3,
        ),
        **dict.fromkeys(("LSTM", "GRU", "SimpleRNN"), lambda: recurrent(layer, x, own)),
        **dict.fromkeys(("Input", "Dropout", "Add", "Concatenate"), lambda: x),
    }
    return rules[kind.removesuffix("1D").removesuffix("2D")]()


def output_loss(layer, total, y, weighted):
    if y.is_floating_point():
        return {"huber": f.huber_loss, "mean_absolute_error": f.l1_loss}.get(layer.loss, f.mse_loss)(total, y)
    wanted = y[:, None].float() if total.shape[1] == 1 else f.one_hot(y, total.shape[1]).float()
    if layer.activation == "step":
        return torch.relu((1 - 2 * wanted) * total).mean()
    if layer.loss == "mean_squared_error":
        return f.mse_loss(total.softmax(-1), wanted)
    if layer.activation == "sigmoid" or total.shape[1] == 1:
        return f.binary_cross_entropy_with_logits(total, wanted)
    weights = torch.tensor(list(CLASS_WEIGHTS.values())) if weighted else torch.ones(total.shape[1])
    return f.cross_entropy(total + weights.log(), y, weights, reduction="none").mean()


def compare(project, x, y, batch, epochs, tolerance, **settings):
    project.settings = chosen = project.settings.changed(batch_size=batch, shuffle=False, **settings)
    weights = {name: torch.tensor(array) for name, array in project.get_weights().items()}
    learning = [
        w.requires_grad_()
        for n, w in weights.items()
        if "moving" not in n and not project.network[n.split(".")[0]].layer.is_frozen
    ]
    kernels, rate = [w for w in learning if w.ndim > 1], chosen.learning_rate
    groups = [
        {"params": kernels, "weight_decay": chosen.weight_decay},
        {"params": [w for w in learning if w.ndim == 1], "weight_decay": 0},
    ]
    stepper = {
        "adam": lambda: torch.optim.Adam(groups, rate),
        "adamw": lambda: torch.optim.AdamW(groups, rate),
        "rmsprop": lambda: torch.optim.RMSprop(groups, rate, alpha=0.9),
        "sgd": lambda: torch.optim.SGD(groups, rate, momentum=0.9),
    }[chosen.optimizer]()
    averages = {name: weight.detach().clone() for name, weight in weights.items()}
    taken = 0
    expected = []
    for epoch in range(epochs):
        total = 0
        for start in range(0, len(x), batch):
            done = (epoch + start / len(x)) / epochs
            cycle = (
                1 - 0.48 * (1 + np.cos(np.pi * done / 0.3))
                if done < 0.3
                else (1 + np.cos(np.pi * (done - 0.3) / 0.7)) / 2
            )
            for group in stepper.param_groups:
                group["lr"] = (
                    rate
                    * {"constant": 1, "cosine": (1 + np.cos(np.pi * done)) / 2, "one_cycle": cycle}[chosen.schedule]
                )
            stepper.zero_grad()
            loss = torch_loss(project, weights, x[start : start + batch], y[start : start + batch])
            loss.backward()
            if chosen.global_clipnorm:
                torch.nn.utils.clip_grad_norm_(learning, chosen.global_clipnorm)
            if chosen.l1:
                (chosen.l1 * sum(kernel.abs().sum() for kernel in kernels)).backward()
            if chosen.input_penalty:
                lengths = (kernels[0].flatten(0, -2).square().sum(1) + 1e-8).sqrt()
                (chosen.input_penalty * 500**-done * lengths.sum()).backward()
            stepper.step()
            taken += 1
            share = min(1, max(1 / (2 * np.ceil(len(x) / batch)), 4 / taken))
            for name, average in averages.items():
                is_averaged = chosen.use_ema and weights[name].requires_grad
                average.lerp_(weights[name].detach(), share if is_averaged else 1)
            total += loss.item() * len(x[start : start + batch])
        expected.append(total / len(x))

    run = project.train(epochs)

    assert project.progress.steps == 20
    np.testing.assert_allclose(run.loss, expected, rtol=tolerance)
    for name, array in project.get_weights().items():
        np.testing.assert_allclose(array, averages[name], atol=tolerance, err_msg=name)


def standardised(array):
    columns = array.reshape(-1, array.shape[-1])
    return torch.tensor((array - columns.mean(axis=0)) / columns.std(axis=0), dtype=torch.float32)


def compare_case(name, **settings):
    project, x, y = case(name)
    y = standardised(y) if y.dtype.kind == "f" else torch.tensor(y)
    compare(project, torch.tensor(x) if x.dtype.kind == "i" else standardised(x), y, 5, 4, 1e-4, **settings)


def has_a_twin(name):
    """A newly dropped-in layer has none. Finite differences check its gradient, and the export tests its answers."""
    return all(type(node.layer).__name__ in layers.__all__ for node in case(name)[0].network.nodes)


@pytest.mark.parametrize("name", [name for name in CASES if name != "dropout" and has_a_twin(name)])
def test_twenty_steps_of_every_layer_agree_with_a_short_last_batch(name):
    compare_case(name, optimizer="sgd", learning_rate=0.03, schedule="constant")


@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": "adam"},
        {"optimizer": "adam", "weight_decay": 0.1, "schedule": "one_cycle"},
        {"optimizer": "adamw", "weight_decay": 0.5, "l1": 0.01},
        {"optimizer": "rmsprop", "class_weight": CLASS_WEIGHTS},
        {"optimizer": "sgd", "global_clipnorm": 0.3, "weight_decay": 0.01},
        {"optimizer": "sgd", "use_ema": True},
    ],
    ids=str,
)
@pytest.mark.parametrize("name", ["convolutions", "stacked recurrent", "normalised rows"])
def test_twenty_steps_of_every_optimiser_agree(name, settings):
    compare_case(name, **settings)


@pytest.mark.parametrize("name", ["yes or no", "convolutions", "bins"])
def test_twenty_steps_with_a_fading_input_penalty_agree(name):
    compare_case(name, optimizer="adam", input_penalty=0.2, use_ema=True)


@pytest.mark.parametrize("example", ["mnist-dense", "mnist-lenet"])
@pytest.mark.parametrize("optimizer", ["adam", "sgd"])
def test_twenty_steps_of_the_examples_agree_on_real_digits(example, optimizer):
    x, y = mnist().x[:1280], mnist().targets["label"][:1280]
    hidden = [node.layer for node in nw.Project.from_example(example).network.in_order()[1:-1]]
    project = nw.Project.from_arrays(x, y, hidden, validation=0, test=0)
    # With a bias of 0, a blank patch lies exactly on ReLU's bend, where Winograd's rounding may choose either slope.
    project.set_weights({name: array - 0.01 for name, array in project.get_weights().items() if name.endswith("bias")})
    compare(
        project,
        torch.tensor(x[..., None]) / 255,
        torch.tensor(y).long(),
        64,
        1,
        2e-4,
        optimizer=optimizer,
        schedule="constant",
    )
