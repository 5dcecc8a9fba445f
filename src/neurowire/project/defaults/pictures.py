"""The network that is suggested for pictures."""

import math

from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.model.settings import Settings
from neurowire.network.layer import Layer
from neurowire.network.layers import (
    BatchNormalization,
    Conv2D,
    DINOv2,
    Dropout,
    MaxPool2D,
    Output,
    Pretrained,
)
from neurowire.project.defaults.suggestion import Suggestion, dense_layers, in_a_row


def picture_layers(shape: tuple[int, ...]) -> list[Layer]:
    if min(shape[:2]) < 8:
        return dense_layers(shape)
    layers: list[Layer] = []
    for halving in range(max(1, int(math.log2(min(shape[:2]) / 3.5)))):
        layers += [Conv2D(filters=min(64, 16 * 2**halving), padding="same"), MaxPool2D(), BatchNormalization()]
    return [*layers, Dropout(rate=0.3)]


def sized_for(block: Pretrained | DINOv2, shape: tuple[int, ...]) -> Layer:
    channels = 1 if shape[-1] == 1 else 3
    if isinstance(block, Pretrained) or len(shape) != 3:
        return block.changed(channels=channels)
    down, across = (min(64, max(1, side // DINOv2.patch)) for side in shape[:2])
    return block.changed(channels=channels, patches_down=down, patches_across=across)


def suggestion(data: Dataset, preparation: Preparation, choices: Choices, usual: Settings) -> Suggestion:
    if choices.pretrained:
        return _from_pretrained(preparation, choices, usual)
    if min(preparation.shape[:2]) >= 12:
        usual = usual.changed(shift=0.08, rotation=8)
    usual = usual.changed(optimizer="adamw", weight_decay=0.05, schedule="one_cycle", epochs=min(usual.epochs, 100))
    return Suggestion(in_a_row(preparation, picture_layers(preparation.shape), Output()), usual)


def _from_pretrained(preparation: Preparation, choices: Choices, usual: Settings) -> Suggestion:
    if choices.pretrained_model == Pretrained.published.name:
        hidden = [sized_for(Pretrained(), preparation.shape), Dropout(rate=0.2)]
        settings = usual.changed(epochs=min(usual.epochs, 40))
    else:  # its features are large, and part the classes so cleanly that quick learning ends far too sure
        hidden = [sized_for(DINOv2(), preparation.shape), Dropout(rate=0.5)]
        epochs = min(150, max(10, usual.epochs // 2))
        settings = usual.changed(epochs=epochs, learning_rate=0.0003, schedule="one_cycle")
    network = in_a_row(preparation, hidden, Output(kernel_initializer="zeros"))
    return Suggestion(network, settings.changed(weight_decay=0.003))
