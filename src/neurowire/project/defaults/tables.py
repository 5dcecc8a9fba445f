"""The network that is suggested for a table: an ensemble that chooses its own penalty.

The input penalty starts so strong that little can be learned, and fades. So one run goes from the simplest model to the
most detailed, and stopping early keeps the one that does best on the folds.
"""

import math

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.features import MOST_BINS
from neurowire.data.preparation import Preparation
from neurowire.data.splits import member_splits
from neurowire.data.targets import Numbers, Target
from neurowire.model.settings import Settings
from neurowire.network import edits
from neurowire.network.graph import Network
from neurowire.network.layer import Layer
from neurowire.network.layers import Bins, Dense, Output
from neurowire.network.lowering import Lowered
from neurowire.project.defaults.suggestion import Suggestion, in_a_row

_ALL_BINS = 600  # which a table's numbers share between them
_WORK = 6e10  # multiplications forward in a whole run, for up to `_USUAL_ROWS`: a few seconds on one core
_USUAL_ROWS = 10_000
_MANY_ROWS = 200_000  # with which one network does as well as several
_MEMBERS = 8, 6, 4, 2  # to choose from, by what the work allows
_EPOCHS = 80
_EPOCHS_A_MEMBER = 8  # at least, times the count of members: eight need 64 epochs, and four need 32
_FEWEST_STEPS = 1600  # in a run, where the work allows
_CAUTION = 1.3  # the starting penalty, over the pull of pure noise
_WILD = 8  # standard deviations, beyond which a slip adds no more noise
_SLIP = 80  # times further out than the value before it
_LONE_SLIP = 8  # the same, for one or two values, where the others have a short tail
_SHORT_TAIL = 5  # standard deviations


def suggestion(data: Dataset, preparation: Preparation, choices: Choices, usual: Settings) -> Suggestion:
    training = data.split.training
    rows = len(training)
    width = 64 if rows < 2 * _USUAL_ROWS else 128
    bins = _bins(preparation)
    # A plain ReLU would die for good while the penalty is strong.
    hidden: list[Layer] = [Dense(units=width, activation="leaky_relu")] * 2
    built = in_a_row(preparation, [bins, *hidden] if bins else hidden, Output())

    noise = 0.0
    for target in preparation.targets:
        encoded = target.first_errors(target.encode(data.targets[target.name][training]))
        if isinstance(target, Numbers) and _has_slips(encoded):
            built = _with_huber_loss(built, target)
            encoded = encoded.clip(-_WILD, _WILD)
        noise = max(noise, _noise(target, encoded))

    batch = _batch_size(rows)
    members, epochs = _members_and_epochs(rows, batch, Lowered(built, preparation, batch).weight_count())
    settings = Settings(
        epochs=epochs,
        batch_size=batch,
        learning_rate=0.004,
        schedule="constant",
        patience=max(3, epochs // 8),
        input_penalty=float(f"{_CAUTION * noise / math.sqrt(rows):.2g}"),
        use_ema=True,
        match_totals=any(isinstance(target, Numbers) for target in preparation.targets),
        members=members,
        class_weight=usual.class_weight,
    )
    can_validate = any(len(own.validation) for own in member_splits(data.split, data.fold_places, members))
    if not can_validate:  # nothing could choose among the penalties, so it gets a modest one throughout
        decay = min(0.05, min(10, 0.8 * preparation.shape[0]) / rows)
        settings = settings.changed(patience=0, input_penalty=0, weight_decay=float(f"{decay:.2g}"))
    return Suggestion(built, settings)


def _bins(preparation: Preparation) -> Bins | None:
    numbers = sum(len(set(values)) > 2 for values in (preparation.input_quantiles or {}).values())
    each = min(MOST_BINS, _ALL_BINS // max(1, numbers))
    return Bins(bins=each) if numbers and each > 1 else None


def _noise(target: Target, encoded: Array) -> float:
    """About how hard one row pulls on a weight by chance alone, before anything has been learned."""
    if not target.encodes_as_labels:
        return min(1.5 * float(encoded.std()), 10)
    shares = np.bincount(encoded.ravel()) / len(encoded)
    return math.sqrt(2 * (1 - shares @ shares))


def _has_slips(encoded: Array) -> bool:
    """Whether a few numbers stand far apart from all the rest, as slips of the finger do.

    A few very costly patients are part of the mean, and must be learned in full. They come at the end of a long tail,
    or in some number, so only a far wider gap counts there.
    """
    sizes = np.sort(np.abs(encoded.ravel()))[-max(3, len(encoded) // 100) :]
    below = np.maximum(sizes[:-1], 1)
    gaps = sizes[1:] / below
    stand_alone = (gaps[-2:] > _LONE_SLIP) & (below[-2:] < _SHORT_TAIL)
    return bool(stand_alone.any() or (gaps > _SLIP).any())


def _with_huber_loss(network: Network, target: Target) -> Network:
    """Squared error would learn little but the slips."""
    node = next(one for one in network.nodes if isinstance(one.layer, Output) and one.layer.target == target.name)
    return edits.configure(network, node.id, loss="huber")


def _batch_size(rows: int) -> int:
    """About twenty steps to an epoch, and no last step that has only a few rows."""
    largest = min(128 if rows < 5 * _USUAL_ROWS else 256, max(16, rows // 20 // 16 * 16))
    return math.ceil(rows / math.ceil(rows / largest))


def _members_and_epochs(rows: int, batch: int, weights: int) -> tuple[int, int]:
    wanted = min(200, max(_EPOCHS, round(_FEWEST_STEPS // math.ceil(rows / batch), -1)))
    passes = _WORK * math.sqrt(max(1, rows / _USUAL_ROWS)) / (rows * weights)  # through the rows, for all the members
    members = next((count for count in _MEMBERS if passes >= _EPOCHS_A_MEMBER * count**2), _MEMBERS[-1])
    if rows > _MANY_ROWS:
        members = 1
    return members, max(10, min(wanted, int(passes / members)))
