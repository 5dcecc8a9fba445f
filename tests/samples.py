"""Small networks and data that many tests share."""

import numpy as np

import neurowire as nw
from neurowire import edits
from neurowire.engine.optimizers import Optimizer
from neurowire.engine.recording import Recording
from neurowire.engine.weights import FlatWeights
from neurowire.training.pipeline import prepared


def table(rows=120, features=5, classes=3, seed=0):
    random = np.random.default_rng(seed)
    x = random.standard_normal((rows, features))
    return x, (x @ random.standard_normal((features, classes))).argmax(axis=1)


def small_project(hidden=None, **options):
    return nw.Project.from_arrays(*table(), [nw.Dense(8)] if hidden is None else hidden, **options)


def same_weights(a, b):
    a, b = (one.get_weights() if isinstance(one, nw.Project) else one for one in (a, b))
    return a.keys() == b.keys() and all(np.array_equal(a[name], b[name]) for name in a)


def _branching(network):
    """Input feeds two convolutions. They join at the pooling, and one also skips ahead to the Output."""
    network = edits.add(network, nw.Conv2D(2, 1, activation="sigmoid"), "Side")
    for source, target in [("Input", "Side"), ("Side", "Max pooling"), ("Side", "Output")]:
        network = edits.connect(network, source, target)
    return network


def _neurons(network):
    """Columns feed single neurons, some wires absent and one column given twice."""
    network = edits.disconnect(network, "Input", "Output")
    for name, layer in {"a": nw.Column("x1"), "b": nw.Column("x2"), "a2": nw.Column("x1")}.items():
        network = edits.add(network, layer, name)
    for name, activation in {"p": "tanh", "q": "tanh", "r": "gelu", "s": "not"}.items():
        network = edits.add(network, nw.Neuron(activation), name)
    network = edits.add(network, nw.Dropout(0), "both")
    wires = "a>p b>p a2>p b>q Input>r p>s r>s q>both s>both p>both both>Output q>Output"
    for source, target in (wire.split(">") for wire in wires.split()):
        network = edits.connect(network, source, target)
    return network


def _second_summary(network):
    network = edits.connect(edits.add(network, nw.GlobalMaxPooling1D(), "Peak"), "Convolution 1D", "Peak")
    return edits.connect(network, "Peak", "Concatenate")


def _loops(network):
    for source, target in [("Dense", "Dense"), ("Neuron", "Dense"), ("Input", "Dense 2")]:
        network = edits.connect(network, source, target)
    return network


