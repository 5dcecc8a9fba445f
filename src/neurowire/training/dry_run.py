"""One step of plain gradient descent on a copy of the weights, with every number left in place to be read.

It runs the network as prediction does, with no dropout, so that its numbers are the ones on the canvas.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.optimizers import Optimizer, Restraints
from neurowire.engine.recording import Recording
from neurowire.engine.weights import FlatWeights
from neurowire.errors import SettingError
from neurowire.model.model import Model
from neurowire.model.settings import USUAL_RATES, Settings
from neurowire.network.parameters import Parameter
from neurowire.training.pipeline import prepared


def one_case_rate(settings: Settings) -> float:
    """Adam's rates are far smaller than plain descent needs, and its memory would blur what one case teaches."""
    return settings.learning_rate if settings.optimizer == "sgd" else USUAL_RATES["sgd"]


def learn_one_case(model: Model, example: Array, answers: Mapping[str, Any]) -> None:
    """Move the model's weights by one step of plain gradient descent."""
    arrays = prepared(example[None], {name: np.array([answer]) for name, answer in answers.items()}, model)
    dry_run = DryRun(model, arrays)
    stepped = np.empty_like(model.vectors)
    for member in model.members:
        dry_run.run(arrays, one_case_rate(model.settings), member.weights.vector)
        stepped[member.number] = dry_run.weights.vector
    if not np.isfinite(stepped).all():
        raise SettingError("That step would blow the weights up. Lower the learning rate.")
    model.vectors[...] = stepped


class DryRun:
    """`arrays` is a batch as the engine reads it. Later batches must be as large."""

    def __init__(self, model: Model, arrays: Mapping[str, Array]) -> None:
        model.lowered.require_ready()
        self.model = model
        self.weights = FlatWeights(model.weights.starts)
        self._optimizer = Optimizer("sgd", self.weights, 0, Restraints(model.optimizer.restraints.free))
        self._buffers = {name: array.copy() for name, array in arrays.items()}
        self._rows = np.arange(len(next(iter(arrays.values()))))
        losses = [answer.loss for answer in model.lowered.answers]
        neurons = dict.fromkeys(neurons.values for neurons in model.lowered.neurons.values())
        self.tape = Recording(
            losses, self.weights, self._buffers, len(self._rows), 1, self._optimizer, readable=neurons
        )

    def run(self, arrays: Mapping[str, Array], rate: float, weights: Array | None = None) -> list[float]:
        """From the model's weights, or from these. Gives each Output's loss before the step."""
        for name, buffer in self._buffers.items():
            buffer[...] = arrays[name]
        self.weights.vector[...] = self.model.weights.vector if weights is None else weights
        self._optimizer.state[1] = 0
        return [float(losses.mean()) for losses in self.tape.run(self._rows, np.array([rate]))]

    def gradient(self, parameter: Parameter) -> Array:
        """0 where it is locked. With no momentum, the optimiser's memory is just the last gradient."""
        return parameter.within(self.weights, self._optimizer.state[1])
