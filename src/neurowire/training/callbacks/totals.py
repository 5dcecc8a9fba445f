"""Making predicted numbers add up to the real total."""

import numpy as np

from neurowire.arrays import Array
from neurowire.data.splits import Split
from neurowire.network.builder import Answer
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
            bias = model.lowered.owned.get((answer.node, None))
            is_a_mean = answer.loss.name == "mean_squared_error" and not answer.target.encodes_as_labels
            if not (is_a_mean and bias and bias.weight.learns and not bias.locked and bias.size == 1):
                continue
            if model.lowered.neurons[answer.node].activation != "linear":
                continue
            said = said or model.answers(self._pipeline.arrays)
            shift = _shift(answer, said[place][rows], self._pipeline.truth(answer.target)[rows])
            bias.within(model.weights, model.vectors)[...] += shift
            self._validator.check = None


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
