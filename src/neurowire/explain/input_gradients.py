"""The gradient of an answer with respect to a network's inputs, or to a value inside it."""

from collections.abc import Iterable, Mapping

import numpy as np

from neurowire.arrays import Array
from neurowire.data.preparation import EXAMPLES
from neurowire.data.targets import Target
from neurowire.engine.ops.arranging import Reshaped
from neurowire.engine.ops.elementwise import ChannelMask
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


def watching_inputs(model: Model) -> Lowered:
    """The network, built so that blame goes all the way back to its inputs."""
    return Lowered(model.network, model.preparation, 1, Watched(EXAMPLES, model.preparation.shape))


def watched(model: Model, target: Target) -> tuple[Lowered, Answer]:
    lowered = watching_inputs(model)
    return lowered, next(answer for answer in lowered.answers if answer.target == target)


class GradientTape:
    """Sends blame back from any value, for one example at a time, on a copy of a model's weights."""

    def __init__(self, model: Model, start: Value, arrays: Mapping[str, Array], readable: Iterable[Value]) -> None:
        """`arrays` is any one example that is encoded as the later ones will be."""
        self._model = model
        # The perceptron rule passes "answer less target" straight back. The answer is 0, so the target steers it.
        silenced = ChannelMask(Reshaped(start, (start.size,)), [False] * start.size)
        loss = Loss("perceptron", silenced, Source("aim", (start.size,)))
        self._aim = np.zeros((1, start.size), np.float32)
        self._buffers = {name: array.copy() for name, array in arrays.items()} | {"aim": self._aim}
        self.weights = FlatWeights(model.weights.starts)
        optimizer = Optimizer("sgd", self.weights, 0, Restraints())
        self.recording = Recording([loss], self.weights, self._buffers, 1, 1, optimizer, readable=readable)

    def take_weights(self) -> None:
        """Call this first, and again after the model's have changed."""
        self.weights.vector[...] = self._model.weights.vector

    def send_back(self, arrays: Mapping[str, Array], direction: Array) -> None:
        """Afterwards each gradient is that of the starting value along this direction."""
        for name, array in arrays.items():
            self._buffers[name][...] = array
        self._aim[0] = -direction.ravel()
        self.recording.run(np.zeros(1, int), np.zeros(1))

    def value(self, value: Value) -> Array:
        """With its channels last."""
        return np.moveaxis(self.recording.read(value)[..., 0], 0, -1)

    def gradient(self, value: Value) -> Array:
        gradient = self.recording.read_gradient(value)
        return np.zeros(value.shape) if gradient is None else np.moveaxis(gradient[..., 0], 0, -1)


def sums_of(answer: Answer) -> Value:
    return answer.loss.sums or answer.value


def towards(answer: Answer, about: int) -> Array:
    """The way that the output neurons' sums would move, for more of the answer in that place."""
    count = sums_of(answer).size
    if count > 1:
        return np.asarray((np.arange(count) == about) - 1 / count)
    is_against = about < answer.target.count - 1  # one neuron for two classes speaks for the second
    return np.array([-1 if is_against else 1])


class Slopes:
    """Of a `watched` network's answer, at one of its values."""

    def __init__(self, model: Model, answer: Answer, value: Value, example: Array) -> None:
        """`example` is any that is encoded as the later ones will be."""
        self._answer = answer
        self._value = value
        self._tape = GradientTape(model, sums_of(answer), {EXAMPLES: example[None]}, [value])
        self.take_weights = self._tape.take_weights

    def __call__(self, x: Array, about: int) -> tuple[Array, Array]:
        """For an encoded example and a class's place: the value and its gradient, laid out as in the engine."""
        self._tape.send_back({EXAMPLES: x[None]}, towards(self._answer, about))
        gradient = self._tape.recording.read_gradient(self._value)
        assert gradient is not None
        return self._tape.recording.read(self._value), gradient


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
