"""How softmax turns sums into shares."""

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.activation import Activation

LARGEST_POWER = 13  # e to more than this is too long a number to read


def is_a_softmax(activation: Activation) -> bool:
    return activation in ("softmax", "log_softmax")


class SoftmaxSteps:
    def __init__(self, sums: Array, results: Array, activation: Activation) -> None:
        """`results` are the engine's."""
        self.sums = sums
        self.results = results
        self.is_logarithm = activation == "log_softmax"
        largest = float(sums.max())
        self.taken_off = largest if abs(largest) > LARGEST_POWER else 0.0  # from every sum, which changes no share
        self.powers = np.exp(sums.astype(float) - self.taken_off)
        self.total = float(self.powers.sum())
        self.shares = np.exp(results) if self.is_logarithm else results

    def listed(self, most: int, chosen: int) -> list[int]:
        """The largest few, and the chosen one, in their own order."""
        largest = np.argsort(-self.sums, kind="stable")[:most].tolist()
        return sorted(largest if chosen in largest else [*largest[:-1], chosen])
