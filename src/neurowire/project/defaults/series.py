"""The network that is suggested for a series."""

import numpy as np

from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import TimeSeries
from neurowire.data.targets import Numbers
from neurowire.model.settings import Settings
from neurowire.network import edits
from neurowire.network.layers import (
    Conv1D,
    Dense,
    Flatten,
    Output,
)
from neurowire.project.defaults.suggestion import Suggestion, in_a_row

_DRIFTING = 0.25  # a series' usual step, over its whole spread


def suggestion(data: Dataset, preparation: TimeSeries, choices: Choices, usual: Settings) -> Suggestion:
    """It starts by repeating the last value, along a wire of its own, and learns a correction. Where the series
    drifts, the correction sees only its changes, since later levels may be unlike any that it trained on.
    """
    if not all(isinstance(target, Numbers) and target.is_linear for target in preparation.targets):
        return Suggestion(in_a_row(preparation, [Flatten(), Dense(units=32, activation="tanh")], Output()), usual)
    x = preparation.encode(data.x[data.split.training[-2000:]])
    width = preparation.shape[1]
    steps = np.diff(x, axis=1).std(axis=(0, 1))
    drifts = steps.min() < _DRIFTING
    changes = Conv1D(filters=width, kernel_size=2, activation="linear", trainable=False)
    built = in_a_row(
        preparation, [*([changes] if drifts else []), Flatten(), Dense(units=32, activation="tanh")], Output()
    )
    origins = {"changes/kernel": np.array([-1, 1])[:, None, None] * np.diag(0.3 / np.maximum(steps, 1e-3))}
    origin_of = {built.nodes[1].id: "changes"} if drifts else {}
    for node, target in zip(built.nodes[-len(preparation.targets) :], preparation.targets, strict=True):
        assert isinstance(target, Numbers)
        place = preparation.columns.index(target.name)
        name = f"last value {node.id}"
        shift = preparation.scaling.centre[place] - target.scaling.centre[0]
        origins[f"{name}/kernel1"] = (
            np.eye(width)[:, [place]] * preparation.scaling.scale[place] / target.scaling.scale[0]
        )
        origins |= {f"{name}/kernel": np.zeros((32, 1)), f"{name}/bias": np.array([shift / target.scaling.scale[0]])}
        built = edits.lock(edits.connect(built, "Input", node.id), "Input", node.id, bool(drifts))
        origin_of[node.id] = name
    built = built.changed(nodes=tuple(node.changed(origin=origin_of.get(node.id, "")) for node in built.nodes))
    built = edits.rename(built, built.nodes[1].id, "Changes") if drifts else built
    decay = float(f"{min(1, 4 * float(steps.min()) ** 2 / len(data.split.training)):.2g}")
    usual = usual.changed(learning_rate=0.001 if drifts else 0.003, weight_decay=decay, epochs=min(usual.epochs, 200))
    return Suggestion(edits.tidy(built), usual, {name: array.astype(np.float32) for name, array in origins.items()})
