"""Groups of rows, from those that were given the lowest risks to those that were given the highest."""

from typing import NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.evaluation.predictions import Predictions
from neurowire.metrics import risks

_NAMES = {1: ("all",), 2: ("lower risk", "higher risk"), 3: ("low risk", "middle", "high risk")}
_COLOURS = {1: (0,), 2: (0, 1), 3: (0, 2, 1)}
_FEWEST_IN_A_GROUP = 10


class RiskGroup(NamedTuple):
    name: str
    places: Array  # among the predictions
    colour: int


def risk_groups(said: Predictions) -> list[RiskGroup]:
    """Thirds by the risk that was given, or fewer groups if the rows are few. Equal risks stay together."""
    found = risks.equal_bands(said.said[:, 0], min(3, len(said.rows) // _FEWEST_IN_A_GROUP))
    if not found or min(map(len, found)) < privacy.FEWEST_SUBJECTS:
        found = [np.arange(len(said.rows))]
    return list(map(RiskGroup, _NAMES[len(found)], found, _COLOURS[len(found)]))
