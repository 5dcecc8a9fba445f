"""What the two shipped networks for digits share: their layers, how they train, and how MNIST is varied for them."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

import neurowire as nw
from neurowire.data.digits.mnist_style import like_mnist

RANDOM = np.random.default_rng(0)


def distorted(digit):
    """Stretched, slanted, blurred and put through the same preparation as a scan."""
    wide = RANDOM.uniform(0.65, 1.15)
    slant = RANDOM.uniform(-0.25, 0.25)
    shape = wide / 2, slant / 2, 14 - 20 * (wide + slant), 0, 1 / 2, -6
    picture = Image.fromarray(digit).transform((80, 80), Image.Transform.AFFINE, shape, Image.Resampling.BICUBIC)
    ink = np.asarray(picture.filter(ImageFilter.GaussianBlur(RANDOM.uniform(0, 2))), np.float32)
    return like_mnist(np.minimum(255, ink * (255 * RANDOM.uniform(1, 2) / ink.max())))


def convolution(filters):
    return [nw.Conv2D(filters, 3, "same", "linear"), nw.BatchNormalization(), nw.Activation()]


def train_and_ship(x, y, title, name, epochs):
    """Gives the project that it has saved."""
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
        epochs, optimizer="adamw", learning_rate=0.006, weight_decay=0.05, schedule="one_cycle", shift=0.06, rotation=12
    )
    few = slice(None, None, len(x) // 1000)
    shipped = nw.Project.from_arrays(x[few], y[few], hidden)  # without the optimiser's memories or the run's history
    shipped.set_weights(project.get_weights())
    shipped.title = title
    shipped.network = nw.edits.freeze(shipped.network, [node.id for node in shipped.network.nodes])
    shipped.save(Path(__file__).parent / "neurowire_resources/data" / name, overwrite=True)
    return shipped
