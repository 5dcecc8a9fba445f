"""The weights as they were at moments during training, for rewinding."""

from dataclasses import dataclass

from neurowire.arrays import Array


@dataclass(frozen=True, eq=False)
class Frame:
    steps: int
    examples: int
    weights: Array  # the part that training changes, of each member in turn


Frames = tuple[Frame, ...]


def frames_until(frames: Frames, steps: int) -> Frames:
    return tuple(frame for frame in frames if frame.steps <= steps)
