"""How to train."""

from typing import Any, Literal, Self

from pydantic import Field

from neurowire.engine.optimizers import OptimizerName
from neurowire.network.options import RARE, Declared

USUAL_RATES = {"adam": 0.003, "sgd": 0.05}


class Settings(Declared):
    epochs: int = Field(10, ge=1, le=1_000_000, description="How many times to go through the training examples.")
    learning_rate: float = Field(
        USUAL_RATES["adam"],
        ge=0,
        le=1_000_000,
        description="How far each step moves the weights. Too low is slow; too high overshoots.",
    )
    batch_size: int = Field(64, ge=1, le=1_000_000, description="How many examples each step learns from.")
    optimizer: OptimizerName = Field(
        "adam",
        title="Optimiser",
        description="The rule that turns blame into a step. Changing it sets the learning rate that usually suits it.",
    )
    seed: int = Field(
        0,
        ge=0,
        le=2**31 - 1,
        description="Fixes the starting weights, the order of the examples and dropout, so that a run repeats.",
        json_schema_extra=RARE,
    )
    schedule: Literal["cosine", "constant"] = Field(
        "cosine",
        title="Rate over time",
        description="A rate that falls to 0 by the last epoch lets the weights settle.",
        json_schema_extra=RARE,
    )
    momentum: float = Field(
        0.9,
        ge=0,
        le=0.999,
        description="For SGD: how much of the last step carries into the next.",
        json_schema_extra=RARE,
    )
    shuffle: bool = Field(True, description="Take the examples in a new order each epoch.", json_schema_extra=RARE)

    def changed(self, **changes: Any) -> Self:
        settings = super().changed(**changes)
        if settings.optimizer != self.optimizer and "learning_rate" not in changes:
            return settings.changed(learning_rate=USUAL_RATES[settings.optimizer])
        return settings