# name: (one example's shape, the classes or 0 for two numbers, hidden layers, the Output, a further edit)
CASES = {
    "no hidden layer": ((4,), 3, [], nw.Output(), None),
    "yes or no": ((4,), 2, [nw.Dense(5, "tanh")], nw.Output(), None),
    "two classes by softmax": ((4,), 2, [nw.Dense(5, "sigmoid")], nw.Output("softmax"), None),
    "a sigmoid for each class": ((4,), 3, [nw.Dense(5, "relu")], nw.Output("sigmoid"), None),
    "softmax with squared error": ((4,), 3, [nw.Dense(4, "softmax")], nw.Output(loss="mean_squared_error"), None),
    "numbers": ((3,), 0, [nw.Dense(17, "linear"), nw.Dense(9, "relu")], nw.Output(), None),
    "bins": ((3,), 2, [nw.Bins(4), nw.Dense(3, "tanh"), nw.Bins(3)], nw.Output(), None),
    "sequence": ((4, 3), 3, [nw.Dense(5, "tanh"), nw.Dense(2, "softmax")], nw.Output(), None),
    "colour picture, flattened": ((3, 4, 3), 3, [nw.Dense(4, "tanh")], nw.Output(), None),
    "convolutions": (
        (9, 7, 2),
        3,
        [nw.Conv2D(3, 3, "same"), nw.MaxPool2D(), nw.Conv2D(2, 2, activation="tanh"), nw.Dense(4, "tanh")],
        nw.Output(),
        None,
    ),
    "even kernel, wide pool": (
        (7, 8, 1),
        2,
        [nw.Conv2D(2, 1, activation="linear"), nw.Conv2D(3, 4, "same", "softmax"), nw.MaxPool2D(3)],
        nw.Output(),
        None,
    ),
    "branches": ((4, 4, 2), 3, [nw.Conv2D(2, 3, "same", "tanh"), nw.MaxPool2D()], nw.Output(), _branching),
    "other activations": (
        (4,),
        3,
        [nw.Dense(5, "gelu"), nw.Dense(4, "leaky_relu"), nw.Dense(3, "not")],
        nw.Output(),
        None,
    ),
    "perceptron": ((4,), 2, [nw.Dense(3, "tanh")], nw.Output("step"), None),
    "single neurons": ((3,), 2, [], nw.Output(), _neurons),
    "loops": ((4, 2), 2, [nw.Dense(3, "tanh"), nw.Neuron("sigmoid"), nw.Dense(2, "tanh")], nw.Output(), _loops),
    "strides": (
        (8, 7, 2),
        3,
        [nw.Conv2D(14, 3, "same", "tanh", 2), nw.Conv2D(2, 2, "valid", "tanh", 2), nw.Flatten()],
        nw.Output(),
        None,
    ),
    "separable, pooled and enlarged": (
        (5, 6, 3),
        3,
        [
            nw.SeparableConv2D(4, 3, "same", "tanh"),
            nw.AveragePooling2D(),
            nw.UpSampling2D(),
            nw.SeparableConv2D(2, 2, strides=2),
            nw.GlobalMaxPooling2D(),
        ],
        nw.Output(),
        None,
    ),
    "residual": (
        (4, 3, 1),
        3,
        [nw.Conv2D(2, 1, activation="tanh"), nw.Residual(2), nw.GlobalAveragePooling2D()],
        nw.Output(),
        None,
    ),
    "normalised rows": (
        (4,),
        3,
        [
            nw.Dense(5, "tanh"),
            nw.BatchNormalization(),
            nw.Dense(4, "tanh"),
            nw.LayerNormalization(),
            nw.Activation("gelu"),
        ],
        nw.Output(),
        None,
    ),
    "frozen": (
        (5, 5, 2),
        3,
        [
            nw.Conv2D(3, trainable=False),
            nw.Dense(4, "tanh"),
            nw.BatchNormalization(trainable=False),
            nw.Dense(3, "tanh", trainable=False),
        ],
        nw.Output(),
        None,
    ),
    "stacked recurrent": (
        (4, 3),
        3,
        [nw.LSTM(3, True), nw.GRU(4, True), nw.LayerNormalization(), nw.SimpleRNN(2)],
        nw.Output(),
        None,
    ),
    "a picture read as rows": (
        (3, 2, 2),
        0,
        [nw.Reshape((3, -1)), nw.GRU(2, True), nw.LSTM(5)],
        nw.Output(loss="huber"),
        None,
    ),
    "convolutions along steps": (
        (13, 2),
        0,
        [
            nw.Conv1D(3, 3, "same", "tanh"),
            nw.MaxPool1D(),
            nw.UpSampling1D(),
            nw.Conv1D(2, 2, strides=2, activation="tanh"),
            nw.AveragePooling1D(),
            nw.GlobalAveragePooling1D(),
            nw.Concatenate(),
        ],
        nw.Output(loss="mean_absolute_error"),
        _second_summary,
    ),
    "overlapping pools, padded": (
        (7, 6, 2),
        3,
        [
            nw.Conv2D(2, 2, activation="linear"),
            nw.Activation("leaky_relu", 0.05),
            nw.ZeroPadding2D((1, 0, 2, 1), -9),
            nw.MaxPool2D(3, 2),
            nw.Rescaling(),
            nw.AveragePooling2D(2, 1),
            nw.Dense(3, "log_softmax"),
        ],
        nw.Output(pass_through=True),
        None,
    ),
    "padded steps": (
        (6, 2),
        3,
        [nw.ZeroPadding1D((2, 0)), nw.Conv1D(3, activation="tanh"), nw.MaxPool1D(2, 3)],
        nw.Output(),
        None,
    ),
    "dilated pictures": (
        (8, 7, 2),
        3,
        [
            nw.Conv2D(3, 3, "same", "tanh", dilation_rate=2),
            nw.SeparableConv2D(2, 2, "same", "tanh", dilation_rate=3),
            nw.Conv2D(2, 2, "valid", "tanh", 2, dilation_rate=3),
        ],
        nw.Output(),
        None,
    ),
    "dilated steps": (
        (11, 2),
        3,
        [
            nw.Conv1D(3, 3, "same", "tanh", dilation_rate=4),
            nw.Conv1D(2, 2, activation="tanh", dilation_rate=3),
            nw.GlobalAveragePooling1D(),
        ],
        nw.Output(),
        None,
    ),
    "shares of the steps": (
        (7, 2),
        3,
        [nw.Conv1D(2, 2, activation="linear"), nw.GlobalSharePooling1D(18)],
        nw.Output(),
        None,
    ),
    "outlines": (
        (7, 2),
        3,
        [nw.Dense(2, "tanh"), nw.AdaptiveAveragePooling1D(3), nw.AdaptiveAveragePooling1D(5), nw.Flatten()],
        nw.Output(),
        None,
    ),
    "attention": (
        (5, 3),
        3,
        [
            nw.PositionEmbedding(7),
            nw.MultiHeadAttention(3, 2, silenced_heads=(2,)),
            nw.Dense(2, "gelu_tanh"),
            nw.GlobalAveragePooling1D(),
        ],
        nw.Output(),
        None,
    ),
    "next token": (
        (4,),
        4,
        [nw.Embedding(output_dim=4), nw.PositionEmbedding(), nw.Transformer(2, 3, causal=True)],
        nw.Output(every_step=True),
        None,
    ),
    "tied tokens": ((3,), 4, [nw.Embedding(4, 3), nw.GRU(3, True)], nw.Output(every_step=True, tied=True), None),
    "both ways": (
        (3, 2),
        3,
        [nw.GRU(2, True, bidirectional=True), nw.Cropping1D((1, 0)), nw.SimpleRNN(2, bidirectional=True)],
        nw.Output(),
        None,
    ),
    "transposed convolutions": (
        (1, 2, 2),
        3,
        [
            nw.Conv2DTranspose(1, 2, activation="tanh", dilation_rate=2),
            nw.Conv2DTranspose(2, 4, "same", "tanh", 2),
            nw.Cropping2D((1, 2, 0, 3)),
            nw.DepthwiseConv2D(2, "same", "relu6", 2),
            nw.Conv2DTranspose(2, 1, activation="tanh", strides=2),
        ],
        nw.Output(),
        None,
    ),
    "dropout": ((4,), 3, [nw.Dense(6, "tanh"), nw.Dropout(0.4), nw.Dense(3, "tanh")], nw.Output(), None),
}


