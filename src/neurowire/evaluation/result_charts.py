"""The charts of a network's results."""

from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.charts.chart import Chart, Series
from neurowire.data import privacy
from neurowire.data.targets import Target
from neurowire.evaluation.predictions import Predictions
from neurowire.training.curves import Curves
from neurowire.wording import with_unit

MOST_DOTS = 1200
MOST_POINTS = 300
SQUARES = 24


def _ends(values: Array, may_show_rows: bool) -> Array:
    """The lowest and the highest are each one row's value, unless they are rounded."""
    ends = float(values.min()), float(values.max())
    return np.array(ends if may_show_rows else privacy.rounded_outwards(*ends, digits=1))


def numbers(said: Predictions, one_dot_a_row: bool = True) -> list[Chart]:
    """Predicted against actual, and residuals. Otherwise a dot stands for the rows in a square."""
    target = said.target
    truth = said.truth[:, 0]
    guess = said.said[:, 0].astype(float)
    ends = _ends(truth, one_dot_a_row)
    (actual, predicted, error) = (with_unit(w, target.unit) for w in ("actual", "predicted", "actual − predicted"))

    def dots(x: Array, y: Array) -> Series:
        if one_dot_a_row:
            places = np.union1d(np.linspace(0, len(x) - 1, MOST_DOTS).astype(int), said.pick("mistakes")[:50])
            return Series("dots", x[places], y[places], places=places)
        counts, *edges = np.histogram2d(x, y, SQUARES, [_ends(x, False), _ends(y, False)])
        across, up = (((one[1:] + one[:-1]) / 2)[places] for one, places in zip(edges, counts.nonzero(), strict=True))
        return Series("dots", across, up, "more rows if larger", counts=counts[counts > 0])

    level = Series("guide", _ends(guess, one_dot_a_row), np.zeros(2), "no error")
    return [
        Chart(
            "Predicted against actual",
            "best on the line",
            actual,
            predicted,
            [Series("guide", ends, ends, "no error"), dots(truth, guess)],
        ),
        Chart("Residuals", "best with no pattern", predicted, error, [level, dots(guess, truth - guess)]),
    ]


def rebuilding(said: Predictions) -> Chart:
    edges = np.linspace(said.errors.min(), said.errors.max() * 1.001 + 1e-9, 25)
    kinds = (
        {"": np.ones(len(said.rows), bool)}
        if said.unusual is None
        else {"normal": ~said.unusual, "unusual": said.unusual}
    )
    lines = [
        Series(
            "dashed" if name == "unusual" else "line",
            (edges[1:] + edges[:-1]) / 2,
            np.histogram(said.errors[which], edges)[0],
            name,
            colour,
        )
        for (name, which), colour in zip(kinds.items(), (2, 3), strict=False)
    ]
    return Chart("How well it rebuilds", "", "rebuild error", "examples", lines)


def learning(curves: Curves, targets: Sequence[Target], rows: int) -> list[Chart]:
    tables = {"training": curves.training_means(90), "validation": curves.validation_points(MOST_POINTS)}
    return [
        Chart(
            f"Loss for {target.name}",
            "lower is better",
            "epoch",
            "loss",
            [
                Series(
                    "line" if name == "training" else "dashed",
                    table[:, 0] / rows,
                    table[:, 1 + 2 * place],
                    name,
                    colour,
                )
                for (name, table), colour in zip(
                    ((name, one[one[:, 0] > 0]) for name, one in tables.items()), (None, 2), strict=True
                )
            ],
        )
        for place, target in enumerate(targets if curves.steps else ())
    ]
