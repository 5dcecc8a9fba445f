"""Optimisers: what is remembered about each weight between steps, and the rule that moves it."""

from typing import Literal

import numpy as np

from neurowire.engine.kernels import updates
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.values import FlatWeights

OptimizerName = Literal["adam", "sgd"]
MEMORIES: dict[OptimizerName, int] = {"adam": 2, "sgd": 1}  # numbers remembered for each weight


class Optimizer:
    def __init__(self, name: OptimizerName, weights: FlatWeights, momentum: float) -> None:
        self.name, self.weights, self.momentum = name, weights, momentum
        self.state = weights.rows[: 1 + MEMORIES[name]]  # the weights, then each memory
        self.updates = np.zeros(1, np.int64)

    def update(self, span: slice, gradient: Floats, rates: Floats) -> Instruction:
        """Move one span of the flat weights."""
        weights, *memory = self.state[:, span]
        if self.name == "sgd":
            return updates.sgd(weights, gradient, memory[0], rates, self.momentum)
        return updates.adam(weights, gradient, memory[0], memory[1], rates, self.updates)
