"""All that evaluation and explanations need to know of a model."""

from typing import Protocol

from neurowire.arrays import Array
from neurowire.data.preparation import Preparation


class Predictor(Protocol):
    """A model, or one of the baselines that it is compared with."""

    def predict(self, x: Array) -> dict[str, Array]:
        """For examples as the user has them: what it says of each target, as (rows, count)."""


class PreparedPredictor(Predictor, Protocol):
    """One whose examples can be encoded once and then varied, which is what makes explanations quick."""

    @property
    def preparation(self) -> Preparation: ...

    @property
    def work(self) -> float:
        """Multiplications for each example."""

    def predict_encoded(self, arrays: dict[str, Array]) -> dict[str, Array]:
        """The same as `predict`, for what `preparation.for_the_engine` gives."""
