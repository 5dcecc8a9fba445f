"""Train the network that `neurowire read-digits` uses: `python resources/train_reader.py`. It takes a few minutes.

It learns from MNIST's 60,000 training digits alone: as they are, and twice more after being stretched, slanted,
blurred and put through the same preparation as a scan.
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

import neurowire as nw
from neurowire.data.builtin import bundled
from neurowire.data.digits.mnist_style import like_mnist

RANDOM = np.random.default_rng(0)


def distorted(digit):
    wide, slant = RANDOM.uniform(0.65, 1.15), RANDOM.uniform(-0.25, 0.25)
    shape = wide / 2, slant / 2, 14 - 20 * (wide + slant), 0, 1 / 2, -6
    picture = Image.fromarray(digit).transform((80, 80), Image.Transform.AFFINE, shape, Image.Resampling.BICUBIC)
    ink = np.asarray(picture.filter(ImageFilter.GaussianBlur(RANDOM.uniform(0, 2))), np.float32)
    return like_mnist(np.minimum(255, ink * (255 * RANDOM.uniform(1, 2) / ink.max())))


def convolution(filters):
    return [nw.Conv2D(filters, 3, "same", "linear"), nw.BatchNormalization(), nw.Activation()]


data = bundled.mnist()
x, y = data.x[:60_000], data.targets["label"][:60_000]
x, y = np.concatenate([x, *([distorted(digit) for digit in x] for _ in range(2))]), np.tile(y, 3)
hidden = [
    nw.Conv2D(16, 5, "same"),
    nw.MaxPool2D(),
    nw.BatchNormalization(),
    *convolution(32),
    *convolution(32),
    nw.MaxPool2D(),
    *convolution(64),
    *convolution(64),
    nw.GlobalAveragePooling2D(),
]
project = nw.Project.from_arrays(x, y, hidden, validation=0, test=0)
project.train(
    5, optimizer="adamw", learning_rate=0.006, weight_decay=0.05, schedule="one_cycle", shift=0.06, rotation=12
)
reader = nw.Project.from_arrays(x[:1000], y[:1000], hidden)  # without the optimiser's memories or the run's history
reader.set_weights(project.get_weights())
reader.title, reader.network = (
    "Digit reader",
    nw.edits.freeze(reader.network, [node.id for node in reader.network.nodes]),
)
reader.save(Path(__file__).parent / "neurowire_resources/data/digit-reader.nwire")
print(reader.evaluate(data.x[60_000:], data.targets["label"][60_000:], baselines=False)["targets"]["label"]["accuracy"])
