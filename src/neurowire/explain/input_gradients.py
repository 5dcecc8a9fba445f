"""The gradient of an answer with respect to a network's inputs, or to a value inside it."""

import numpy as np

from neurowire.arrays import Array
from neurowire.data.preparation import EXAMPLES
from neurowire.data.targets import Target
from neurowire.engine.ops.losses import Loss
from neurowire.engine.ops.sources import Source, Watched
from neurowire.engine.optimizers import Optimizer, Restraints
from neurowire.engine.recording import Recording
from neurowire.engine.values import Value
from neurowire.engine.weights import FlatWeights
from neurowire.model.model import Model
from neurowire.model.predictor import PreparedPredictor
from neurowire.network.builder import Answer
from neurowire.network.lowering import Lowered


def watched(model: Model, target: Target) -> tuple[Lowered, Answer]:
    """The network, built so that blame goes all the way back to its inputs."""
    lowered = Lowered(model.network, model.preparation, 1, Watched(EXAMPLES, model.preparation.shape))
    return lowered, next(answer for answer in lowered.answers if answer.target == target)


class Slopes:
    """Of a `watched` network's answer, at one of its values."""

    def __init__(self, model: Model, answer: Answer, value: Value, example: Array) -> None:
        """`example` is any that is encoded as the later ones will be."""
        self._model = model
        self._value = value
        self._says = answer.target.count
        self._sums = answer.loss.sums or answer.value
        # Squared error against "the sums, less a direction" passes just that direction back as blame.
        self._buffers = {EXAMPLES: example[None].copy(), "aim": np.zeros((1, self._sums.size), np.float32)}
        loss = Loss("mean_squared_error", self._sums, Source("aim", self._sums.shape))
        self._weights = FlatWeights(model.weights.starts)
        optimizer = Optimizer("sgd", self._weights, 0, Restraints())
        self._tape = Recording([loss], self._weights, self._buffers, 1, 1, optimizer, readable=[value])

    def take_weights(self) -> None:
        """Call this first, and again after the model's have changed."""
        self._weights.vector[...] = self._model.weights.vector

    def __call__(self, x: Array, about: int) -> tuple[Array, Array]:
        """For an encoded example and a class's place: the value and its gradient, laid out as in the engine."""
        tape = self._tape
        direction = self._direction(about)
        self._buffers[EXAMPLES][0] = x
        for _ in range(2):  # first to find the sums
            tape.run(np.zeros(1, int), np.zeros(1))
            self._buffers["aim"][0] = tape.read(self._sums)[:, 0] - direction
        gradient = tape.read_gradient(self._value)
        assert gradient is not None
        return tape.read(self._value), gradient

    def _direction(self, about: int) -> Array:
        """The way that the output neurons' sums would move, for more of that answer."""
        count = self._sums.size
        if count > 1:
            return np.asarray((np.arange(count) == about) - 1 / count)
        is_against = about < self._says - 1  # one neuron for two classes speaks for the second
        return np.array([-1 if is_against else 1])


def steepness(predictor: PreparedPredictor, target: Target, x: Array, places: Array) -> Array:
    """For each input, the size of the answer's slope, summed over some encoded examples.

    Only a single network has slopes to give. For any other predictor, every input counts the same.
    """
    if not isinstance(predictor, Model):
        return np.ones(x[0].size)
    lowered, answer = watched(predictor, target)
    slopes = Slopes(predictor, answer, lowered.examples, x[0])
    slopes.take_weights()
    sizes = [np.abs(slopes(one, place)[1].ravel()) for one, place in zip(x, places, strict=True)]
    return np.asarray(np.sum(sizes, axis=0))
