"""Training several models at the same time, such as the folds of a cross-validation."""

import contextvars
import functools
import time
from collections.abc import Sequence

from neurowire import waiting
from neurowire.data.dataset import Dataset
from neurowire.engine import tape
from neurowire.engine.values import in_order
from neurowire.model.model import Model
from neurowire.network import memory
from neurowire.training.loop import Trainer

_TURN = 0.1  # seconds between two reports of progress
_COPIES_OF_ROWS = 4  # a fold prepares the rows for itself, and they take more room once they are encoded


def room_for(model: Model, data: Dataset) -> int:
    """How many such models to train at a time: one for each core, as far as half of the memory allows."""
    values = in_order([answer.loss for answer in model.lowered.answers])
    each = len(model.members) * memory.bytes_to_train(values, model.settings.batch_size)
    each += _COPIES_OF_ROWS * data.x.nbytes
    return max(1, min(tape.THREADS, memory.BUDGET // 2 // each))


def train_through(trainers: Sequence[Trainer]) -> None:
    """A whole new run of each. They end with the weights that they would have had alone."""
    for trainer in trainers:
        trainer.begin(anew=True)
        with waiting.stage(0, 0):
            while not trainer.compute_frozen_layers():  # in turn, so that each can use the results of the first
                waiting.report(0)
    while busy := [trainer for trainer in trainers if trainer.has_work]:
        waiting.report(sum(one.share_done if one in busy else 1 for one in trainers) / len(trainers))
        tape.at_once([functools.partial(contextvars.copy_context().run, _take_a_turn, one) for one in busy])


def _take_a_turn(trainer: Trainer) -> None:
    deadline = time.perf_counter() + _TURN
    with waiting.listening(lambda share: None):  # the real listener belongs to one thread
        while trainer.has_work and time.perf_counter() < deadline:
            trainer.advance()
