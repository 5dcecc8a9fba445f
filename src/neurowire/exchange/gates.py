"""The order of a recurrent layer's gates in other libraries: for each of their places, ours."""

from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array

IN_ONNX = {"LSTM": (0, 3, 1, 2), "GRU": (0, 1, 2), "RNN": (0,)}
IN_PYTORCH = {"LSTM": (0, 1, 2, 3), "GRU": (1, 0, 2), "RNN": (0,)}


def reordered(array: Array, order: Sequence[int]) -> Array:
    gates = np.split(array, len(order), axis=-1)
    return np.concatenate([gates[place] for place in order], axis=-1)
