"""A target that is a number, or several at once."""

from typing import Any, ClassVar, Self

import numpy as np

from neurowire.arrays import Array
from neurowire.data.features import Spread
from neurowire.data.scaling import Scaling
from neurowire.data.targets.scale_ends import Bounds, bounds_of
from neurowire.data.targets.target import Cut, OutputActivation, Target
from neurowire.errors import DataError
from neurowire.metrics.metric import Metric
from neurowire.metrics.regression import MAE, R2, RMSE
from neurowire.wording import counted, number_text, with_unit


class Numbers(Target):
    """They are standardised for the network, and always shown in their own units."""

    kind: str = "numbers"
    scaling: Scaling
    is_never_negative: bool = False  # in the training rows, and so in what is predicted
    lowest: float = 0  # that can be predicted, if that is not 0, such as 1 on a scale from 1 to 5
    highest: float | None = None  # that can be predicted, such as 100 for percentages

    metrics: ClassVar[tuple[Metric, ...]] = MAE, RMSE, R2
    curve_metric = RMSE
    comparison_metric = MAE
    comparison_words = "The models are compared on their average error."
    baseline_names: ClassVar = {"constant": "always giving the mean", "linear": "a linear model"}
    baseline_headings: ClassVar = {"constant": "The mean", "linear": "Linear model"}

    @classmethod
    def fit(cls, name: str, given: Array, unit: str = "", may_be_wild: bool = False) -> Self:
        """A table's column `may_be_wild`: one slip of the finger must not set the scale."""
        if not may_be_wild:
            return cls(name=name, unit=unit, scaling=Scaling.fit(given.reshape(len(given), -1)))
        spread = Spread.fit(given)
        scaling = Scaling(centre=(spread.centre,), scale=(spread.scale,))
        return cls(name=name, unit=unit, scaling=scaling, is_never_negative=not (given < 0).any())

    def refitted(self, given: Array, may_be_wild: bool) -> Self:
        fitted = self.fit(self.name, given, self.unit, may_be_wild)
        return fitted.within(*self.bounds) if self.is_bounded else fitted

    def within_its_scale(self, given: Array, subjects: Array | None) -> Self:
        """With the ends of the scale that these values lie on. Several numbers get the widest of their scales."""
        each = (bounds_of(values, subjects, self.unit) for values in self.as_truth(given).T)
        lows, highs = zip(*each, strict=True)
        return self.within(None if None in lows else min(lows), None if None in highs else max(highs))

    def within(self, lowest: float | None, highest: float | None) -> Self:
        is_never_negative = lowest is not None and lowest >= 0
        fields = {"is_never_negative": is_never_negative, "lowest": lowest or 0.0, "highest": highest}
        return self.model_copy(update=fields)

    @property
    def bounds(self) -> Bounds:
        """Of what can be predicted."""
        return self.lowest if self.is_never_negative or self.lowest else None, self.highest

    @property
    def is_bounded(self) -> bool:
        return self.bounds != (None, None)

    @property
    def count(self) -> int:
        return len(self.scaling.scale)

    @property
    def is_linear(self) -> bool:
        """Whether its `scaling` is the whole of its encoding. A kind that decodes in another way is not."""
        return type(self).decode is Numbers.decode

    def encode(self, given: Array) -> Array:
        return self.scaling.apply(self._checked(given))

    def _checked(self, given: Array) -> Array:
        if given.dtype.kind not in "iuf" or given.size != len(given) * self.count:
            raise DataError(f'"{self.name}" needs {self.count} number(s) in each row.')
        return given.reshape(len(given), self.count)

    @property
    def usual_activation(self) -> OutputActivation:
        return "linear"

    def neuron_count(self, activation: str) -> int:
        return self.count

    def describe_output(self, activation: str) -> str:
        return f"{counted(self.count, 'number')}, {activation}"

    def as_an_imported_network_gives_it(self) -> Self:
        return self.within(None, None).model_copy(update={"scaling": Scaling.as_is(self.count)})

    def largest_square(self, encoded: Array) -> float:
        return float(np.square(encoded).max())

    def curve_values(self, engine_scores: Array) -> Array:
        return np.asarray(np.sqrt(engine_scores) * np.mean(self.scaling.scale))

    @property
    def ranking_metric(self) -> Metric:
        return R2

    def ranking_value(self, engine_score: float, encoded: Array) -> float | None:
        if not self.is_linear or self.is_bounded:  # the engine counts errors before they are decoded
            return None
        variance = float(encoded.var(axis=0).mean()) if len(encoded) else 0
        return 1 - engine_score / (variance or 1)

    @property
    def said_scale(self) -> Array:
        return np.array(self.scaling.scale)

    def decode(self, neurons: Array) -> Array:
        numbers = self.scaling.undo(neurons)
        lowest, highest = self.bounds
        return np.asarray(np.clip(numbers, lowest, highest)) if self.is_bounded else numbers

    def columns(self, said: Array, cut: Cut | None) -> dict[str, Array]:
        return {f"predicted_{self.name}": said[:, 0] if said.shape[1] == 1 else said}

    def words_for(self, said: Array, cut: Cut | None = None) -> tuple[str, str]:
        return ", ".join(map(self.value_words, said[:4])), ""

    def given_words(self, given: Any) -> str:
        return self.value_words(np.ravel(given)[0])

    def describe_said(self, cut: Cut | None) -> str:
        return "numbers in their own units."

    def as_truth(self, given: Array) -> Array:
        return self._checked(given).astype(np.float64)

    def errors(self, said: Array, truth: Array, cut: Cut | None) -> Array:
        return np.asarray(np.abs(said - truth).mean(axis=1), float)

    def residuals(self, said: Array, truth: Array) -> Array:
        return np.asarray((truth - said).mean(axis=1))

    def mistakes(self, errors: Array) -> Array:
        return np.argsort(-errors, kind="stable")

    def row_words(self, said: Array, truth: Array, cut: Cut | None) -> str:
        return f"{self.value_words(said[0])}, is {self.value_words(truth[0])}"

    def constant_answers(self, given: Array) -> dict[str, Array]:
        """Where the answers are skewed, merely leaning towards their median beats the mean, and is not learning."""
        numbers = self._checked(given)
        return {"constant": numbers.mean(axis=0), "median": np.median(numbers, axis=0)}

    def beside_the_headline(self, figures: dict[str, Any]) -> str:
        return "" if figures.get(R2.key) is None else f", with {R2.in_words(figures[R2.key])}"

    def explained_words(self, place: int) -> str:
        return f"a higher {self.name}"

    def axis(self, place: int) -> tuple[str, float]:
        return with_unit(self.name, self.unit), 1

    def value_words(self, value: float) -> str:
        return number_text(value, self.unit, 3)

    def shuffling_error(self, said: Array, truth: Array) -> float:
        return float(np.abs(said - truth).mean())

    @property
    def shuffling_error_name(self) -> str:
        return with_unit("error", self.unit)

    def bands(self, given: Array) -> tuple[Array, list[str]]:
        """Thirds."""
        first = given.reshape(len(given), -1)[:, 0]
        edges = np.quantile(first, [1 / 3, 2 / 3])
        low, high = map(self.value_words, edges)
        return np.searchsorted(edges, first), [f"to {low}", "between", f"over {high}"]
