"""What every export says of its inputs and outputs, and of the preparation that cannot go inside it."""

import math

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.features import Category, Feature
from neurowire.data.preparation import Preparation
from neurowire.model.model import Model


def of_the_array(preparation: Preparation) -> str:
    shape = (preparation.shape[-1], *preparation.shape[:-1]) if preparation.channels_first else preparation.shape
    kind = "numbers in their own units" if preparation.scaling else "bytes from 0 to 255"
    return f"an array of {kind}, shaped (rows, {', '.join(map(str, shape))})" + (
        f", with the channels {list(preparation.columns)!a}" if preparation.columns else ""
    )


def left_outside(preparation: Preparation, choices: Choices) -> list[str]:
    said = []
    if len(preparation.shape) == 3 and not preparation.scaling:
        height, width, channels = preparation.shape
        way = "stretched, uncropped," if preparation.stretches else "cropped about its middle and scaled"
        how = f"{way} to {width} wide and {height} high (bicubic), in {'RGB' if channels == 3 else 'grey'}"
        like_mnist = "made like MNIST's: light on black, fitted in 20 pixels, and centred by its mass in 28"
        said.append(
            f"A picture's file must first be decoded, turned upright, and "
            f"{like_mnist if preparation.is_mnist else how}."
        )
        said += _of_brightness(choices)
    if preparation.forecasts:
        said.append(f"Each row is the {preparation.shape[0]} latest steps of the series, the oldest first.")
    if choices.read_as in ("recordings", "series"):
        said.append("Steps must first be put in order of time, and each gap filled with the value before it.")
    if preparation.ragged:
        said.append("A shorter sequence is filled out at its end with NaN.")
    return said


def _of_brightness(choices: Choices) -> list[str]:
    if choices.depth:
        scale = (
            f"In a picture of more than 8 bits with no DICOM window, 0 is black and {2**choices.depth - 1} is white."
        )
    elif not (choices.brightness and (scale := choices.brightness.describe())):
        return []
    return [
        f"{scale} Before resizing, make each value a byte: 255 * (value - black) / (white - black), rounded and "
        "clipped to 0 to 255. A DICOM picture's values are those after its rescale, and MONOCHROME1 is inverted."
    ]


def of_outputs(model: Model) -> list[str]:
    said = []
    for target in (answer.target for answer in model.lowered.answers):
        what = f"the probability of each of {target.class_names!a}" if target.classes else "numbers in their own units"
        cut = model.settings.cut(target)
        rule = f" The answer is {target.class_names[cut[0]]!a} when that is over {cut[1]:g}." if cut else ""
        said.append(f"The output {target.name!a} is {what}.{rule}")
    return said


def cells(feature: Feature, values: Array) -> list[str]:
    """A column of examples as plain text."""

    def text(value: float) -> str:
        if isinstance(feature, Category):
            return feature.values[int(value)] if value < len(feature.values) else "(one that training never saw)"
        return str(np.datetime64(round(value * 86_400), "s")) if feature.kind == "date" else repr(value)

    return ["" if math.isnan(value) else text(value) for value in values.tolist()]
