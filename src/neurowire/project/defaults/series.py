"""The network that is suggested for a series: a classical forecast, and beside it a correction that it learns."""

import itertools

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import TimeSeries
from neurowire.data.preparation import Preparation
from neurowire.data.targets.series_values import SeriesValues
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.model.weight_store import WeightStore
from neurowire.network import edits
from neurowire.network.graph import LONGEST_NAME, Network
from neurowire.network.layers import Dense, Flatten, Input, Output
from neurowire.project.defaults import smoothing
from neurowire.project.defaults.suggestion import Suggestion, in_a_row

_MOST_ROWS = 5000  # the latest, that the starting weights are fitted on
_RECENT_CHANGES = 12  # of a target, that the correction sees
_RECENT_INPUTS = 4  # steps of each other column
_PATTERNS = 16
_DRIFTING = 0.5  # a series' usual step, over its whole spread
_PENALTY = 5  # times the pull that pure noise would have on the correction
_PATIENCE = 30
_LIGHT_PENALTY = 0.1  # where there is clearly something to learn
_DEPTHS = 1, 4, 16, 64  # steps back, for the linear effects that smoothing leaves out
_MOST_EFFECTS = 256
_CONVINCING = 8  # the natural logarithm of how much likelier such effects must make the training rows
_LEAST_GAIN = 0.98  # the share of the later errors that they may leave
_MOST_GROWTH = 1.005  # in a step


def suggestion(data: Dataset, preparation: TimeSeries, choices: Choices, usual: Settings) -> Suggestion:
    """The frozen blocks give the forecast that it starts from. The correction starts at 0, and sees only changes in
    what is forecast, since later levels may be unlike any that it trained on.
    """
    if not all(isinstance(target, SeriesValues) for target in preparation.targets):
        return Suggestion(in_a_row(preparation, [Flatten(), Dense(units=32, activation="tanh")], Output()), usual)
    origins, has_curves = _fitted(data, preparation)
    variance = np.mean([np.square(origins[f"{_output(place)}/kernel1"]).sum() for place in _places(preparation)])
    changes = origins["recent changes/bias"].size
    noise = np.sqrt(changes / min(len(data.split.training), _MOST_ROWS))
    decay = float(f"{min(10, (_LIGHT_PENALTY if has_curves else _PENALTY) * noise * variance):.2g}")
    settings = usual.changed(weight_decay=decay, epochs=min(usual.epochs, 100))
    if has_curves:
        settings = settings.changed(epochs=min(4 * usual.epochs, 500), patience=_PATIENCE)
    return Suggestion(_network(preparation, changes, has_curves), settings, origins)


def for_a_fold(start: Model, data: Dataset, preparation: Preparation) -> Model:
    """A model that has not yet trained. Its starting forecast, if it has one, must owe nothing to later rows."""
    if not (isinstance(preparation, TimeSeries) and "smoothing/kernel" in start.origins):
        return start.restarted(preparation)
    origins = {**start.origins, **_fitted(data, preparation)[0]}
    return Model(start.network, preparation, start.settings, WeightStore(origins=origins))


def _places(preparation: TimeSeries) -> range:
    return range(len(preparation.targets))


def _output(place: int) -> str:
    return f"forecast {place + 1}"


def _network(preparation: TimeSeries, changes: int, has_curves: bool) -> Network:
    count = len(preparation.targets)
    built = edits.add(Network(), Input(), "Input")
    for source, name, layer, origin in (
        ("Input", "Window", Flatten(), ""),
        ("Window", "Changes", Dense(units=changes, activation="linear", trainable=False), "recent changes"),
        ("Window", "Average", Dense(units=count, activation="linear", trainable=False), "smoothing"),
        ("Changes", "Patterns", Dense(units=_PATTERNS, activation="tanh"), ""),
        ("Patterns", "Correction", Dense(units=count, activation="linear", kernel_initializer="zeros"), ""),
    ):
        built = edits.connect(edits.add(built, layer, name, origin=origin), source, name)
    built = edits.lock(built, None, "Correction")  # a bias has no penalty, and would become a trend
    built = edits.lock(built, None, "Patterns", not has_curves)
    for place, target in enumerate(preparation.targets):
        own_name = target.name[:LONGEST_NAME].strip() if count > 1 else None
        built = edits.add(built, Output(target=target.name, trainable=False), own_name, origin=_output(place))
        for source in ("Average", "Correction"):
            built = edits.connect(built, source, built.nodes[-1].id)
    return edits.tidy(built)


def _fitted(data: Dataset, preparation: TimeSeries) -> tuple[dict[str, Array], bool]:
    """The frozen blocks' weights, from the training rows alone; and whether their errors show a curved pattern."""
    assert data.timeline
    rows = data.split.training[-_MOST_ROWS:]
    timeline = data.timeline.only(rows)
    series = np.unique(timeline.series, return_inverse=True)[1]
    scaling = preparation.scaling
    x = preparation.encode(data.x[rows]).astype(float)
    flat = x.reshape(len(x), -1)
    count = len(preparation.targets)
    origins = {"smoothing/bias": np.zeros(count)}
    changes = _standardised(_recent_changes(preparation, x), flat)
    has_curves = False
    kernels = []
    for place, target in enumerate(preparation.targets):
        assert isinstance(target, SeriesValues)
        channel = preparation.columns.index(target.name)
        ratio = scaling.scale[channel] / target.scaling.scale[0]  # from the channel's units to the target's
        shift = (scaling.centre[channel] - target.scaling.centre[0]) / target.scaling.scale[0]
        answers = (target.encode(data.targets[target.name][rows])[:, 0] - shift) / ratio
        kernel = np.zeros(preparation.shape)
        kernel[:, channel] = smoothing.weights_for(x[..., channel], answers, timeline)
        kernel = kernel.ravel()
        effects = _linear_effects(flat, answers - flat @ kernel, series, preparation, channel)
        if effects.any() and _is_stable((kernel + effects).reshape(preparation.shape)[:, channel]):
            kernel += effects
        kernels.append(kernel)
        errors = answers - flat @ kernel
        has_curves |= not preparation.are_several and _follow_curves(errors, flat @ changes)
        own = np.eye(count)[:, [place]] * ratio
        origins |= {
            f"{_output(place)}/kernel": own,
            f"{_output(place)}/kernel1": own * np.sqrt(np.square(errors).mean()),
            f"{_output(place)}/bias": np.array([shift]),
        }
    origins |= {
        "smoothing/kernel": np.column_stack(kernels),
        "recent changes/kernel": changes,
        "recent changes/bias": np.zeros(changes.shape[1]),
    }
    return {name: array.astype(np.float32) for name, array in origins.items()}, has_curves


