"""Writing: a network gives the chance of each next token, one is drawn, and that joins the text that it reads."""

import math
from collections.abc import Iterator, Sequence
from numbers import Integral, Real

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.kinds import RunningText
from neurowire.engine.stepping import StepByStep
from neurowire.errors import DataError, NetworkError, SettingError
from neurowire.model.model import Model

USUAL_LENGTH = 200  # tokens
MOST_LENGTH = 100_000
USUAL_TEMPERATURE = 0.8
MOST_TEMPERATURE = 10


class TextWriter:
    """Continues texts with one model. Call `forget` whenever its weights have changed."""

    def __init__(self, model: Model) -> None:
        if not isinstance(model.preparation, RunningText):
            raise DataError("This project does not continue text. Make one from a plain text file, with --as text.")
        model.lowered.require_ready()
        self._model = model
        self.preparation = model.preparation
        self._answer = model.lowered.answers[0]
        members = model.members if StepByStep.suits(self._answer.value, model.lowered.examples) else []
        self._steppers = [StepByStep(self._answer.value, model.lowered.examples, one.weights) for one in members]

    @property
    def has_a_cache(self) -> bool:
        """Without one, the whole network runs again for each token."""
        return bool(self._steppers)

    def forget(self) -> None:
        for stepper in self._steppers:
            stepper.forget()

    def in_sight(self, ids: Sequence[int]) -> Sequence[int]:
        """The end of a text that is too long to see. Its start moves in leaps, since each move empties the cache."""
        context = self.preparation.context
        leap = max(1, context // 2)
        return ids[max(0, math.ceil((len(ids) - context) / leap)) * leap :]

    def reading(self, ids: Sequence[int]) -> Iterator[None]:
        """Does the slow part of `chances` beforehand, and yields after each short slice of it."""
        for stepper in self._steppers:
            while not stepper.catch_up(self.in_sight(ids)):
                yield

    def chances(self, ids: Sequence[int]) -> Array:
        """Of each token, that it comes after these."""
        seen = self.in_sight(ids)
        if self._steppers:
            neurons = np.mean([stepper(seen) for stepper in self._steppers], axis=0)
            chances = self._answer.decode(neurons[None])[0]
        else:
            chances = self._model.predict(self.preparation.example_of(seen)[None])[self._answer.target.name][0]
        if not np.isfinite(chances).all():
            raise NetworkError("The network's numbers have blown up, so it cannot write. Start it over.")
        return np.asarray(chances)

    def write(self, prompt: str, length: int, temperature: float, seed: int | None) -> str:
        """What follows the prompt."""
        _require_sound(prompt, length, temperature, seed)
        random = np.random.default_rng(seed)
        ids = self.preparation.prompt_ids(prompt)
        given = len(ids)
        for written in range(length):
            waiting.report(written / length)
            ids.append(drawn(self.chances(ids), temperature, random))
        return self.preparation.tokens.decode(ids[given:])


def tempered(chances: Array, temperature: float) -> Array:
    """Below 1, likely tokens become likelier, and at 0 the likeliest is certain. Above 1, the chances even out."""
    if temperature == 0:
        return np.asarray(np.arange(len(chances)) == chances.argmax(), float)
    weights = (chances.astype(float) / chances.max()) ** (1 / temperature)
    return np.asarray(weights / weights.sum())


def drawn(chances: Array, temperature: float, random: np.random.Generator) -> int:
    return int(random.choice(len(chances), p=tempered(chances, temperature)))


def _require_sound(prompt: object, length: object, temperature: object, seed: object) -> None:
    if not isinstance(prompt, str):
        raise SettingError("The prompt must be text.")
    if not (isinstance(length, Integral) and 0 <= int(length) <= MOST_LENGTH):
        raise SettingError(f"The length must be a whole number from 0 to {MOST_LENGTH:,}.")
    if not (isinstance(temperature, Real) and 0 <= float(temperature) <= MOST_TEMPERATURE):
        raise SettingError(f"The temperature must be from 0 to {MOST_TEMPERATURE}.")
    if not (seed is None or (isinstance(seed, Integral) and int(seed) >= 0)):
        raise SettingError("The seed must be a whole number, 0 or more.")
