"""Reading a .safetensors file, whose arrays are named and laid out as in PyTorch."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors

from neurowire import waiting
from neurowire.arrays import Array

Arrays = Iterator[tuple[str, Array]]  # each is named "the block/the array"
UNREADABLE = OSError, KeyError, ValueError, TypeError, safetensors.SafetensorError
_WRAPPERS = "transformer.", "dinov2.", "bert."  # a model that is saved with a head has its names under one of these
_CHUNK = 2**20  # numbers that are read at a time, since the library holds the GIL while it reads


class Tensors:
    def __init__(self, file: Any, size: int) -> None:
        self._file = file
        self._size = size  # bytes
        self._read = 0
        self._keys = {key.partition(".")[2] if key.startswith(_WRAPPERS) else key: key for key in file.offset_keys()}

    def __contains__(self, name: str) -> bool:
        return name in self._keys

    def take(self, name: str, *shape: int) -> Array:
        """Raises one of UNREADABLE, unless it is there, is finite and has this shape."""
        saved = self._file.get_slice(self._keys[name])
        if tuple(saved.get_shape()) != shape:
            raise ValueError
        array = np.empty(shape, np.float32)
        rows = max(1, _CHUNK // math.prod(shape[1:]))
        for start in range(0, len(array), rows):
            waiting.report(min(1, self._read / self._size))
            chunk = array[start : start + rows]
            chunk[...] = saved[start : start + len(chunk)]
            if not np.isfinite(chunk).all():
                raise ValueError
            self._read += chunk.nbytes
        return array

    def layer_norm(self, name: str, block: str, channels: int) -> Arrays:
        yield f"{block}/gamma", self.take(f"{name}.weight", channels)
        yield f"{block}/beta", self.take(f"{name}.bias", channels)

    def linear(self, name: str, ours: str, inputs: int, outputs: int, scale: Array | float = 1) -> Arrays:
        """`ours` is what comes before "kernel" and "bias". Each output is multiplied by its `scale`."""
        yield f"{ours}kernel", self.take(f"{name}.weight", outputs, inputs).T * scale
        yield f"{ours}bias", self.take(f"{name}.bias", outputs) * scale


@contextlib.contextmanager
def opened(path: Path) -> Iterator[Tensors]:
    if not path.is_file():
        raise ValueError
    with safetensors.safe_open(path, "numpy") as file:
        yield Tensors(file, path.stat().st_size)
