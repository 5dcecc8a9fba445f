"""Making predicted numbers add up to the real total."""

import numpy as np

from neurowire.arrays import Array
from neurowire.data.splits import Split
from neurowire.engine.ops.activation import Activate
from neurowire.model.model import Model
from neurowire.network.builder import Answer
from neurowire.network.layers import Add, Output, Words
from neurowire.network.parameters import Parameter
from neurowire.training.callbacks.callback import Callback
from neurowire.training.pipeline import Pipeline
from neurowire.training.state import TrainingState
from neurowire.training.validation import Validator

_HALVINGS = 20


class MatchTotals(Callback):
    """Adam damps the rare, huge errors of a skewed amount, and a floor at 0 adds a little. Both leave the total off.

    So when a run ends, this shifts the bias of each Output that is trained on squared error.
    """

    def __init__(self, pipeline: Pipeline, validator: Validator, split: Split) -> None:
        self._pipeline = pipeline
        self._validator = validator
        self._split = split

    def on_run_end(self, state: TrainingState) -> None:
        model = state.model
        if not model.settings.match_totals:
            return
        rows = self._split.training
        if self._validator.has_folds:  # it has learned from the validation rows too, so both totals should be near
            rows = np.concatenate([rows, self._split.seen])
        said = None
        for place, answer in enumerate(model.lowered.answers):
            bias = _last_bias(model, answer.node)
            is_a_mean = answer.loss.name == "mean_squared_error" and not answer.target.encodes_as_labels
            if not (is_a_mean and bias and bias.weight.learns and not bias.locked and bias.size == 1):
                continue
            if isinstance(answer.value, Activate):
                continue
            said = said or model.answers(self._pipeline.arrays)
            shift = _shift(answer, said[place][rows], self._pipeline.truth(answer.target)[rows])
            bias.within(model.weights, model.vectors)[...] += shift
            self._validator.check = None


def _last_bias(model: Model, node: int) -> Parameter | None:
    """An Output's own or, if it only passes on a sum, that of a Words block in the sum."""
    layer = model.network[node].layer
    if isinstance(layer, Words):
        return model.lowered.owned.get((node, "bias"))
    if isinstance(layer, Output) and not layer.pass_through:
        return model.lowered.owned.get((node, None))
    sources = [wire.source for wire in model.network.wires_into(node)] if isinstance(layer, Output | Add) else []
    only_for_it = (source for source in sources if len(model.network.wires_out_of(source)) == 1)
    return next(filter(None, (_last_bias(model, source) for source in only_for_it)), None)


def _shift(answer: Answer, neurons: Array, truth: Array) -> float:
    """By bisection, since decoding need not be a straight line."""
    wanted = answer.decode(truth).sum(dtype=float)
    high = 2 * float(np.abs(truth - neurons).mean())
    low = -high
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if answer.decode(neurons + middle).sum(dtype=float) < wanted:
            low = middle
        else:
            high = middle
    return (low + high) / 2
