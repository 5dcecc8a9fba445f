"""Fooling a picture classifier with a small change to each pixel: an *adversarial example*.

Training asks which way each weight should move, to make the right answer likelier. This asks the same of each pixel,
for another answer, and leaves the weights alone. The method is projected gradient descent (Madry and others, 2018).
"""

import math
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data.preparation import EXAMPLES
from neurowire.data.targets import Classes
from neurowire.data.targets.target import Cut
from neurowire.explain.input_gradients import GradientTape, sums_of, towards, watched
from neurowire.model.model import Model

WHITE = 255  # changes are counted in shades, from 0 for black to this
LARGEST_LIMIT = 32
STEPS = 10
_STEPS_TO_THE_LIMIT = 4
_MIDDLE_GREY = 128


@dataclass(frozen=True)
class Tampering:
    limit: int = 0  # shades, by which any pixel may change
    is_aimed: bool = True  # if not, it is random noise


@dataclass(frozen=True, eq=False)
class AnsweredPicture:
    shades: Array
    name: str  # of the class that the network says it is
    chance: float  # that the network gives that class


@dataclass(frozen=True, eq=False)
class Tampered:
    tampering: Tampering
    before: AnsweredPicture
    after: AnsweredPicture

    @property
    def is_fooled(self) -> bool:
        return self.after.name != self.before.name

    @property
    def magnification(self) -> int:
        return (WHITE - _MIDDLE_GREY) // max(1, self.tampering.limit)

    @property
    def magnified_change(self) -> Array:
        """A picture that is middle grey where nothing changed."""
        change = self.after.shades.astype(int) - self.before.shades
        return np.asarray(_MIDDLE_GREY + self.magnification * change, np.uint8)


class _Shades:
    """A picture as bytes. One of other numbers is taken to run from black at its lowest to white at its highest."""

    def __init__(self, picture: Array) -> None:
        self._picture = picture
        is_bytes = picture.dtype == np.uint8
        self._shade = 1 if is_bytes else float(np.ptp(picture)) / WHITE or 1
        self.values = picture if is_bytes else ((picture - picture.min()) / self._shade).round().astype(np.uint8)

    def within_range(self, change: Array) -> Array:
        """No pixel can be darker than black, or lighter than white."""
        return np.asarray((self.values + change).clip(0, WHITE) - self.values)

    def changed_by(self, change: Array) -> Array:
        """In the picture's own numbers."""
        kind = np.uint8 if self._picture.dtype == np.uint8 else np.float32
        return np.asarray(self._picture + self._shade * change, kind)


class Adversary:
    """It reads the model's weights as they are at each call."""

    def __init__(self, model: Model, target: Classes) -> None:
        self._model = model
        self._target = target
        lowered, self._answer = watched(model, target)
        self._pixels = lowered.examples
        blank = model.preparation.for_the_engine(np.zeros((1, *model.preparation.shape), np.uint8))
        self._tape = GradientTape(model, sums_of(self._answer), blank, [self._pixels])

    def tamper(self, picture: Array, tampering: Tampering, cut: Cut | None = None) -> Tampered:
        picture = picture.reshape(self._model.preparation.shape)
        shades = _Shades(picture)
        before = self._chances(picture)
        answer = int(self._target.guesses(before[None], cut)[0])
        if tampering.is_aimed:
            runner_up = int(np.where(np.arange(len(before)) == answer, -1, before).argmax())
            direction = towards(self._answer, runner_up) - towards(self._answer, answer)
            change = self._aimed_change(shades, tampering.limit, direction)
        else:
            signs = np.random.default_rng(0).choice([-1, 1], picture.shape)
            change = shades.within_range(tampering.limit * signs)
        after = self._chances(shades.changed_by(change))
        changed = (shades.values + change).astype(np.uint8)
        return Tampered(tampering, self._answered(shades.values, before, cut), self._answered(changed, after, cut))

    def _answered(self, shades: Array, chances: Array, cut: Cut | None) -> AnsweredPicture:
        answer = int(self._target.guesses(chances[None], cut)[0])
        return AnsweredPicture(shades, self._target.class_names[answer], float(chances[answer]))

    def _aimed_change(self, shades: _Shades, limit: int, direction: Array) -> Array:
        """Step each pixel the way that helps, and pull it back if it has gone past the limit."""
        stride = math.ceil(limit / _STEPS_TO_THE_LIMIT)
        change = np.zeros(shades.values.shape, int)
        for _ in range(STEPS if limit else 0):
            slopes = self._slopes(shades.changed_by(change), direction)
            change += stride * np.sign(slopes).astype(int)
            change = shades.within_range(change.clip(-limit, limit))
        return change

    def _slopes(self, picture: Array, direction: Array) -> Array:
        """How each pixel moves the output neurons along the direction, summed over an ensemble's members."""
        arrays = {EXAMPLES: self._model.preparation.encode(picture[None])}
        total = np.zeros(picture.shape)
        for _ in self._model.showing_each():
            self._tape.take_weights()
            self._tape.send_back(arrays, direction)
            total += self._tape.gradient(self._pixels)
        return np.nan_to_num(total)

    def _chances(self, picture: Array) -> Array:
        return np.asarray(np.nan_to_num(self._model.predict(picture[None])[self._target.name][0]))