def _latest(preparation: TimeSeries, channel: int, depth: int, as_changes: bool) -> Array:
    """The weights that pick a channel's latest values, or their changes, out of a flattened window: (inputs, picks).

    Changes are counted from their usual size, since a trend is for the smoothing to follow.
    """
    steps, channels = preparation.shape
    picks = np.eye(steps)
    if as_changes:
        picks = np.diff(picks)
        whole_seasons = (steps - 1) // preparation.season * preparation.season
        if whole_seasons >= _RECENT_CHANGES:
            picks -= picks[:, -whole_seasons:].mean(axis=1, keepdims=True)
    return np.kron(picks[:, -depth:], np.eye(channels)[:, [channel]])


def _recent_changes(preparation: TimeSeries, x: Array) -> Array:
    """Each target's, with its last value unless it drifts; and the other columns' latest values."""
    parts = []
    for channel, name in enumerate(preparation.columns):
        if not preparation.find_target(name):
            parts.append(_latest(preparation, channel, _RECENT_INPUTS, as_changes=preparation.are_several))
            continue
        parts.append(_latest(preparation, channel, _RECENT_CHANGES, as_changes=True))
        is_plain = preparation.season == 1 and not preparation.are_several
        if is_plain and np.diff(x[:, -2:, channel]).std() > _DRIFTING:
            parts.append(_latest(preparation, channel, 1, as_changes=False))
    return np.hstack(parts)


def _standardised(picks: Array, flat: Array) -> Array:
    """One that never varies in training is left out."""
    sizes = np.sqrt(np.square(flat @ picks).mean(axis=0))
    return np.asarray(picks / np.where(sizes > 1e-6, sizes, np.inf))


def _linear_effects(flat: Array, errors: Array, series: Array, preparation: TimeSeries, channel: int) -> Array:
    """Weights for what smoothing leaves out, such as a cycle or another column. They are 0 without good evidence."""
    noise = np.sqrt(np.bincount(series, errors**2) / np.bincount(series))[series] + 1e-6
    weighted = flat / noise[:, None]
    others = [other for other in range(preparation.shape[1]) if other != channel]
    # Levels would carry the differences between series into the forecasts.
    forms = [True] if preparation.are_several else [True, False]
    choices = [[(channel, True)]]
    for as_changes in forms if others else ():
        of_others = [(other, as_changes) for other in others]
        choices += [of_others, [(channel, True), *of_others]]

    best = np.zeros(flat.shape[1])
    most = float(_CONVINCING)
    for chosen, depth in itertools.product(choices, _DEPTHS):
        if depth * len(chosen) <= _MOST_EFFECTS:
            picks = np.hstack([_latest(preparation, one, depth, as_changes) for one, as_changes in chosen])
            picks = _standardised(picks, weighted)
            weights, evidence = _ridge(weighted @ picks, errors / noise)
            if evidence > most and _holds_later(weighted @ picks, errors / noise):
                best = picks @ weights
                most = evidence
    return best


def _follow_curves(errors: Array, seen: Array) -> bool:
    """Whether the errors depend on what the correction sees, in a way that no weighted sum could follow."""
    bent = np.tanh(seen[:, : _MOST_EFFECTS // 2])
    curves = np.hstack([bent, bent**2 - np.square(bent).mean(axis=0)])
    return _ridge(curves, errors)[1] > _CONVINCING and _holds_later(curves, errors)


def _holds_later(x: Array, y: Array) -> bool:
    """Whether what the earlier rows show lowers the later rows' errors. A few wild rows can fool the likelihood."""
    cut = len(y) * 2 // 3
    weights, _ = _ridge(x[:cut], y[:cut])
    return bool(np.abs(y[cut:] - x[cut:] @ weights).sum() < _LEAST_GAIN * np.abs(y[cut:]).sum())


def _is_stable(weights: Array) -> bool:
    """Whether forecasts that are made from each other stay in bounds, and do not grow at every step."""
    of_changes = -np.cumsum(weights)[:-1]
    return bool(np.abs(np.roots([1, *-of_changes[::-1]])).max() < _MOST_GROWTH)


def _ridge(x: Array, y: Array) -> tuple[Array, float]:
    """With the penalty that makes y likeliest, and the logarithm of how much likelier it then is than with no x."""
    variances, axes = np.linalg.eigh(x.T @ x)
    variances = variances.clip(0)
    along = axes.T @ (x.T @ y)
    penalties = np.logspace(-3, 4, 15)[:, None]
    unexplained = 1 - (along**2 / (variances + penalties)).sum(axis=1) / (y @ y or 1)
    evidence = -(len(y) * np.log(unexplained.clip(1e-9)) + np.log1p(variances / penalties).sum(axis=1)) / 2
    return axes @ (along / (variances + penalties[evidence.argmax()])), float(evidence.max())
