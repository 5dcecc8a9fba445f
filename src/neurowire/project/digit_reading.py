"""Reading a line of handwritten digits, such as a ZIP code."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.digits import segmentation
from neurowire.data.digits.mnist_style import FRAME
from neurowire.data.kinds import Pictures
from neurowire.data.pictures import decoding
from neurowire.data.pictures.files import files_in
from neurowire.data.preparation import Preparation
from neurowire.errors import DataError, reading
from neurowire.model.model import Model
from neurowire.project.file import nwire, sources

SURE = 0.9


@dataclass(frozen=True, eq=False)
class Digit:
    box: tuple[float, float, float, float]  # left, top, right and bottom, as shares of the picture
    frame: Array  # what the network received
    chances: dict[str, float]  # the likeliest first

    @property
    def answer(self) -> str:
        return next(iter(self.chances))

    @property
    def doubt(self) -> str:
        (first, chance), (second, other), *_ = self.chances.items()
        return "" if chance >= SURE else f"{first} ({chance:.0%}) or {second} ({other:.0%})"


def takes_digits(preparation: Preparation) -> bool:
    is_like_mnist = isinstance(preparation, Pictures) and preparation.shape == (FRAME, FRAME, 1)
    return is_like_mnist and preparation.targets[0].said_names == list("0123456789")


def shipped_reader() -> Model:
    return nwire.read(sources.shipped("digit-reader.nwire"))[0].state.model


def open_picture(path: Path, trained: Choices | None = None) -> decoding.Opened:
    """One picture, on the brightness scale of the project that was `trained` so."""
    with reading(path), files_in(path) as files:
        if files.names != [path.name]:
            raise DataError("it is not a single picture.")
        return decoding.open_picture(files.read(path.name), (segmentation.LONGEST // 2,) * 2, trained)


def read_digits(model: Model, picture: Image.Image) -> list[Digit]:
    if not takes_digits(model.preparation):
        raise DataError(
            f"This network does not read digits: it must take grey pictures of {FRAME} × {FRAME}, and answer 0 to 9."
        )
    target = model.preparation.targets[0]
    ink = segmentation.ink_of(picture)
    pieces = segmentation.digits_in(ink, lambda frames: model.predict(frames)[target.name].max(axis=1))
    frames = np.array([piece.frame(ink) for piece in pieces])
    return [
        Digit(
            tuple(np.divide(piece.box, ink.shape[::-1] * 2).tolist()),
            frame,
            {target.said_names[place]: float(said[place]) for place in np.argsort(-said)},
        )
        for piece, frame, said in zip(pieces, frames, model.predict(frames)[target.name] if pieces else (), strict=True)
    ]
