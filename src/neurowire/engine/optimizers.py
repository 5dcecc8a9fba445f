"""Optimisers: what is remembered about each weight between steps, and the rule that moves it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from neurowire.engine.kernels import products, updates
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.weights import FlatWeights, Weight

OptimizerName = Literal["adam", "adamw", "rmsprop", "sgd"]
MEMORIES: dict[OptimizerName, int] = {"adam": 2, "adamw": 2, "rmsprop": 1, "sgd": 1}  # numbers kept for each weight


@dataclass(frozen=True, eq=False)
class Restraints:
    free: Floats | None = None  # 1 for each weight that may move; 0 for one that is locked, or whose wire is absent
    penalised: Floats | None = None  # 1 for each weight that the next two pull towards 0
    decay: float = 0
    l1: float = 0
    longest: float = 0  # if not 0, the whole gradient is scaled down to this length
    input_weights: Collection[Weight] = ()  # those that read the data
    input_penalty: float = 0  # pulls each of their rows towards 0


class Optimizer:
    def __init__(
        self,
        name: OptimizerName,
        weights: FlatWeights,
        momentum: float,
        restraints: Restraints | None = None,
        averaged_steps: int = 0,
    ) -> None:
        """With `averaged_steps`, the steps move a copy, and `weights` is a running average of so many of its places."""
        self.name = name
        self.momentum = momentum
        self.restraints = restraints or Restraints()
        self._averaged_steps = averaged_steps
        self._memories = slice(1, 1 + MEMORIES[name])
        self._kept = weights
        self.weights = FlatWeights(weights.starts, weights.vector.dtype) if averaged_steps else weights
        # The weights, then each memory. With an average, the last memory is how far the copy is ahead of it.
        self.state = weights.rows[: self._memories.stop + (1 if averaged_steps else 0)]
        self.updates = np.zeros(1, np.int64)

    def before_steps(self) -> None:
        """The copy is made afresh, since the weights may have been changed by hand."""
        if self._averaged_steps:
            np.add(self.state[0], self.state[-1], out=self.weights.vector)

    def after_steps(self, steps: int, statistics: Iterable[Weight]) -> None:
        """`statistics` are changed by the steps but not learned, and are running averages already."""
        self.updates += steps
        if self._averaged_steps:
            for weight in statistics:
                self._kept[weight][...] = self.weights[weight]

    def penalise_inputs(self, weight: Weight, rows: slice, gradient: Floats, fading: Floats) -> Iterator[Instruction]:
        if self.restraints.input_penalty and weight in self.restraints.input_weights:
            matrix = self.weights[weight].reshape(-1, weight.shape[-1])
            yield updates.penalise_rows(gradient, matrix[rows], fading, self.restraints.input_penalty)

    def mask(self, span: slice, gradient: Floats) -> Iterator[Instruction]:
        free = self.restraints.free
        if free is not None and not free[span].all():
            yield products.times(gradient, gradient, free[span])

    def update(self, span: slice, gradient: Floats, rates: Floats) -> Iterator[Instruction]:
        """Move one span of the flat weights."""
        weights = self.weights.vector[span]
        memory = self.state[self._memories, span]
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
        if self._averaged_steps:
            yield updates.average(
                weights, self.state[0, span], self.state[-1, span], self._averaged_steps, self.updates
            )
