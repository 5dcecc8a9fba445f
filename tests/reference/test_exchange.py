import numpy as np
import onnxruntime
import pytest
import safetensors.torch
import torch
from exports import (
    KINDS,
    NETWORKS,
    as_given,
    assert_same_answers,
    messy_project,
    of_kind,
    run_from_primitives,
    run_program,
)
from graphs import projects
from hypothesis import given
from layers_of_our_own import unusual_project
from torch import nn
from torch.nn import functional as f

import neurowire as nw
from neurowire.data.published.models import RESNET
from neurowire.project import downloads


@pytest.mark.parametrize("name", KINDS)
def test_the_exported_pytorch_answers_as_the_app_does(name, tmp_path):
    project, x = of_kind(name)
    assert_same_answers(project, x, run_program(project, tmp_path, "pytorch")["predict"](as_given(project, x)))


@given(projects())
def test_so_does_it_for_random_graphs(tmp_path_factory, made):
    program = run_program(made[0], tmp_path_factory.mktemp("graph"), "pytorch")
    assert_same_answers(made[0], made[1], program["predict"](made[1]))


@pytest.mark.parametrize("name", NETWORKS)
def test_every_layer_written_from_its_primitives_answers_as_the_app_does(name, tmp_path):
    project, x = of_kind(name)
    assert_same_answers(project, x, run_from_primitives(project, tmp_path, "pytorch")["predict"](x))


def test_so_do_new_layers_among_the_built_in_ones(tmp_path):
    with unusual_project() as (project, x):
        assert_same_answers(project, x, run_program(project, tmp_path, "pytorch")["predict"](x))


@pytest.mark.parametrize("name", ["residual", "frozen", "stacked recurrent", "loops"])
def test_a_program_written_from_primitives_trains_as_one_of_pytorchs_own_layers_does(name, tmp_path):
    project, x = of_kind(name)
    answers = project.data.targets
    results = []
    for run in (run_program, run_from_primitives):
        program = run(project, tmp_path, "pytorch")
        network = program["trained"]()
        program["train"](network, x, answers, epochs=3, batch_size=len(x), learning_rate=0.01)
        results.append(list(program["predict"](x, network).values())[-1])
        program["train"](program["Network"](), x, answers, epochs=1)
    np.testing.assert_allclose(*results, atol=5e-3)


def test_it_prepares_a_messy_table_and_its_training_loop_learns(tmp_path, capsys):
    project, new = messy_project(tmp_path)
    program, ours = run_program(project, tmp_path, "pytorch"), project.predict(new)
    for name, theirs in program["predict"](new).items():
        assert (theirs == ours[name]).all() if name == "predicted_ill" else np.allclose(theirs, ours[name], atol=1e-4)
    table = program["read_csv"](tmp_path / "train.csv")
    program["train"](program["Network"](), table, table, epochs=8)
    losses = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
    assert losses[-1] < losses[0] / 2


class Forward(nn.Module):
    def __init__(self, function, *parts):
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(parts)

    def forward(self, x):
        return self.function(x, *self.parts)


def block(inputs, outputs, stride):
    body = [
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(),
        nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False),
        nn.BatchNorm2d(outputs),
    ]
    skip = [nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)] if stride > 1 else []
    return Forward(lambda x, body, skip: f.relu(body(x) + skip(x)), nn.Sequential(*body), nn.Sequential(*skip))


