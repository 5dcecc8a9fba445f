"""What every export says of its outputs, and the text that it takes for a column."""

import math

import numpy as np

from neurowire.arrays import Array
from neurowire.data.preparation import Preparation
from neurowire.model.model import Model


def of_outputs(model: Model) -> list[str]:
    targets = (answer.target for answer in model.lowered.answers)
    return [f"The output {target.name!a} is {target.describe_said(model.settings.cut(target))}" for target in targets]


def cells(preparation: Preparation, column: int, values: Array) -> list[str]:
    """One column of some examples, as plain text."""
    kind = preparation.column_kind(column)
    categories = preparation.categories(column)

    def text(value: float) -> str:
        if kind == "category":
            return categories[int(value)] if value < len(categories) else "(one that training never saw)"
        return str(np.datetime64(round(value * 86_400), "s")) if kind == "date" else repr(value)

    return ["" if math.isnan(value) else text(value) for value in values.tolist()]
