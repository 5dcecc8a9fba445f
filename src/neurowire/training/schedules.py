"""How the learning rate and the input penalty change over a run."""

import numpy as np

from neurowire.arrays import Array
from neurowire.model.settings import Settings

WARM_UP, COLD = 0.3, 1 / 25  # of one cycle: the share of the run that it rises for, and where it starts
FADES_TO = 1 / 500  # of the input penalty, by the end of a run


def rates(settings: Settings, done: Array) -> Array:
    """At each share of the run that is `done`."""
    if settings.schedule == "constant":
        return np.full(len(done), settings.learning_rate)
    if settings.schedule == "cosine":
        return settings.learning_rate * _falling(done)
    rising = 1 - (1 - COLD) * _falling(done / WARM_UP)
    return settings.learning_rate * np.where(done < WARM_UP, rising, _falling((done - WARM_UP) / (1 - WARM_UP)))


def fading(done: Array) -> Array:
    """The share of the input penalty that is left, at each share of the run that is `done`."""
    return np.asarray(FADES_TO**done)


def _falling(share: Array) -> Array:
    return np.asarray((1 + np.cos(np.pi * np.minimum(share, 1))) / 2)
