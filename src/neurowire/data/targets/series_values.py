"""A target that is the next value of a series."""

from typing import Self

import numpy as np

from neurowire.arrays import Array
from neurowire.data.features import Spread
from neurowire.data.scaling import Scaling, raised
from neurowire.data.targets.numbers import Numbers

# A fourth root evens out swings that grow with the level nearly as well as a logarithm does, and 0 has one too.
ROOT = 0.25


class SeriesValues(Numbers):
    """The network may learn their roots."""

    kind: str = "series values"

    @classmethod
    def like(cls, numbers: Numbers, given: Array, power: float) -> Self:
        """From the plain target that was fitted on the same values."""
        fields = {name: getattr(numbers, name) for name in Numbers.model_fields if name != "kind"}
        if power != 1:
            spread = Spread.fit(raised(given, power))
            fields["scaling"] = Scaling(centre=(spread.centre,), scale=(spread.scale,), powers=(power,))
        return cls(**fields)

    def refitted(self, given: Array, may_be_wild: bool) -> Self:
        fitted = self.like(super().refitted(given, may_be_wild), given, self.power)
        return fitted.within(*self.bounds)

    @property
    def power(self) -> float:
        return self.scaling.powers[0] if self.scaling.powers else 1

    @property
    def is_linear(self) -> bool:
        return self.power == 1

    @property
    def said_scale(self) -> Array:
        """At the series' usual level."""
        return np.asarray(self.scaling.undo(np.array([0.5])) - self.scaling.undo(np.array([-0.5])))

    def curve_values(self, engine_scores: Array) -> Array:
        return np.asarray(np.sqrt(engine_scores) * self.said_scale[0])

    def ranking_value(self, engine_score: float, encoded: Array) -> None:
        """R² is taken within each series, and in the user's units."""
