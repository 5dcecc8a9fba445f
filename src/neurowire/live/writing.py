"""Writing while someone watches: a few tokens at a time, so that training and the window carry on in between."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import RunningText
from neurowire.data.text.tokens import Tokens
from neurowire.errors import NetworkError
from neurowire.evaluation import text
from neurowire.evaluation.text import TokenPredictions
from neurowire.model.generation import USUAL_TEMPERATURE, TextWriter, drawn
from neurowire.model.model import Model
from neurowire.network.lowering import Lowered

_SLICE = 0.1  # seconds
_SAMPLE_WEIGHTS = 2**29  # that writing one sample may read
_SAMPLE_TOKENS = 16, 320  # the fewest and the most
_EXCERPT = 900  # tokens
_QUICK_WORK = 1e9  # multiplications
_SHORT_CONTEXT = 128  # up to which a whole example is quick to compute, however little of it is text
_OPENING_LENGTH = 40  # characters


@dataclass(frozen=True, eq=False)
class Continuation:
    """A prompt, and what a network has added to it so far."""

    prompt: str
    added: tuple[int, ...] = ()
    text: str = ""  # of those ids, short of a character that they have only begun
    chances: Array | None = None  # of the next token, once the network has read all of this

    def followed_by(self, more: Sequence[int], tokens: Tokens) -> "Continuation":
        added = (*self.added, *more)
        return Continuation(self.prompt, added, tokens.decode(added).rstrip("\ufffd"))


class Continuer:
    """It keeps a TextWriter's cache for as long as the weights stay the same."""

    def __init__(self) -> None:
        self._model: Model | None = None
        self._weights_key: object = None
        self._random = np.random.default_rng()

    def carry_on(
        self, model: Model, weights_key: object, so_far: Continuation, most: int, temperature: float
    ) -> Continuation:
        """Adds at most so many tokens, in one slice of time. Raises NetworkError if the network cannot write."""
        if model is not self._model:
            self._writer = TextWriter(model)
            self._model = model
        writer = self._writer
        if weights_key != self._weights_key:
            writer.forget()
            self._weights_key = weights_key
        deadline = time.perf_counter() + _SLICE
        ids = [*writer.preparation.prompt_ids(so_far.prompt), *so_far.added]
        more: list[int] = []
        chances = None
        while not any(time.perf_counter() > deadline for _ in writer.reading([*ids, *more])):
            chances = writer.chances([*ids, *more])
            if len(more) == most or (more and time.perf_counter() > deadline):
                break
            more.append(drawn(chances, temperature, self._random))
            chances = None
        return replace(so_far.followed_by(more, writer.preparation.tokens), chances=chances)


def opening(data: Dataset | None) -> str:
    """Something to continue, until the user types their own."""
    if data is None or not isinstance(data.raw, str):
        return "Once upon a time"
    return data.raw[: 10 * _OPENING_LENGTH].lstrip().partition("\n")[0][:_OPENING_LENGTH]


def sample(writer: TextWriter, model: Model, data: Dataset | None) -> Continuation:
    """Always with the same luck, so that only the weights make two samples differ."""
    prompt = opening(data)
    length = int(np.clip(_SAMPLE_WEIGHTS // len(model.weights.vector), *_SAMPLE_TOKENS))
    writer.forget()
    try:
        return Continuation(prompt, text=writer.write(prompt, length, USUAL_TEMPERATURE, seed=0))
    except NetworkError:  # its numbers have blown up
        return Continuation(prompt)


def excerpt(model: Model, data: Dataset, rows: Array) -> TokenPredictions:
    """How it reads the first of some passages that follow each other."""
    return _scored(model, data, rows[: max(1, _EXCERPT // model.preparation.shape[0])], _EXCERPT * model.work)


def quickly_scored(model: Model, data: Dataset, rows: Array) -> TokenPredictions:
    """As many of them as there is time for while it trains."""
    return _scored(model, data, rows[: max(1, int(_QUICK_WORK // model.work))], _QUICK_WORK)


def _scored(model: Model, data: Dataset, rows: Array, most_work: float) -> TokenPredictions:
    following = data.targets[model.preparation.targets[0].name]
    return text.scored(model, {}, data.x[rows], following[rows], rows, most_work)[0]


def steps_to_show(preparation: RunningText, length: int) -> int:
    """A few sizes serve every length of text, since each size must be recorded."""
    if preparation.context <= _SHORT_CONTEXT:
        return preparation.context
    return min(preparation.context, max(16, 1 << (length - 1).bit_length()))


def lowered_for(model: Model, steps: int) -> Lowered | None:
    """For a text that fills only so many steps. None unless the same weights suit that length."""
    preparation = model.preparation.model_copy(update={"shape": (steps, 1)})
    lowered = Lowered(model.network, preparation, batch=1)
    is_whole = lowered.signals.keys() == model.lowered.signals.keys()
    if is_whole and all(parameter.weight in model.weights.starts for parameter in lowered.owned.values()):
        return lowered
    return None
