"""The weights as they were at moments during training, for rewinding."""

import math
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array

MOST_FRAMES = 60
MOST_BYTES = 16 * 2**20


@dataclass(frozen=True, eq=False)
class Frame:
    steps: int
    examples: int
    weights: Array  # the part that training changes


Frames = tuple[Frame, ...]


def room_for(size: int) -> int:
    """How many frames of so many weights are kept."""
    return int(np.clip(MOST_BYTES // (4 * max(1, size)), 2, MOST_FRAMES))


def next_mark(done: int, whole: int, size: int) -> int:
    """After `done` of a run's examples, when the next frame is due. They come thickest early, where most happens."""
    count = room_for(size) - 1
    return min(
        whole, max(done + 1, math.ceil(whole * ((math.floor(count * math.sqrt(done / whole) + 1e-9) + 1) / count) ** 2))
    )


def with_frame(frames: Frames, frame: Frame) -> Frames:
    """Past the limit, the one that is nearest to its neighbours gives way."""
    kept = [*(one for one in frames if one.steps < frame.steps), frame]
    while len(kept) > max(2, room_for(frame.weights.size)):
        del kept[
            1
            + int(
                np.argmin([math.sqrt(c.examples) - math.sqrt(a.examples) for a, c in zip(kept, kept[2:], strict=False)])
            )
        ]
    return tuple(kept)
