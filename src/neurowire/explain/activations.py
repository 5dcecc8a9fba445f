"""An activation's curve and slope, from the engine's own kernels."""

import functools

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.activation import GELUS, LEAK, Activate, Activation

REACH = 4  # curves are drawn for sums within ± this


def value_and_slope(activation: Activation, sums: Array) -> tuple[Array, Array]:
    """For softmax, of one neuron against another whose sum is 0, which is a sigmoid."""
    x = np.array(sums, float)
    y = np.array(sums, float)
    slope = np.ones(len(sums))
    if activation == "log_softmax":
        return -np.logaddexp(0, -x), 1 - value_and_slope("sigmoid", x)[0]
    if activation != "linear":
        function, gradient = Activate.KERNELS["sigmoid" if activation == "softmax" else activation]
        constants = [LEAK] if activation == "leaky_relu" else []
        function(y, x, *constants).interpret(0)
        gradient(slope, np.ones(len(x)), x if activation in GELUS else y, *constants).interpret(0)
    return y, slope


@functools.cache
def curve(activation: Activation) -> tuple[Array, Array, Array]:
    """Sums, values and slopes. There is a point just either side of 0, so that a jump there is upright."""
    sums = np.sort(np.concatenate([np.linspace(-REACH, REACH, 48), [-1e-6, 1e-6]]))
    return sums, *value_and_slope(activation, sums)
