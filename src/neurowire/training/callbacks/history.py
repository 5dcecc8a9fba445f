"""Keeping frames of the weights during training, so that it can be rewound."""

import math

import numpy as np

from neurowire.arrays import Array
from neurowire.training.callbacks.callback import Callback
from neurowire.training.frames import Frame, Frames
from neurowire.training.state import TrainingState

MOST_FRAMES = 60
MOST_BYTES = 16 * 2**20


class History(Callback):
    def __init__(self, rows: int) -> None:
        self._rows = rows  # in an epoch
        self._due = 0  # the count of examples, in all runs, at which to take the next frame

    def on_slice_begin(self, state: TrainingState) -> int:
        progress = state.progress
        model = state.model
        done = progress.epoch * self._rows + progress.row
        if not (done and state.frames):
            _take_a_frame(state)
        whole = max(done + 1, model.settings.epochs * self._rows)
        wait = _next_mark(done, whole, model.vectors[:, model.moving].size) - done
        self._due = progress.examples + wait
        return wait

    def on_slice_end(self, state: TrainingState, losses: Array) -> None:
        if state.progress.examples >= self._due:
            _take_a_frame(state)


def _take_a_frame(state: TrainingState) -> None:
    weights = state.model.moving_weights()
    if np.isfinite(weights).all():
        state.frames = _with_frame(state.frames, Frame(state.progress.steps, state.progress.examples, weights))


def _room_for(size: int) -> int:
    """How many frames of so many weights are kept."""
    affordable = MOST_BYTES // (4 * max(1, size))
    return max(2, min(affordable, MOST_FRAMES))


def _next_mark(done: int, whole: int, size: int) -> int:
    """After `done` of a run's examples, when the next frame is due. They come thickest early, where most happens."""
    count = _room_for(size) - 1
    passed = math.floor(count * math.sqrt(done / whole) + 1e-9)
    mark = math.ceil(whole * ((passed + 1) / count) ** 2)
    return min(whole, max(done + 1, mark))


def _with_frame(frames: Frames, frame: Frame) -> Frames:
    """Past the limit, the one that is nearest to its neighbours gives way."""
    kept = [one for one in frames if one.steps < frame.steps]
    kept.append(frame)
    while len(kept) > _room_for(frame.weights.size):
        places = np.sqrt([one.examples for one in kept])
        gaps = places[2:] - places[:-2]  # between the two neighbours of each frame but the first and the last
        del kept[1 + int(gaps.argmin())]
    return tuple(kept)
