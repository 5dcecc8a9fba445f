"""Optimisers: what is remembered about each weight between steps, and the rule that moves it."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from neurowire.engine.kernels import products, updates
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.values import FlatWeights

OptimizerName = Literal["adam", "sgd"]
MEMORIES: dict[OptimizerName, int] = {"adam": 2, "sgd": 1}  # numbers remembered for each weight


class Optimizer:
    def __init__(self, name: OptimizerName, weights: FlatWeights, momentum: float, free: Floats | None = None) -> None:
        """`free` is 1 for each weight that may move, and 0 for one that is locked or whose wire is absent."""
        self.name, self.weights, self.momentum, self.free = name, weights, momentum, free
        self.state = weights.rows[: 1 + MEMORIES[name]]  # the weights, then each memory
        self.updates = np.zeros(1, np.int64)

    def update(self, span: slice, gradient: Floats, rates: Floats) -> Iterator[Instruction]:
        """Move one span of the flat weights."""
        if self.free is not None and not self.free[span].all():
            yield products.times(gradient, gradient, self.free[span])
        weights, *memory = self.state[:, span]
        if self.name == "sgd":
            yield updates.sgd(weights, gradient, memory[0], rates, self.momentum)
        else:
            yield updates.adam(weights, gradient, memory[0], memory[1], rates, self.updates)
