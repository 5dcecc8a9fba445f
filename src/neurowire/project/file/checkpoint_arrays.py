"""A network's weights, curves and history as arrays in a project's file, and back. Nothing read is trusted."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.training.checkpoints import Checkpoint, SavedState
from neurowire.training.curves import Curves
from neurowire.training.frames import Frame, Frames


def arrays_of(checkpoint: Checkpoint, folder: str) -> dict[str, Array]:
    arrays = {"curves/training": checkpoint.curves.training, "curves/validation": checkpoint.curves.validation}
    arrays |= {f"weights/{key}": entry for key, entry in checkpoint.weights.items()}
    if checkpoint.best is not None:
        arrays["best"] = checkpoint.best
    if frames := checkpoint.frames:
        arrays["history/moments"] = np.array([(frame.steps, frame.examples) for frame in frames], np.int64)
        arrays["history/weights"] = np.array([frame.weights for frame in frames])
    return {folder + name: array for name, array in arrays.items()}


def read(state: SavedState, arrays: Mapping[str, Array], folder: str, targets: int) -> Checkpoint:
    curves = Curves(
        arrays[f"{folder}curves/training"],
        arrays[f"{folder}curves/validation"],
        state.curve_stride,
        state.progress.steps,
    )
    for table in (curves.training, curves.validation):
        require(table.dtype == np.float64 and table.shape[1:] == (1 + 2 * targets,), "curves")
    require(len(curves.training) == -(-curves.steps // curves.stride), "curves")
    frames: Frames = ()
    if (moments := arrays.get(f"{folder}history/moments")) is not None:
        weights = sound(arrays[f"{folder}history/weights"])
        require(moments.dtype == np.int64 and moments.shape == (len(weights), 2) and weights.ndim == 2, "its history")
        require(moments.min() >= 0 and moments[:, 0].max() <= curves.steps, "its history")
        frames = tuple(
            Frame(steps, examples, one) for (steps, examples), one in zip(moments.tolist(), weights, strict=True)
        )
    best = arrays.get(f"{folder}best")
    return Checkpoint(
        state.network,
        state.settings,
        state.progress,
        curves,
        {key: sound(arrays[f"{folder}weights/{key}"]) for key in state.weights},
        state.has_learned,
        state.updates,
        state.layout,
        None if best is None else sound(best[None])[0],
        frames,
        state.ranges,
    )


def sound(entry: Array) -> Array:
    require(entry.dtype == np.float32 and entry.ndim > 1 and entry.size > 0 and np.isfinite(entry).all(), "weights")
    return entry


def require(is_sound: Any, part: str) -> None:
    if not is_sound:
        raise ValueError(f"something is wrong with {part}")
