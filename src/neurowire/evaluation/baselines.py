"""What a network must beat: always giving the same answer, a rule of thumb, and a linear or logistic model."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import RunningText, TextRows
from neurowire.data.preparation import EXAMPLES, Preparation
from neurowire.data.splits import Split
from neurowire.evaluation import text
from neurowire.evaluation.kinds import evaluation_of, linear_fit_of
from neurowire.model.model import Model
from neurowire.model.named_weights import set_weights
from neurowire.model.predictor import Predictor
from neurowire.model.settings import Settings
from neurowire.network import edits
from neurowire.network.builder import answers_of
from neurowire.network.graph import Network
from neurowire.network.layers import Flatten, Input, Output
from neurowire.training import word_models
from neurowire.training.loop import Trainer

PENALTIES = 1.0, 0.1, 10.0  # on the squared weights, for the summed loss: scikit-learn's 1 / C
TUNED_FROM = 40  # validation rows, below which the first penalty is kept
_CLEAR = 2  # standard errors
_STEPS = 1200  # for each fit
_WORK = 4e9  # multiplications forward for each fit, if the steps would be more
_MOST_EXACT_INPUTS = 2000
_MOST_EXACT_ROWS = 50_000
_ROWS_FOR_A_WEIGHT = 4

Baselines = Mapping[str, Predictor]  # by name: "constant", "linear" and any others


@dataclass(frozen=True, eq=False)
class Constant:
    """It says the same of every example."""

    answers: dict[str, Array]  # by target

    def predict(self, x: Array) -> dict[str, Array]:
        return {name: np.broadcast_to(answer, (len(x), len(answer))) for name, answer in self.answers.items()}


@dataclass(frozen=True, eq=False)
class RuleOfThumb:
    rule: Callable[[Array], dict[str, Array]]

    def predict(self, x: Array) -> dict[str, Array]:
        return self.rule(x)


@dataclass(frozen=True, eq=False)
class Linear:
    model: Model

    def predict(self, x: Array) -> dict[str, Array]:
        """It has nothing to say of sequences of other lengths, since it has a weight for each step."""
        preparation = self.model.preparation
        return self.model.predict(x) if preparation.stretched(x) is preparation else {}


def unlearned(preparation: Preparation, answers: Mapping[str, Array]) -> dict[str, Predictor]:
    """The baselines that need only some right answers."""
    constants: dict[str, Constant] = {}
    for target in (target for target in preparation.targets if target.name in answers):
        for name, answer in target.constant_answers(answers[target.name]).items():
            constants.setdefault(name, Constant({})).answers[target.name] = answer
    rules = {name: RuleOfThumb(rule) for name, rule in preparation.rules_of_thumb().items()}
    return {**constants, **rules}


def fit(model: Model, data: Dataset, arrays: dict[str, Array]) -> Baselines:
    """The linear model is a network with no hidden layer, with the same losses, trained by the same engine."""
    rows = data.split.training
    preparation = model.preparation
    if isinstance(preparation, RunningText):
        return text.baselines(preparation, data)
    baselines = unlearned(preparation, {name: values[rows] for name, values in data.targets.items()})
    if not preparation.has_answers:  # a linear model would simply copy its input
        return baselines
    network = _without_hidden_layers(model)
    linear: Model | None
    if isinstance(preparation, TextRows):
        outputs = {target.name: Output() for target in preparation.targets} | _outputs(model)
        linear = word_models.fit_linear(preparation, data, arrays, outputs)
    elif linear_fit_of(preparation) == "exact" and math.prod(preparation.shape) <= _MOST_EXACT_INPUTS:
        linear = _least_squares(Model(network, preparation, Settings()), arrays, rows[-_MOST_EXACT_ROWS:])
    else:
        linear = _by_gradient_descent(network, model, data, arrays)
    return {**baselines, "linear": Linear(linear)} if linear else baselines


def _outputs(model: Model) -> dict[str, Output]:
    """For the linear model, by target."""
    outputs = {}
    for answer in model.lowered.answers:
        loss = answer.loss.name if evaluation_of(answer.target).shares_its_loss else "auto"
        outputs[answer.target.name] = Output(target=answer.target.name, loss=loss, kernel_initializer="zeros")
    return outputs


def _without_hidden_layers(model: Model) -> Network:
    is_flat = model.preparation.axes == ("inputs",)
    network = edits.chain([Input()] if is_flat else [Input(), Flatten()])
    last = network.nodes[-1].id
    for output in _outputs(model).values():
        network = edits.add(network, output)
        network = edits.connect(network, last, network.nodes[-1].id)
    return network


def _by_gradient_descent(network: Network, model: Model, data: Dataset, arrays: dict[str, Array]) -> Model | None:
    """With the usual penalty, unless the validation rows clearly prefer another. Users read these weights."""
    rows = data.split.training
    inputs = math.prod(model.preparation.shape)
    batch = min(len(rows), 128 if len(rows) > 600 else 600)
    work = len(rows) * inputs * max(4, sum(answer.value.size for answer in model.lowered.answers))
    epochs = max(3, min(max(10, _STEPS * batch // len(rows)), int(_WORK // work), 600))
    rate = privacy.rounded(min(0.1, 0.5 / inputs**0.6))
    settings = Settings(epochs=epochs, batch_size=batch, learning_rate=rate)
    is_tuned = len(data.split.validation) >= TUNED_FROM and not data.whole and 3 * work * epochs < _WORK
    penalties = PENALTIES if is_tuned else PENALTIES[:1]
    best = None
    lowest = np.zeros(0)  # its loss on each validation row
    for count, penalty in enumerate(penalties):
        linear = Model(network, model.preparation, settings.changed(weight_decay=penalty / len(rows)))
        if linear.lowered.blocker:
            break
        with waiting.stage(count / len(penalties), (count + 1) / len(penalties)):
            trainer = _train_unwatched(linear, data, arrays)
            losses = trainer.validator.losses_at(data.split.validation) if is_tuned else lowest
        if not best or _is_a_clear_gain(lowest - losses):
            best = linear
            lowest = losses
    return best


def _train_unwatched(linear: Model, data: Dataset, arrays: dict[str, Array]) -> Trainer:
    """Where each step takes every row, the steps go as one long epoch, since ending an epoch outlasts such a step."""
    rows = data.split.training
    settings = linear.settings
    if settings.batch_size == len(rows):
        rows = np.tile(rows, settings.epochs)
        linear.settings = settings.changed(epochs=1, shuffle=False)
    trainer = Trainer.afresh(linear, replace(data, split=Split.training_only(rows)), arrays)
    trainer.train_through()
    linear.settings = settings  # which a user may adopt
    return trainer


def _is_a_clear_gain(gains: Array) -> bool:
    return bool(gains.mean() > _CLEAR * gains.std() / math.sqrt(len(gains)))


def _least_squares(linear: Model, arrays: dict[str, Array], rows: Array) -> Model:
    """Of a sequence's latest steps. With more than its rows can bear, it would be too easy to beat."""
    steps, channels = linear.preparation.shape
    used = min(steps, max(1, len(rows) // _ROWS_FOR_A_WEIGHT // channels))
    x = np.column_stack([arrays[EXAMPLES][rows, -used:].reshape(len(rows), -1), np.ones(len(rows))])
    for answer in linear.lowered.answers:
        fit = np.linalg.solve(x.T @ x + 1e-3 * np.eye(x.shape[1]), x.T @ arrays[answers_of(answer.target)][rows])
        fit = np.pad(fit, [((steps - used) * channels, 0), (0, 0)])
        name = linear.network[answer.node].name
        set_weights(linear, {f"{name}.kernel": fit[:-1], f"{name}.bias": fit[-1]})
    return linear