def resnet(widths):
    stem = [nn.Conv2d(3, widths[0], 7, 2, 3, bias=False), nn.BatchNorm2d(widths[0]), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    blocks = [block(a, b, 1 + (a != b)) for a, b in zip([widths[0], *widths], widths, strict=False)]
    return nn.Sequential(*stem, *blocks, nn.AdaptiveAvgPool2d(1), nn.Flatten())


def inverted_residual(inputs, outputs, stride):
    """MobileNetV2's block."""
    wide = 3 * inputs
    body = nn.Sequential(
        *(nn.Conv2d(inputs, wide, 1, bias=False), nn.BatchNorm2d(wide), nn.ReLU6()),
        *(nn.Conv2d(wide, wide, 3, stride, 1, groups=wide, bias=False), nn.BatchNorm2d(wide), nn.ReLU6()),
        *(nn.Conv2d(wide, outputs, 1, bias=False), nn.BatchNorm2d(outputs)),
    )
    return Forward(lambda x, body: x + body(x), body) if (inputs, stride) == (outputs, 1) else body


def encoder(**options):
    layer = nn.TransformerEncoderLayer(8, 2, 12, batch_first=True, **options)
    nn.init.normal_(layer.self_attn.in_proj_bias)
    nn.init.normal_(layer.self_attn.out_proj.bias)
    return layer


def of_steps(recurrent, width):
    return Forward(lambda x, a, b: b(a(x)[0][:, -1]), recurrent, nn.Linear(width, 2))


S = nn.Sequential
MODELS = {
    "dense": (
        (6,),
        lambda: S(
            nn.Linear(6, 8),
            nn.BatchNorm1d(8),
            nn.LeakyReLU(),
            nn.Dropout(),
            nn.Linear(8, 5),
            nn.LayerNorm(5),
            nn.GELU(),
            nn.Linear(5, 3),
            nn.Softmax(1),
        ),
    ),
    "flattened": ((2, 4, 4), lambda: S(nn.Flatten(), nn.BatchNorm1d(32), nn.Linear(32, 1), nn.Sigmoid())),
    "convolutional": (
        (1, 15, 12),
        lambda: S(
            nn.Conv2d(1, 4, 3, padding=1),
            nn.Tanh(),
            nn.MaxPool2d(2, ceil_mode=True),
            nn.Conv2d(4, 6, (3, 2), groups=2, dilation=2),
            nn.ReLU(),
            nn.BatchNorm2d(6),
            nn.AvgPool2d(2),
            nn.Flatten(),
            nn.Linear(24, 4),
            nn.LogSoftmax(1),
        ),
    ),
    "residual": ((3, 20, 20), lambda: S(resnet([4, 4, 8]), nn.Linear(8, 3))),
    "branches": (
        (3, 6, 6),
        lambda: Forward(
            lambda x, a, b, c: c(torch.cat([a(x), b(x / 2 - 0.1).relu()], 1).amax((2, 3))),
            nn.Conv2d(3, 2, 1),
            nn.Conv2d(3, 3, 3, padding=1),
            nn.Linear(5, 2),
        ),
    ),
    "pictures out": (
        (8,),
        lambda: S(
            nn.Linear(8, 18),
            nn.ReLU(),
            nn.Unflatten(1, (2, 3, 3)),
            nn.Upsample(scale_factor=2),
            nn.ZeroPad2d(1),
            nn.Conv2d(2, 2, 3),
        ),
    ),
    "signals": (
        (3, 20),
        lambda: S(
            nn.Conv1d(3, 4, 5, 2, 2), nn.ReLU(), nn.MaxPool1d(2), nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(4, 2)
        ),
    ),
    "lstm": (
        (7, 3),
        lambda: Forward(lambda x, a, b: b(a(x)[0][:, -1]), nn.LSTM(3, 5, 2, batch_first=True), nn.Linear(5, 2)),
    ),
    "gru": ((7, 3), lambda: Forward(lambda x, a, b: b(a(x)[1][-1]), nn.GRU(3, 5, batch_first=True), nn.Linear(5, 2))),
    "every step": (
        (7, 3),
        lambda: Forward(
            lambda x, a, b, c: c(b(a(x.transpose(1, 2)).transpose(1, 2))[0]),
            nn.Conv1d(3, 4, 2),
            nn.GRU(4, 5, batch_first=True),
            nn.Linear(5, 2),
        ),
    ),
    "rnn": ((7, 3), lambda: of_steps(nn.RNN(3, 5, 2, batch_first=True), 5)),
    "rnn both ways": ((4, 3), lambda: of_steps(nn.RNN(3, 5, batch_first=True, bidirectional=True, bias=False), 10)),
    "lstm both ways": (
        (7, 3),
        lambda: Forward(
            lambda x, a, b: b(torch.cat(list(a(x)[1][0][-2:]), 1)),
            nn.LSTM(3, 5, 2, batch_first=True, bidirectional=True),
            nn.Linear(10, 2),
        ),
    ),
    "encoder": ((7, 8), lambda: Forward(lambda x, a, b: b(a(x).mean(1)), S(encoder(), encoder()), nn.Linear(8, 2))),
    "causal encoder": (
        (5, 8),
        lambda: Forward(
            lambda x, a: a(x + torch.linspace(-1, 1, 40).view(5, 8), nn.Transformer.generate_square_subsequent_mask(5)),
            encoder(norm_first=True, activation="gelu"),
        ),
    ),
    "mobile": (
        (3, 9, 9),
        lambda: S(
            Forward(lambda x: 20 * x),
            inverted_residual(3, 4, 2),
            inverted_residual(4, 4, 1),
            nn.Hardtanh(-0.3, 0.2),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
        ),
    ),
    "transposed": (
        (2, 3, 2),
        lambda: S(
            nn.ConvTranspose2d(2, 3, 3, 2, 1, 1),
            nn.BatchNorm2d(3),
            nn.GELU("tanh"),
            nn.ConvTranspose2d(3, 2, 4, 2, 1),
            nn.BatchNorm2d(2),
            nn.ConvTranspose2d(2, 1, (2, 3), 2, (0, 1), 1, dilation=2),
        ),
    ),
    "mean of steps": (
        (7, 3),
        lambda: Forward(lambda x, a, b: b(a(x)[0].mean(1)), nn.LSTM(3, 5, batch_first=True), nn.Linear(5, 2)),
    ),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dynamo", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_a_model_from_pytorch_is_imported_with_its_answers(name, dynamo, tmp_path):
    torch.manual_seed(0)
    shape, make = MODELS[name]
    model, x = make(), torch.randn(2, *shape)
    model(3 * x + 1)  # so that its running statistics are not the starting ones
    torch.onnx.export(model.eval(), (x,), tmp_path / "m.onnx", dynamo=dynamo, verbose=False, input_names=["x"])
    theirs = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, {"x": x.numpy()})[0].reshape(2, -1)
    project = nw.Project.from_onnx(tmp_path / "m.onnx")
    np.testing.assert_allclose(np.column_stack(list(project.predict(x.numpy()).values())), theirs, atol=1e-4)
    assert project.export(tmp_path / "again.onnx") < 1e-4


@pytest.mark.parametrize("channels", [3, 1])
def test_the_pretrained_block_matches_pytorch_with_the_published_weights(channels):
    saved, theirs = (
        safetensors.torch.load_file(downloads.fetch_model(RESNET)),
        resnet([64, 64, 128, 128, 256, 256, 512, 512]).eval(),
    )
    names = {"0": "conv1", "1": "bn1"}
    for number in range(8):
        parts = {
            "0.0": "conv1",
            "0.1": "bn1",
            "0.3": "conv2",
            "0.4": "bn2",
            "1.0": "downsample.0",
            "1.1": "downsample.1",
        }
        names |= {
            f"{number + 4}.parts.{mine}": f"layer{number // 2 + 1}.{number % 2}.{name}" for mine, name in parts.items()
        }
    theirs.load_state_dict(
        {key: saved[f"{names[key.rpartition('.')[0]]}.{key.rpartition('.')[2]}"] for key in theirs.state_dict()}
    )
    x = np.random.default_rng(0).integers(0, 256, (10, 96, 80, channels), np.uint8)
    project = nw.Project.from_arrays(x, np.arange(10) % 2, [nw.Pretrained()])
    ours = project.model.probe.look_inside(x)[project.network["Pretrained average"].id]
    scaled = (torch.from_numpy(x) / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
    expected = theirs(scaled.permute(0, 3, 1, 2)).detach().numpy()
    if channels == 3:
        np.testing.assert_allclose(ours, expected, atol=1e-3)
    else:  # the channels' means differ a little, and a grey picture has just one
        assert np.corrcoef(ours.ravel(), expected.ravel())[0, 1] > 0.95
