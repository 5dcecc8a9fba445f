"""Optimisers: what is remembered about each weight between steps, and the rule that moves it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from neurowire.engine.kernels import products, updates
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.weights import FlatWeights

OptimizerName = Literal["adam", "adamw", "rmsprop", "sgd"]
MEMORIES: dict[OptimizerName, int] = {"adam": 2, "adamw": 2, "rmsprop": 1, "sgd": 1}  # numbers kept for each weight


@dataclass(frozen=True, eq=False)
class Restraints:
    free: Floats | None = None  # 1 for each weight that may move; 0 for one that is locked, or whose wire is absent
    penalised: Floats | None = None  # 1 for each weight that the next two pull towards 0
    decay: float = 0
    l1: float = 0
    longest: float = 0  # if not 0, the whole gradient is scaled down to this length


class Optimizer:
    def __init__(
        self, name: OptimizerName, weights: FlatWeights, momentum: float, restraints: Restraints | None = None
    ) -> None:
        self.name = name
        self.weights = weights
        self.momentum = momentum
        self.restraints = restraints or Restraints()
        self.state = weights.rows[: 1 + MEMORIES[name]]  # the weights, then each memory
        self.updates = np.zeros(1, np.int64)

    def mask(self, span: slice, gradient: Floats) -> Iterator[Instruction]:
        free = self.restraints.free
        if free is not None and not free[span].all():
            yield products.times(gradient, gradient, free[span])

    def update(self, span: slice, gradient: Floats, rates: Floats) -> Iterator[Instruction]:
        """Move one span of the flat weights."""
        weights, *memory = self.state[:, span]
        penalised = self.restraints.penalised
        if penalised is not None:
            # AdamW shrinks the weights itself, where the others add to the gradient, which Adam would then rescale.
            decay = self.restraints.decay
            decoupled = self.name == "adamw"
            if self.restraints.l1 or not decoupled:
                yield updates.penalise(
                    gradient, weights, penalised[span], 0.0 if decoupled else decay, self.restraints.l1
                )
            if decoupled:
                yield updates.shrink(weights, penalised[span], rates, decay)
        if self.name == "sgd":
            yield updates.sgd(weights, gradient, memory[0], rates, self.momentum)
        elif self.name == "rmsprop":
            yield updates.rmsprop(weights, gradient, memory[0], rates)
        else:
            yield updates.adam(weights, gradient, memory[0], memory[1], rates, self.updates)
