import statistics
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from neurowire.arrays import Array
from neurowire.data.features import MOST_BINS
from neurowire.engine.ops.ramps import Ramps
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import Layer

_UNBOUNDED = -1e30, 1e30  # a floor and a ceiling that no number reaches
_SPREAD = 1.3  # of one number's bins together, beside its own 1
_TICK = 2  # times an input that is 0 or 1, such as a category's, which would otherwise be faint beside those
_BELL_CURVE = [statistics.NormalDist().inv_cdf((place + 0.5) / (MOST_BINS + 1)) for place in range(MOST_BINS + 1)]


class Bins(Layer):
    """Passes each number on, and also cuts its range into bins that hold equal shares of the training rows. Each bin
    gives a ramp that rises across it. That makes it easy to learn a sharp change, such as a risk that jumps at 65.
    A category's inputs are passed on doubled, so that they weigh about as much.
    """

    title = "Bins"
    group = "Training aids"
    rank = 34

    bins: int = Field(
        16, ge=2, le=MOST_BINS, description="For each number. One with few different values gets fewer bins."
    )

    def summary(self, net: Builder) -> str:
        return f"Up to {self.bins} for each number"

    def build(self, net: Builder) -> Value:
        x = net.joined()
        if len(x.shape) > 1:
            raise net.problem(f'"{net.name}" needs a row of numbers. Put a Flatten before it.')
        quantiles = net.preparation.input_quantiles if x is net.examples else None
        if quantiles is None:  # nothing is known of them, but that numbers in a network are usually standardised
            quantiles = dict.fromkeys(range(x.size), _BELL_CURVE)
        sources = list(range(x.size))
        lines = [np.array([(1 if source in quantiles else _TICK, 0, *_UNBOUNDED) for source in sources])]
        for source, values in quantiles.items():
            lines.append(ramps_across(values, self.bins))
            sources += [source] * len(lines[-1])
        return Ramps(x, np.array(sources), np.concatenate(lines))


def ramps_across(quantiles: Sequence[float], bins: int) -> Array:
    """The slope, offset, low and high of each ramp for one number. Over its values, each ramp has a mean of 0."""
    values = np.array(quantiles)
    places = np.linspace(0, len(values) - 1, min(bins + 1, len(values))).round().astype(int)
    edges = np.unique(values[places])
    if len(edges) < 3:  # a single ramp would only repeat the number
        return np.zeros((0, 4))
    starts = edges[:-1]
    widths = np.diff(edges)
    heights = ((values[:, None] - starts) / widths).clip(0, 1)
    means = heights.mean(axis=0)
    rise = _SPREAD / np.sqrt(heights.var(axis=0).sum())
    return np.asarray(rise * np.column_stack([1 / widths, -starts / widths - means, -means, 1 - means]))
