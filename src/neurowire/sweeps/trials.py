"""One trial of a sweep, wherever it runs."""

from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.data.splits import Split, member_splits
from neurowire.errors import DataError
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.model.weight_store import WeightStore
from neurowire.network.graph import Network
from neurowire.sweeps.held import SHARED
from neurowire.training.checkpoints import Checkpoint
from neurowire.training.loop import Trainer
from neurowire.training.pipeline import prepared_rows
from neurowire.training.state import TrainingState


@dataclass(frozen=True, eq=False)
class Shared:
    """What every trial needs. It has no test row, and no cell as it was typed."""

    preparation: Preparation
    arrays: dict[str, Array]
    split: Split
    store: WeightStore  # the weights that starting over keeps
    fold_places: Array | None

    @classmethod
    def of(cls, model: Model, data: Dataset) -> "Shared":
        training = data.split.training
        validation = data.split.validation
        if not any(len(own.validation) for own in member_splits(data.split, data.fold_places, len(model.members))):
            raise DataError("Trials are ranked on validation rows, and this project has none.")
        rows = np.concatenate([training, validation])
        arrays = prepared_rows(data, model, rows)
        split = Split(np.arange(len(training)), np.arange(len(training), len(rows)), rows[:0])
        places = None if data.fold_places is None else data.fold_places[rows]
        return cls(model.preparation, arrays, split, model.restarted().keeper.stored(), places)


@dataclass(frozen=True, eq=False)
class Outcome:
    score: float | None
    loss: float | None
    checkpoint: Checkpoint | None  # if it trained to the end


def run(token: str, network: Network, settings: Settings, share: float) -> Outcome | None:
    """From the start, for a share of its training. It gives None if the sweep was called off."""
    shared: Shared = SHARED[token]
    store = WeightStore.of(shared.store, shared.store.has_learned, shared.store.origins)
    state = TrainingState.afresh(Model(network, shared.preparation, settings, store))
    trainer = Trainer(state, shared.arrays, shared.split, fold_places=shared.fold_places)
    steps_an_epoch = -(-trainer.batches.rows // trainer.batches.size)
    last = max(1, round(share * settings.epochs * steps_an_epoch))
    trainer.begin(anew=True)
    while (state.progress.unfinished and state.progress.steps < last) or trainer.validator.is_checking:
        if token not in SHARED:
            return None
        trainer.advance(last - state.progress.steps)
    trainer.check_now()
    score, loss = trainer.validator.result_of_the_run()
    return Outcome(score, loss, Checkpoint.of(state) if share == 1 else None)
