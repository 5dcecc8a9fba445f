"""IDX, the format that MNIST is published in."""

import gzip
import io
import math
import struct

import numpy as np

from neurowire.arrays import Array

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def read_idx(content: bytes, most_bytes: int) -> Array:
    """Raises ValueError, or gzip's own errors, for anything that is not a whole IDX file."""
    stream = gzip.GzipFile(fileobj=io.BytesIO(content)) if content.startswith(b"\x1f\x8b") else io.BytesIO(content)
    try:
        zero, kind, axes = struct.unpack(">HBB", stream.read(4))
        dtype = np.dtype(_TYPES[kind + zero * 256])
        shape = struct.unpack(f">{axes}I", stream.read(4 * axes))
    except (KeyError, struct.error):
        raise ValueError("it is not an .npz, .npy or IDX file") from None
    size = math.prod(shape) * dtype.itemsize
    if size > most_bytes:
        raise MemoryError
    if len(numbers := stream.read(size + 1)) != size:
        raise ValueError("its length is not what its header says")
    return np.frombuffer(numbers, dtype).reshape(shape)
