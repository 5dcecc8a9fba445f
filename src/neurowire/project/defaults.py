"""A network and settings that suit some data."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.kinded import look_up
from neurowire.data.kinds import NumericPictures, Pictures, Sequences, TableRows, TimeSeries, Vectors
from neurowire.data.preparation import DataKind, Preparation
from neurowire.data.targets import Numbers
from neurowire.errors import NetworkError
from neurowire.model.settings import Settings
from neurowire.network import edits
from neurowire.network.assembly import Assembly
from neurowire.network.graph import LONGEST_NAME, Network
from neurowire.network.layer import Layer
from neurowire.network.layers import (
    GRU,
    BatchNormalization,
    Column,
    Conv1D,
    Conv2D,
    Dense,
    Dropout,
    Flatten,
    GlobalAveragePooling1D,
    Input,
    MaxPool2D,
    Output,
    Pretrained,
    Residual,
)

_ENOUGH_STEPS = 2_000
_DRIFTING = 0.25  # a series' usual step, over its whole spread
_WILD = 8  # standard deviations: with a target beyond this, squared error would learn little else


def network(preparation: Preparation, hidden: Sequence[Layer] | None, output: Output) -> Network:
    if not isinstance(hidden, Sequence | None):
        raise NetworkError("hidden must be a list of layers, such as [nw.Dense(units=64)].")
    layers = [
        suited(one, Network(), preparation, None)[0] if isinstance(one, Pretrained) else one
        for one in (_usual_layers(preparation) if hidden is None else hidden)
    ]
    built = edits.chain([Input(), *layers])
    _, last = built.ends(built.shown.nodes[-1].id)
    assembly = Assembly(built)
    for target in preparation.targets:
        name = target.name[:LONGEST_NAME].strip() if len(preparation.targets) > 1 else None
        assembly.connect(last, assembly.add(output.changed(target=target.name), name))
    return edits.tidy(assembly.network())


def suited(
    layer: Layer, network: Network, preparation: Preparation, arriving: tuple[int, ...] | None
) -> tuple[Layer, str | None]:
    """A new block and its name: a Column takes the first column that is not in use, and an Output the first target."""
    if isinstance(layer, Pretrained):
        return layer.changed(channels=1 if (arriving or preparation.shape)[-1] == 1 else 3), None
    if isinstance(layer, Residual) and arriving:
        return layer.changed(filters=min(4096, arriving[-1])), None
    if isinstance(layer, Column | Output):
        option = "column" if isinstance(layer, Column) else "target"
        names = preparation.input_names if option == "column" else [target.name for target in preparation.targets]
        used = {
            getattr(node.layer, option) or name
            for node in network.nodes
            if type(node.layer) is type(layer)
            for name in names[:1]
        }
        free = next((name for name in names if name not in used), None)
        if free and (option == "column" or len(names) > 1):
            return layer.changed(**{option: free}), free[:LONGEST_NAME].strip() or None
    return layer, None


def for_sequences(recurrent: bool) -> list[Layer]:
    """Convolutions and their average learn from a few sequences far more surely than a recurrent layer does."""
    if recurrent:
        return [GRU(units=64), Dropout(rate=0.2)]
    return [
        Conv1D(filters=64, kernel_size=5, padding="same"),
        Conv1D(filters=64, kernel_size=3, padding="same"),
        GlobalAveragePooling1D(),
        Dropout(rate=0.2),
    ]


def with_other_layers(old: Network, preparation: Preparation, recurrent: bool) -> Network:
    """The other kind of network for sequences, with ids that `old` has never used."""
    new = network(preparation, for_sequences(recurrent), Output())
    for kind in (Input, Output):
        before, after = ([node for node in one.nodes if isinstance(node.layer, kind)] for one in (old, new))
        if len(before) == len(after) == 1 and before[0].name not in {node.name for node in new.nodes}:
            new = edits.rename(new, after[0].id, before[0].name)
    return edits.paste(Network(next_id=old.next_id), new)


def _usual_layers(preparation: Preparation) -> list[Layer]:
    if not preparation.has_answers:  # an autoencoder
        flat = [Flatten()] if "steps" in preparation.axes else []
        return [*flat, Dense(units=128), Dense(units=12, activation="linear"), Dense(units=128)]
    return look_up(BY_DATA, preparation).layers(preparation.shape)


def _dense_layers(shape: tuple[int, ...]) -> list[Layer]:
    return [Dense(units=64), Dense(units=64)]


def _picture_layers(shape: tuple[int, ...]) -> list[Layer]:
    if min(shape[:2]) < 8:
        return _dense_layers(shape)
    layers: list[Layer] = []
    for halving in range(max(1, int(math.log2(min(shape[:2]) / 3.5)))):
        layers += [Conv2D(filters=min(64, 16 * 2**halving), padding="same"), MaxPool2D(), BatchNormalization()]
    return [*layers, Dropout(rate=0.3)]


def settings(data: Dataset) -> Settings:
    rows = len(data.split.training)
    batch = 64 if rows >= 10_000 else 32
    return Settings(batch_size=batch, epochs=min(500, max(10, _ENOUGH_STEPS // math.ceil(rows / batch))))


@dataclass(frozen=True)
class Suggestion:
    network: Network
    settings: Settings
    origins: Mapping[str, Array] = field(default_factory=dict)


def for_data(data: Dataset, preparation: Preparation, choices: Choices) -> Suggestion:
    usual = settings(data).changed(class_weight="balanced" if choices.balanced else "equal")
    if not preparation.has_answers:
        return Suggestion(network(preparation, None, Output()), usual)
    return look_up(BY_DATA, preparation).suggestion(data, preparation, choices, usual)


def _for_sequences(data: Dataset, preparation: Preparation, choices: Choices, usual: Settings) -> Suggestion:
    usual = usual.changed(optimizer="adamw", weight_decay=0.05, schedule="one_cycle", epochs=min(usual.epochs, 100))
    return Suggestion(network(preparation, None, Output()), usual)


def _for_pictures(data: Dataset, preparation: Preparation, choices: Choices, usual: Settings) -> Suggestion:
    if choices.pretrained:
        built = network(preparation, [Pretrained(), Dropout(rate=0.2)], Output(kernel_initializer="zeros"))
        return Suggestion(built, usual.changed(epochs=min(usual.epochs, 40), weight_decay=0.003))
    if min(preparation.shape[:2]) >= 12:
        usual = usual.changed(shift=0.08, rotation=8)
    return _for_sequences(data, preparation, choices, usual)


def _for_a_series(data: Dataset, preparation: TimeSeries, choices: Choices, usual: Settings) -> Suggestion:
    """It starts by repeating the last value, along a wire of its own, and learns a correction. Where the series
    drifts, the correction sees only its changes, since later levels may be unlike any that it trained on.
    """
    if not all(isinstance(target, Numbers) and target.is_linear for target in preparation.targets):
        return Suggestion(network(preparation, None, Output()), usual)  # no wire could repeat the last value
    x = preparation.encode(data.x[data.split.training[-2000:]])
    width = preparation.shape[1]
    steps = np.diff(x, axis=1).std(axis=(0, 1))
    drifts = steps.min() < _DRIFTING
    changes = Conv1D(filters=width, kernel_size=2, activation="linear", trainable=False)
    built = network(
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


def _for_a_table(data: Dataset, preparation: Preparation, choices: Choices, usual: Settings) -> Suggestion:
    """Small tables overfit at once, and their few validation rows are a poor guide to when to stop. So the weights
    are held back as if by a few imaginary rows, which matter less as the real ones grow."""
    training = data.split.training
    inputs = preparation.shape[0]
    rows = len(training)
    built = network(preparation, [Dense(units=64 if rows < 20_000 else 128, activation="gelu")] * 2, Output())
    for target in preparation.targets:
        if target.largest_square(target.encode(data.targets[target.name][training])) > _WILD**2:
            node = next(n for n in built.nodes if isinstance(n.layer, Output) and n.layer.target == target.name)
            built = edits.configure(built, node.id, loss="huber")
    batch = 32 if rows < 3000 else 64 if rows < 50_000 else 256
    suited_settings = Settings(
        epochs=max(10 if rows > 200_000 else 30, min(300, round(2500 * batch / rows, -1))),
        batch_size=batch,
        weight_decay=float(f"{min(0.05, min(10, 0.8 * inputs) / rows):.2g}"),
        class_weight=usual.class_weight,
    )
    return Suggestion(built, suited_settings)


class Defaults(NamedTuple):
    layers: Callable[[tuple[int, ...]], list[Layer]]  # hidden ones, for arrays from Python
    suggestion: Callable[[Dataset, Any, Choices, Settings], Suggestion]  # for a file of data


BY_DATA: dict[DataKind, Defaults] = {
    TableRows: Defaults(_dense_layers, _for_a_table),
    Vectors: Defaults(_dense_layers, _for_a_table),
    Sequences: Defaults(lambda shape: for_sequences(recurrent=False), _for_sequences),
    TimeSeries: Defaults(lambda shape: for_sequences(recurrent=False), _for_a_series),
    Pictures: Defaults(_picture_layers, _for_pictures),
    NumericPictures: Defaults(_picture_layers, _for_pictures),
}
