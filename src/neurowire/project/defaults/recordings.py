"""The network that is suggested for recordings.

It follows MiniRocket (Dempster, Schmidt and Webb, 2021). Fixed, random filters look for patterns at several scales, and
the share of the recording in which each one is strong becomes a feature. Only the Output learns, so a few dozen
recordings are enough. Shares say little of when something happened, so the recording's outline is added where it helps.
"""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset, lengths_of
from neurowire.data.preparation import Preparation
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.model.weight_store import WeightStore
from neurowire.network import edits, groups
from neurowire.network.assembly import Assembly
from neurowire.network.graph import Network
from neurowire.network.layer import Layer
from neurowire.network.layers import (
    GRU,
    AdaptiveAveragePooling1D,
    Concatenate,
    Conv1D,
    Dropout,
    Flatten,
    GlobalAveragePooling1D,
    GlobalSharePooling1D,
    Input,
    Output,
    Rescaling,
)
from neurowire.network.layers.convolution import LONGEST_STRIDE, WIDEST_DILATION
from neurowire.project.defaults import measuring, penalty
from neurowire.project.defaults.penalty import Penalty
from neurowire.project.defaults.suggestion import Suggestion, with_outputs

_SCALES = 6
_KERNEL = 9  # steps
_REACH = 1.5  # of the widest kernel, in recordings. One that hangs over the ends can tell early from late
_LEVELS = 16
_MOST_FILTERS = 384  # at all the scales together
_FEWEST_FILTERS = 48
_MOST_MIXED = 9  # channels in one filter

_OUTLINE = f"{measuring.MEASURED}outline"
_MOST_PARTS = 512
_MOST_IN_OUTLINE = 2048  # numbers, from all the channels
_OUTLINE_STRENGTHS = 1, 5, 25  # beside that of all the shares together
_CLEARLY_LOWER = 0.95  # of a loss
_NEGLIGIBLE_LOSS = 0.002

# Past these sizes it uses longer strides, fewer filters or fewer epochs.
_MOST_PLACES = 1024  # where a filter stops in one recording
_FEWEST_PLACES = 128
_MOST_PLACES_IN_ALL = 3e6
_MOST_FEATURES_IN_ALL = 2**26
_MOST_WORK = 3e10  # multiplications forward in the Output, over a whole run
_ENOUGH_STEPS = 4_000

_STABLE_STEP = 0.3  # a learning rate for SGD on the squared error, times the features' total variance


class _Block(NamedTuple):
    layer: Layer
    name: str
    origin: str = ""


def for_sequences(recurrent: bool) -> list[Layer]:
    """The small networks in which every layer learns."""
    if recurrent:
        return [GRU(units=64), Dropout(rate=0.2)]
    return [
        Conv1D(filters=64, kernel_size=5, padding="same"),
        Conv1D(filters=64, kernel_size=3, padding="same"),
        GlobalAveragePooling1D(),
        Dropout(rate=0.2),
    ]


def settings_for_sequences(usual: Settings) -> Settings:
    """Those that suit the networks of `for_sequences`."""
    return usual.changed(optimizer="adamw", weight_decay=0.05, schedule="one_cycle", epochs=min(usual.epochs, 100))