def case(name, rows=23):
    shape, classes, hidden, output, edit = CASES[name]
    random = np.random.default_rng(1)
    x = random.standard_normal((rows, *shape))
    if hidden and isinstance(hidden[0], nw.Embedding):
        x = random.integers(classes, size=(rows, *shape, 1))
    y = np.arange(rows) % classes if classes else random.standard_normal((rows, 2))
    project = nw.Project.from_arrays(x, y, hidden, validation=0, test=0, output=output)
    if edit:
        project.network = edit(project.network)
    weights = project.get_weights()  # biases start at 0, where a mistake in them could hide
    project.set_weights(
        {n: random.uniform(-0.3, 0.3, w.shape) for n, w in weights.items() if n.endswith(("bias", "beta"))}
    )
    return project, x, y


class Descent:
    """Plain gradient descent on one batch: a step at rate 1 moves the weights by exactly the gradient."""

    def __init__(self, project, dtype, batch):
        model = project.model
        self.weights, self.rows = FlatWeights(model.weights.starts, dtype), np.arange(batch)
        self.weights.vector[:] = model.weights.vector
        data = {
            k: v.astype(dtype) if v.dtype.kind == "f" else v
            for k, v in prepared(project.data.x, project.data.targets, model).items()
        }
        losses = [answer.loss for answer in model.lowered.answers]
        self.recording = Recording(
            losses,
            self.weights,
            data,
            batch,
            1,
            Optimizer("sgd", self.weights, 0, model.optimizer.restraints),
            training=True,
        )

    def loss(self, rate=0):
        return sum(float(losses.mean()) for losses in self.recording.run(self.rows, np.array([rate])))

    def gradient(self):
        before = self.weights.vector.copy()
        self.loss(rate=1)
        gradient, self.weights.vector[:] = before - self.weights.vector, before
        return gradient
