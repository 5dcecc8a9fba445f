"""The order of a recurrent layer's gates in other libraries: for each of their places, ours."""

from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array

IN_ONNX = {"LSTM": (0, 3, 1, 2), "GRU": (0, 1, 2), "RNN": (0,)}
IN_PYTORCH = {"LSTM": (0, 1, 2, 3), "GRU": (1, 0, 2), "RNN": (0,)}


def reordered(array: Array, order: Sequence[int]) -> Array:
    gates = np.split(array, len(order), axis=-1)
    return np.concatenate([gates[place] for place in order], axis=-1)


def arrays_of(weights: Sequence[Array], order: Sequence[int]) -> tuple[Array, Array, Array, Array]:
    """A recurrent layer's kernel, recurrent kernel and two biases, reordered. Only a GRU has the second bias."""
    kernel, recurrent_kernel, *biases = [reordered(array, order) for array in weights]
    recurrent_bias = biases[1] if len(biases) > 1 else np.zeros_like(biases[0])
    return kernel, recurrent_kernel, biases[0], recurrent_bias
