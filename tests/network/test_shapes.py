"""The shape that each layer gives. The expected shapes are those of Keras's layers of the same names."""

import numpy as np
import pytest

import neurowire as nw
from neurowire.network import layers

PICTURE, STEPS = (9, 8, 3), (9, 3)
SHAPES = [
    (nw.Neuron(), (5,), (1,)),
    (nw.Dense(4), STEPS, (9, 4)),
    (nw.Conv2D(4, 3, "valid", strides=2), PICTURE, (4, 3, 4)),
    (nw.Conv2D(4, 3, "same", strides=2), PICTURE, (5, 4, 4)),
    (nw.Conv1D(4, 4, "valid", strides=2), STEPS, (3, 4)),
    (nw.Conv2D(4, 3, dilation_rate=3), PICTURE, (3, 2, 4)),
    (nw.Conv1D(4, 3, dilation_rate=4), STEPS, (1, 4)),
    (nw.Conv1D(32, 9, "same", dilation_rate=4), STEPS, (9, 32)),
    (nw.SeparableConv2D(5, 3), PICTURE, (7, 6, 5)),
    (nw.MaxPool2D(), PICTURE, (4, 4, 3)),
    (nw.MaxPool1D(), STEPS, (4, 3)),
    (nw.AveragePooling2D(3), PICTURE, (3, 2, 3)),
    (nw.AveragePooling1D(3), STEPS, (3, 3)),
    (nw.GlobalAveragePooling2D(), PICTURE, (3,)),
    (nw.GlobalAveragePooling1D(), STEPS, (3,)),
    (nw.GlobalMaxPooling2D(), PICTURE, (3,)),
    (nw.GlobalMaxPooling1D(), STEPS, (3,)),
    (nw.GlobalSharePooling1D(4), STEPS, (12,)),
    (nw.AdaptiveAveragePooling1D(4), STEPS, (4, 3)),
    (nw.UpSampling2D(), PICTURE, (18, 16, 3)),
    (nw.UpSampling1D(), STEPS, (18, 3)),
    (nw.Flatten(), PICTURE, (216,)),
    (nw.Reshape((4, -1)), PICTURE, (4, 54)),
    (nw.SimpleRNN(4), STEPS, (4,)),
    (nw.LSTM(4, True), STEPS, (9, 4)),
    (nw.GRU(4), STEPS, (4,)),
    (nw.LSTM(4, True, bidirectional=True), STEPS, (9, 8)),
    (nw.GRU(4, bidirectional=True), STEPS, (8,)),
    (nw.Conv2DTranspose(16, 3, strides=2), PICTURE, (19, 17, 16)),
    (nw.Conv2DTranspose(4, 3, "same", strides=2), PICTURE, (18, 16, 4)),
    (nw.Conv2DTranspose(4, 2, strides=3), PICTURE, (27, 24, 4)),
    (nw.DepthwiseConv2D(3, strides=2), PICTURE, (4, 3, 3)),
    (nw.Cropping2D((1, 2, 0, 3)), PICTURE, (6, 5, 3)),
    (nw.Cropping1D(2), STEPS, (5, 3)),
    (nw.Embedding(output_dim=5), (9,), (9, 5)),
    (nw.PositionEmbedding(), STEPS, STEPS),
    (nw.MultiHeadAttention(num_heads=4, key_dim=16), STEPS, STEPS),
    (nw.Transformer(num_heads=3, ff_dim=8), STEPS, STEPS),
    (nw.Residual(3), PICTURE, PICTURE),
    *(
        (layer(), PICTURE, PICTURE)
        for layer in (nw.BatchNormalization, nw.LayerNormalization, nw.Activation, nw.Dropout, nw.Add, nw.Concatenate)
    ),
    (nw.ZeroPadding2D((1, 2, 0, 3)), (4, 4, 2), (7, 7, 2)),
    (nw.ZeroPadding1D(2), (4, 2), (8, 2)),
    (nw.Rescaling(), (4,), (4,)),
    (nw.Bins(5), (4,), (24,)),
]


@pytest.mark.parametrize(("layer", "given", "expected"), SHAPES, ids=lambda value: type(value).__name__)
def test_shape(layer, given, expected):
    x = np.random.default_rng(0).integers(9, size=(20, *given))
    project = nw.Project.from_arrays(x, np.arange(20) % 2, [layer])
    [wire] = [wire for wire in project.network.wires if wire.target == project.network["Output"].id]
    assert project.model.lowered.shapes[wire.source] == expected


def test_every_built_in_hidden_layer_is_listed():
    assert {type(layer) for layer, _, _ in SHAPES} == {getattr(layers, name) for name in layers.__all__} - {
        nw.Input,
        nw.Column,
        nw.Words,
        nw.TextTokens,
        nw.Output,
        nw.Pretrained,
        nw.DINOv2,
        nw.MiniLM,
    }
