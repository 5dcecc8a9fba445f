"""What a network must beat: always giving the same answer, and a linear or logistic model of the same inputs."""

import math
from dataclasses import dataclass, replace

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import EXAMPLES, Preparation, Target
from neurowire.data.splits import Split
from neurowire.model.model import Model
from neurowire.model.named_weights import set_weights
from neurowire.model.settings import Settings
from neurowire.network import edits
from neurowire.network.builder import answers_of
from neurowire.network.layers import Flatten, Input, Output
from neurowire.training.loop import Trainer

PENALTIES = 1.0, 0.1, 10.0  # on the squared weights, for the summed loss: scikit-learn's 1 / C
TUNED_FROM = 40  # validation rows, below which the first penalty is kept
_STEPS = 1200  # for each fit: steps
_WORK = 4e9  # and multiplications forward, if those would be more


@dataclass(frozen=True, eq=False)
class Baselines:
    constants: dict[str, list[Array]]  # for each target: class shares; or the mean and then the median
    linear: Model | None = None

    @classmethod
    def of_answers(cls, preparation: Preparation, answers: dict[str, Array]) -> "Baselines":
        return cls({t.name: _constants(t, answers[t.name]) for t in preparation.targets if t.name in answers})

    @classmethod
    def fit(cls, model: Model, data: Dataset, arrays: dict[str, Array]) -> "Baselines":
        """The linear model is a network with no hidden layer, with the same losses, trained by the same engine."""
        rows = data.split.training
        preparation = model.preparation
        constants = cls.of_answers(preparation, {name: values[rows] for name, values in data.targets.items()})
        if preparation.role == "input":  # a linear model would simply copy it
            return constants
        network = edits.chain([Input(), *([Flatten()] if len(preparation.shape) > 1 else [])])
        last = network.nodes[-1].id
        for answer in model.lowered.answers:
            loss = answer.loss.name if answer.target.scaling else "auto"
            network = edits.add(network, Output(target=answer.target.name, loss=loss, kernel_initializer="zeros"))
            network = edits.connect(network, last, network.nodes[-1].id)
        if preparation.forecasts and math.prod(preparation.shape) <= 2000:
            return replace(
                constants, linear=_least_squares(Model(network, preparation, Settings()), arrays, rows[-50_000:])
            )
        inputs = math.prod(preparation.shape)
        batch = min(len(rows), 128 if len(rows) > 600 else 600)
        work = len(rows) * inputs * max(4, sum(answer.value.size for answer in model.lowered.answers))
        epochs = max(3, min(max(10, _STEPS * batch // len(rows)), int(_WORK // work), 600))
        settings = Settings(epochs=epochs, batch_size=batch, learning_rate=min(0.1, 0.5 / inputs**0.6))
        is_tuned = len(data.split.validation) >= TUNED_FROM and not data.whole and 3 * work * epochs < _WORK
        unwatched = replace(data, split=Split(rows, rows[:0], rows[:0]))
        best = None
        lowest = math.inf
        for count, penalty in enumerate(penalties := PENALTIES[: 3 if is_tuned else 1]):
            linear = Model(network, preparation, settings.changed(weight_decay=penalty / len(rows)))
            if linear.lowered.blocker:
                break
            trainer = Trainer.afresh(linear, unwatched, arrays)
            with waiting.stage(count / len(penalties), (count + 1) / len(penalties)):
                trainer.train_through()
                error = float(trainer.validator.losses_at(data.split.validation).mean()) if is_tuned else 0
            best, lowest = (linear, error) if error < lowest else (best, lowest)
        return replace(constants, linear=best)


def _least_squares(linear: Model, arrays: dict[str, Array], rows: Array) -> Model:
    """A series' steps are so alike that gradient descent would stop far short of the best fit."""
    x = np.column_stack([arrays[EXAMPLES][rows].reshape(len(rows), -1), np.ones(len(rows))])
    for answer in linear.lowered.answers:
        fit = np.linalg.solve(x.T @ x + 1e-3 * np.eye(x.shape[1]), x.T @ arrays[answers_of(answer.target)][rows])
        name = linear.network[answer.node].name
        set_weights(linear, {f"{name}.kernel": fit[:-1], f"{name}.bias": fit[-1]})
    return linear


def _constants(target: Target, truth: Array) -> list[Array]:
    if target.classes:
        codes = target.encode(truth)
        return [np.bincount(codes[codes >= 0], minlength=len(target.classes)) / len(codes)]
    numbers = truth.reshape(len(truth), -1)
    return [numbers.mean(axis=0), np.median(numbers, axis=0)]
