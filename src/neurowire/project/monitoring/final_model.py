"""Training a tested design once more, on all of the rows."""

from dataclasses import replace

import numpy as np

from neurowire import waiting
from neurowire.data.dataset import Dataset
from neurowire.data.splits import Split
from neurowire.model.model import Model
from neurowire.project.defaults import series
from neurowire.training.loop import Trainer
from neurowire.training.progress import Progress


def epochs_done(model: Model, progress: Progress) -> int:
    """In all of its runs."""
    return max(1, round(progress.examples / model.preparation.rows))


def trained_on_every_row(tested: Model, progress: Progress, data: Dataset) -> Model:
    """From the same start, with the same preparation and settings.

    An ensemble's members still stop early, since each is validated on a fold that the others learn from. Anything
    else has no rows left to stop by, so it trains for as long as the tested model did.
    """
    split = data.split
    settings = tested.settings
    has_folds = tested.is_an_ensemble and data.fold_places is not None
    is_the_first_run = not progress.began
    if settings.patience and has_folds and is_the_first_run:
        last_epoch = settings.epochs
    elif settings.patience and progress.best_epoch and is_the_first_run:
        last_epoch = progress.best_epoch  # of a run that is planned as long, so that its rate falls as it did
        settings = settings.changed(patience=0)
    else:
        last_epoch = epochs_done(tested, progress)
        settings = settings.changed(epochs=last_epoch, patience=settings.patience if has_folds else 0)
    rows = np.union1d(split.seen, split.test)
    if data.unusual is not None:
        rows = rows[~data.unusual[rows]]
    every = replace(data, split=Split.training_only(rows))
    model = series.for_a_fold(tested, every, tested.preparation)
    model = model.changed(model.network, settings)
    trainer = Trainer.afresh(model, every)
    trainer.begin(anew=True)
    while trainer.has_work:
        share = trainer.state.progress.share_done(len(rows), last_epoch)
        with waiting.stage(share, share):
            epoch = trainer.advance()
        if epoch and last_epoch <= epoch.number < settings.epochs:
            trainer.end_run()
    return model
