"""Reading a line of handwritten digits, such as a ZIP code."""

import functools
import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.digits import segmentation
from neurowire.data.digits.mnist_style import FRAME
from neurowire.data.digits.segmentation import Stroke
from neurowire.data.kinds import Pictures
from neurowire.data.pictures import decoding
from neurowire.data.pictures.files import files_in
from neurowire.data.preparation import Preparation
from neurowire.errors import DataError, reading
from neurowire.model.model import Model
from neurowire.project.file import nwire, sources

SURE = 0.9
NOT_A_DIGIT = "?"  # in a reading
UNLIKE_A_DIGIT = 0.95  # how sure the spotter must be. Refusing a real digit is the worse mistake
AMONG_DIGITS = 0.1  # multiplies the odds against a mark, in a line that is mostly digits
_SCRIBBLED = 0.3  # the mean strangeness of parts that touch, above which they are one mark


@dataclass(frozen=True, eq=False)
class Mark:
    """Some ink that should be one digit."""

    box: tuple[float, float, float, float]  # left, top, right and bottom, as shares of the picture
    frame: Array  # what the network received
    chances: dict[str, float]  # the likeliest first
    strangeness: float  # the chance that it is a letter or a scribble

    @property
    def is_a_digit(self) -> bool:
        return self.strangeness < UNLIKE_A_DIGIT

    @property
    def answer(self) -> str:
        return next(iter(self.chances)) if self.is_a_digit else NOT_A_DIGIT

    @property
    def probability(self) -> float:
        """Of its answer."""
        return self.chances[self.answer] if self.is_a_digit else self.strangeness

    @property
    def doubt(self) -> str:
        (first, chance), (second, other), *_ = self.chances.items()
        if chance >= SURE or not self.is_a_digit:
            return ""
        return f"{first} ({chance:.0%}) or {second} ({other:.0%})"


def takes_digits(preparation: Preparation) -> bool:
    is_like_mnist = isinstance(preparation, Pictures) and preparation.shape == (FRAME, FRAME, 1)
    return is_like_mnist and preparation.targets[0].said_names == list("0123456789")


def shipped_reader() -> Model:
    return nwire.read(sources.shipped("digit-reader.nwire"))[0].state.model


@functools.cache
def _spotter() -> Model:
    return nwire.read(sources.shipped("digit-spotter.nwire"))[0].state.model


def _strangeness(frames: Array) -> Array:
    """The chance that each is not a digit.

    A network that has seen only digits cannot tell, since it must share all of its belief among ten answers. The
    spotter has an eleventh, which it learned from letters and scribbles.
    """
    (chances,) = _spotter().predict(frames).values()
    return chances[:, -1]


def _in_their_line(strangeness: Array) -> Array:
    if np.mean(strangeness < 0.5) <= 0.5:
        return strangeness
    return np.asarray(AMONG_DIGITS * strangeness / (AMONG_DIGITS * strangeness + 1 - strangeness))


def _frames(pieces: list[Stroke], ink: Array) -> Array:
    return np.array([piece.frame(ink) for piece in pieces])


def _with_scribbles_whole(pieces: list[Stroke], ink: Array) -> tuple[list[Stroke], Array]:
    """The marks, and the strangeness of each.

    Wide ink has been cut up as if it were digits that touch. Where many of the parts are strange, it was not.
    """
    of_pieces = _strangeness(_frames(pieces, ink))
    gaps = [place for place in range(1, len(pieces)) if pieces[place - 1].gap_to(pieces[place]) != 1]
    marks: list[Stroke] = []
    strangeness = []
    for start, stop in itertools.pairwise([0, *gaps, len(pieces)]):
        run = pieces[start:stop]
        of_the_run = of_pieces[start:stop]
        if len(run) > 1 and of_the_run.mean() > _SCRIBBLED:
            run = [sum(run[1:], run[0])]
            of_the_run = _strangeness(_frames(run, ink))
        marks += run
        strangeness.append(of_the_run)
    return marks, np.concatenate(strangeness)


def open_picture(path: Path, trained: Choices | None = None) -> decoding.Opened:
    """One picture, on the brightness scale of the project that was `trained` so."""
    with reading(path), files_in(path) as files:
        if files.names != [path.name]:
            raise DataError("it is not a single picture.")
        return decoding.open_picture(files.read(path.name), (segmentation.LONGEST // 2,) * 2, trained)


def read_digits(model: Model, picture: Image.Image) -> list[Mark]:
    if not takes_digits(model.preparation):
        raise DataError(
            f"This network does not read digits: it must take grey pictures of {FRAME} × {FRAME}, and answer 0 to 9."
        )
    target = model.preparation.targets[0]
    ink = segmentation.ink_of(picture)
    pieces = segmentation.digits_in(ink, lambda frames: model.predict(frames)[target.name].max(axis=1))
    if not pieces:
        return []
    pieces, strangeness = _with_scribbles_whole(pieces, ink)
    frames = _frames(pieces, ink)
    chances = model.predict(frames)[target.name]
    strangeness = _in_their_line(strangeness)
    return [
        Mark(
            tuple(np.divide(piece.box, ink.shape[::-1] * 2).tolist()),
            frame,
            {target.said_names[place]: float(said[place]) for place in np.argsort(-said)},
            float(strange),
        )
        for piece, frame, said, strange in zip(pieces, frames, chances, strangeness, strict=True)
    ]
