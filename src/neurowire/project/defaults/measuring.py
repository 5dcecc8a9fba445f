"""Starting weights that are measured on the training rows, and so must be measured again when those rows change.

They are the levels of a share pooling, and the scale and offset of a Rescaling, in blocks whose origin says so.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.engine.ops.normalisation import ScaleAndShift
from neurowire.engine.ops.pooling import SharesAbove
from neurowire.engine.values import in_order
from neurowire.model.forward import Forward
from neurowire.model.model import Model
from neurowire.model.weight_store import WeightStore
from neurowire.network.graph import Network, Node
from neurowire.project.defaults.suggestion import Suggestion

MEASURED = "measured "  # begins the origin of such a block
_MOST_ROWS = 500
_ROWS_FOR_LEVELS = 64
_STEPS_FOR_LEVELS = 4_096  # from all those rows together
_SOFTNESS = 0.3  # the part of the way between two levels over which a step comes to count
_NARROWEST = 5e-7  # in scaled units. Faint recordings among strong ones need very narrow levels
_SPREAD = 0.05  # of a rescaled feature. With thousands of features, this suits the usual learning rate


def measured_blocks(network: Network) -> list[Node]:
    return [node for node in network.nodes if node.origin.startswith(MEASURED)]


def sample_of(data: Dataset) -> Array:
    """Enough of the training rows to measure on, in a random order."""
    return np.random.default_rng(0).permutation(data.split.training)[:_MOST_ROWS]


def measure(model: Model, data: Dataset) -> dict[str, Array]:
    """Sets those weights, and what they start from. Gives what each Rescaling makes of `sample_of(data)`, by origin."""
    origins = {node.id: node.origin for node in measured_blocks(model.network)}
    names = {p.weight: f"{origins[p.owner[0]]}/{p.owner[1]}" for p in model.parameters if p.owner[0] in origins}
    if not names:
        return {}
    rows = sample_of(data)
    arrays = model.preparation.for_the_engine(data.x[rows])
    values = in_order(signal.value for signal in model.lowered.signals.values())
    measured = [value for value in values if value.weights and value.weights[0] in names]
    are_personal = privacy.count_subjects(data.groups, rows) < privacy.FEWEST_SUBJECTS

    for pooling in (value for value in measured if isinstance(value, SharesAbove)):
        if are_personal:
            levels = np.linspace(-2, 2, pooling.levels.shape[1])
            sharpness = np.ones(1)
        else:
            levels, sharpness = _levels(list(_what_reaches(pooling, model, arrays)), pooling.levels.shape)
        model.weights.part(model.vectors, pooling.levels)[...] = levels
        model.weights.part(model.vectors, pooling.sharpness)[...] = sharpness

    rescalings = [value for value in measured if isinstance(value, ScaleAndShift)]
    given = Forward([one.x for one in rescalings], model.weights)(arrays) if rescalings else []
    features = {}
    for rescaling, x in zip(rescalings, given, strict=True):
        are_shares = isinstance(rescaling.x, SharesAbove)
        scale, offset = (_SPREAD, 0) if are_personal else _standardising(x.reshape(-1, x.shape[-1]), are_shares)
        model.weights.part(model.vectors, rescaling.gamma)[...] = scale
        model.weights.part(model.vectors, rescaling.beta)[...] = offset
        features[names[rescaling.gamma].rpartition("/")[0]] = x * scale + offset
    model.store.add_origins({name: model.weights[weight].copy() for weight, name in names.items()})
    return features


def measured_again(design: Suggestion, data: Dataset, preparation: Preparation) -> Suggestion:
    """A design that was made for other rows."""
    if not measured_blocks(design.network):
        return design
    model = Model(design.network, preparation, design.settings, WeightStore(origins=design.origins))
    measure(model, data)
    return replace(design, origins=model.origins)


def _what_reaches(pooling: SharesAbove, model: Model, arrays: dict[str, Array]) -> Iterator[Array]:
    """For each of a few rows, its real steps: (steps, channels)."""
    rows = np.arange(len(next(iter(arrays.values()))))[:_ROWS_FOR_LEVELS]
    x, *lengths = Forward(pooling.inputs, model.weights)(arrays, rows)
    for row, steps in enumerate(x):
        yield steps[: int(lengths[0][row, 0])] if lengths else steps


def _levels(recordings: list[Array], shape: tuple[int, ...]) -> tuple[Array, Array]:
    """Quantiles of each channel, and a sharpness for each. They lie closer together in the tails, for rare events.

    They are rounded, and stay clear of the most extreme recordings, so that none is one person's value.
    """
    channels, count = shape
    random = np.random.default_rng(0)
    each = _STEPS_FOR_LEVELS // len(recordings)
    ordered = np.sort(np.concatenate([random.choice(steps, each) for steps in recordings]).T)
    skipped = min(privacy.FEWEST_SUBJECTS - 1, len(recordings) // 4)
    lowest = np.sort([steps.min(axis=0) for steps in recordings], axis=0)[skipped, :, None]
    highest = np.sort([steps.max(axis=0) for steps in recordings], axis=0)[-1 - skipped, :, None]

    def quantiles(places: Array) -> Array:
        shares = (1 - np.cos(np.pi * np.clip(places / count, 0, 1))) / 2
        ranks = (shares * (ordered.shape[1] - 1)).round().astype(int)
        return np.asarray(np.take_along_axis(ordered, ranks, axis=1).clip(lowest, highest))

    places = np.arange(count) + random.random((channels, 1))
    spread = np.maximum(ordered.std(axis=1, keepdims=True), 1e-3)
    widths = _SOFTNESS * (quantiles(places + 0.5) - quantiles(places - 0.5))
    # Where many steps have the same value, a sharp level would count them or not as their rounding happened to fall.
    widths = np.where(widths < _NARROWEST, spread / 64, widths)
    widths = 2 ** np.round(np.log2(widths))
    return np.round(quantiles(places) / widths) * widths, 1 / widths


def _standardising(x: Array, are_shares: bool) -> tuple[Array, Array]:
    """A scale and an offset for each feature. One that hardly varies is not blown up to the size of the others.

    Only shares get a scale each. Other features have no bounds, so a spike in a quiet one would swamp the rest.
    """
    spread = x.std(axis=0) if are_shares else x.std(axis=0).mean(keepdims=True)
    scale = _SPREAD / (spread + 0.1 * spread.mean() + 1e-4)
    return scale, -scale * x.mean(axis=0)
