"""The target of an autoencoder: the example itself."""

import math
from typing import Any, Self

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import INPUT
from neurowire.data.scaling import Scaling
from neurowire.data.targets.numbers import Numbers
from neurowire.data.targets.target import Cut
from neurowire.metrics.regression import ANOMALY_AUC, MAE, R2, RMSE
from neurowire.wording import number_text


class Reconstruction(Numbers):
    kind: str = "reconstruction"

    metrics = MAE, RMSE, R2, ANOMALY_AUC
    is_in_the_data = False

    @classmethod
    def of_inputs(cls, shape: tuple[int, ...], scaling: Scaling) -> Self:
        """It is scaled as the inputs are."""
        size = math.prod(shape)
        whole = Scaling(centre=tuple(np.resize(scaling.centre, size)), scale=tuple(np.resize(scaling.scale, size)))
        return cls(name=INPUT, scaling=whole)

    def require_suits(self, shape: tuple[int, ...]) -> None:
        if self.count != math.prod(shape):
            raise ValueError("what it rebuilds does not fit the shape")

    def refitted(self, given: Array, may_be_wild: bool) -> Self:
        return self

    def answers_in(self, x: Array, given: Array | None) -> Array:
        return x.reshape(len(x), -1)

    def describe_output(self, activation: str) -> str:
        return "Rebuilds the input"

    def columns_about(self, x: Array, said: Array) -> dict[str, Array]:
        return {"rebuild_error": np.abs(said - x.reshape(len(x), -1)).mean(axis=1)}

    def words_for(self, said: Array, cut: Cut | None = None) -> tuple[str, str]:
        return "rebuilt", ""

    def row_words(self, said: Array, truth: Array, cut: Cut | None) -> str:
        return number_text(np.abs(said - truth).mean(), digits=3)

    @property
    def task_words(self) -> str:
        return "rebuild its input"

    def after_the_headline(self, figures: dict[str, Any]) -> list[str]:
        if (share := figures.get(ANOMALY_AUC.key)) is None:
            return []
        return [f"An unusual example is rebuilt worse than a normal one {share:.1%} of the time."]