def suggestion(data: Dataset, preparation: Preparation, choices: Choices, usual: Settings) -> Suggestion:
    random = np.random.default_rng(0)
    channels = preparation.shape[1]
    rows = measuring.sample_of(data)
    usual_length = int(np.median(lengths_of(data.x[rows])))
    convolutions = _convolutions(usual_length, len(data.split.training), preparation)
    kernels = {f"{_origin(one)}/kernel": _patterns(one.filters, channels, random) for one in convolutions}
    branches = [_pattern_branch(number, one) for number, one in enumerate(convolutions, 1)]
    outline_branch = _outline_branch(max(1, min(usual_length, _MOST_PARTS, _MOST_IN_OUTLINE // channels)))

    network = _side_by_side([*branches, outline_branch], preparation)
    model = Model(network, preparation, usual.changed(batch_size=1), WeightStore(origins=kernels))
    model.lowered.require_ready()
    features = measuring.measure(model, data)
    outline = features.pop(_OUTLINE)
    shares = np.hstack(list(features.values()))
    emphasis, trial = _emphasis(shares, outline, lambda x: penalty.best_for(x, rows, data, preparation))

    model.store.add_origins({"emphasis/scale": np.full(outline.shape[1], emphasis, np.float32)})
    if not emphasis:
        network = _side_by_side(branches, preparation)
    settings = _for_the_output(usual, len(data.split.training), shares.shape[1], preparation)
    if emphasis and not any(target.encodes_as_labels for target in preparation.targets):
        # Adam moves all the weights alike, so the many shares would fit the rows exactly before the outline could.
        variance = float(shares.var(axis=0).sum() + emphasis**2 * outline.var(axis=0).sum())
        settings = settings.changed(optimizer="sgd", learning_rate=privacy.rounded(_STABLE_STEP / variance))
    return Suggestion(network, settings.changed(weight_decay=trial.weight_decay), model.store.origins_of([network]))


def _emphasis(shares: Array, outline: Array, tried: Callable[[Array], Penalty]) -> tuple[float, Penalty]:
    """What to multiply the outline by, which is 0 unless it clearly helps with held-out rows."""
    emphasis = 0.0
    best = tried(shares)
    as_strong = math.sqrt(shares.shape[1] / outline.shape[1])
    for strength in _OUTLINE_STRENGTHS:
        factor = privacy.rounded(strength * as_strong)
        trial = tried(np.hstack([shares, factor * outline]))
        if trial.loss >= _CLEARLY_LOWER * best.loss - _NEGLIGIBLE_LOSS:
            break
        emphasis = factor
        best = trial
    return emphasis, best


def _convolutions(usual_length: int, rows: int, preparation: Preparation) -> list[Conv1D]:
    """One for each scale, from neighbouring steps to the whole of a usual recording."""
    longest, channels = preparation.shape
    widest = np.clip(_REACH * usual_length / (_KERNEL - 1), 1, WIDEST_DILATION)
    dilations = np.unique(np.geomspace(1, widest, _SCALES).round().astype(int)).tolist()

    cost = 1 + channels / 8  # of one place, since a kernel grows with the channels and its pooling does not
    places = np.clip(_MOST_PLACES_IN_ALL / (rows * cost), _FEWEST_PLACES, _MOST_PLACES)
    stride = min(math.ceil(longest / places), LONGEST_STRIDE)
    affordable = min(_MOST_FILTERS * _MOST_PLACES * stride / longest, _MOST_FEATURES_IN_ALL / (rows * _LEVELS))
    filters = int(np.clip(affordable, _FEWEST_FILTERS, _MOST_FILTERS)) // len(dilations)
    convolution = Conv1D(
        filters=filters, kernel_size=_KERNEL, padding="same", activation="linear", strides=stride, trainable=False
    )
    return [convolution.changed(dilation_rate=dilation) for dilation in dilations]


def _origin(convolution: Conv1D) -> str:
    return f"patterns {convolution.dilation_rate} apart"


def _pattern_branch(number: int, convolution: Conv1D) -> list[_Block]:
    """Each scale has its own pooling and rescaling, so that editing one leaves the others as they were."""
    measured = f"{measuring.MEASURED}{number}"
    return [
        _Block(convolution, f"Patterns {number}", _origin(convolution)),
        _Block(GlobalSharePooling1D(levels=_LEVELS), f"Shares {number}", measured),
        _Block(Rescaling(), f"Rescaling {number}", measured),
    ]


def _outline_branch(parts: int) -> list[_Block]:
    return [
        _Block(AdaptiveAveragePooling1D(output_size=parts), "Outline"),
        _Block(Flatten(), "Flat outline"),
        _Block(Rescaling(), "Rescaled outline", _OUTLINE),
        _Block(Rescaling(), "Emphasis", "emphasis"),
    ]


def _side_by_side(branches: list[list[_Block]], preparation: Preparation) -> Network:
    """From the Input to the Outputs, with the branches folded into one group."""
    assembly = Assembly(edits.chain([Input()]))
    (start,) = assembly.network().nodes
    added = [[assembly.add(block.layer, block.name, origin=block.origin) for block in branch] for branch in branches]
    features = assembly.add(Concatenate(), "Features")
    for branch in added:
        for source, target in itertools.pairwise([start.id, *branch, features]):
            assembly.connect(source, target)
    network = with_outputs(assembly.network(), features, preparation, Output(kernel_initializer="zeros"))
    return groups.fold(network, [*itertools.chain(*added), features], "Pattern finder")


def _patterns(filters: int, channels: int, random: np.random.Generator) -> Array:
    """Random kernels: (steps, channels, filters).

    Most add up to 0, so they see a shape at any level. Every third is also blind to a steady slope. The first few
    see the level itself, each of one channel.
    """
    shapes = random.standard_normal((_KERNEL, filters))
    shapes -= shapes.mean(axis=0)
    slope = np.linspace(-1, 1, _KERNEL)[:, None]
    shapes[:, ::3] -= slope * (slope.T @ shapes[:, ::3]) / (slope.T @ slope)

    counts = np.exp(random.uniform(0, np.log(min(channels, _MOST_MIXED) + 1), filters)).astype(int)
    ranks = random.random((channels, filters)).argsort(axis=0)
    mixing = np.where(ranks < counts, random.choice([-1.0, 1.0], ranks.shape), 0)

    of_levels = min(2 * channels, filters // 4)
    shapes[:, :of_levels] = random.dirichlet(np.full(_KERNEL, 0.3), of_levels).T
    mixing[:, :of_levels] = np.equal.outer(np.arange(channels), np.resize(random.permutation(channels), of_levels))
    kernels = shapes[:, None] * mixing
    return np.asarray(kernels / np.linalg.norm(kernels, axis=(0, 1)), np.float32)


def _for_the_output(usual: Settings, rows: int, features: int, preparation: Preparation) -> Settings:
    """Enough small steps to settle, where that does not take long."""
    batch = 16 if rows < 1_000 else 64
    neurons = sum(target.neuron_count(target.usual_activation) for target in preparation.targets)
    affordable = _MOST_WORK / (rows * features * (neurons + 8))  # fetching a feature costs about as much as 8 neurons
    enough = max(30, _ENOUGH_STEPS / math.ceil(rows / batch))
    return usual.changed(batch_size=batch, epochs=int(np.clip(min(affordable, enough), 10, 300)))
