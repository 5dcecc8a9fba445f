"""A network and settings that suit some data."""

import math
from collections.abc import Sequence

import numpy as np

from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.errors import NetworkError
from neurowire.network import edits
from neurowire.network.graph import LONGEST_NAME, Network
from neurowire.network.layer import Layer
from neurowire.network.layers import GRU, Column, Conv1D, Conv2D, Dense, Input, MaxPool2D, Output, Residual
from neurowire.training.settings import Settings

_ENOUGH_STEPS = 2_000
_WILD = 8  # standard deviations: with a target beyond this, squared error would learn little else


def network(preparation: Preparation, hidden: Sequence[Layer] | None, output: Output) -> Network:
    if not isinstance(hidden, Sequence | None):
        raise NetworkError("hidden must be a list of layers, such as [nw.Dense(units=64)].")
    built = edits.chain([Input(), *(_hidden(preparation.shape) if hidden is None else hidden)])
    last, several = built.shown.nodes[-1].id, len(preparation.targets) > 1
    for target in preparation.targets:
        built = edits.add(
            built, output.changed(target=target.name), target.name[:LONGEST_NAME].strip() if several else None
        )
        built = edits.connect(built, last, built.nodes[-1].id)
    return edits.tidy(built)


def suited(
    layer: Layer, network: Network, preparation: Preparation, arriving: tuple[int, ...] | None
) -> tuple[Layer, str | None]:
    """A new block and its name: a Column takes the first column that is not in use, and an Output the first target."""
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


def _hidden(shape: tuple[int, ...]) -> list[Layer]:
    if len(shape) == 2:
        return [
            Conv1D(filters=32, kernel_size=5, padding="same"),
            Conv1D(filters=32, kernel_size=5, padding="same"),
            GRU(units=32),
        ]
    if len(shape) < 3 or min(shape[:2]) < 8:
        return [Dense(units=64), Dense(units=64)]
    layers: list[Layer] = []
    for halving in range(max(1, int(math.log2(min(shape[:2]) / 6)))):
        layers += [Conv2D(filters=min(64, 16 * 2**halving), padding="same"), MaxPool2D()]
    return [*layers, Dense(units=64)]


def settings(data: Dataset) -> Settings:
    rows = len(data.split.training)
    batch = 64 if rows >= 10_000 else 32
    return Settings(batch_size=batch, epochs=min(500, max(10, _ENOUGH_STEPS // math.ceil(rows / batch))))


def for_a_table(data: Dataset, preparation: Preparation, balanced: bool) -> tuple[Network, Settings]:
    """Small tables overfit at once, and their few validation rows are a poor guide to when to stop. So the weights
    are held back as if by a few imaginary rows, which matter less as the real ones grow."""
    training, inputs = data.split.training, preparation.shape[0]
    rows = len(training)
    built = network(preparation, [Dense(units=64 if rows < 20_000 else 128, activation="gelu")] * 2, Output())
    for target in (target for target in preparation.targets if target.scaling):
        if np.abs(target.encode(data.targets[target.name][training])).max() > _WILD:
            node = next(n for n in built.nodes if isinstance(n.layer, Output) and n.layer.target == target.name)
            built = edits.configure(built, node.id, loss="huber")
    batch = 32 if rows < 3000 else 64 if rows < 50_000 else 256
    return built, Settings(
        epochs=max(10 if rows > 200_000 else 30, min(300, round(2500 * batch / rows, -1))),
        batch_size=batch,
        weight_decay=float(f"{min(0.05, min(10, 0.8 * inputs) / rows):.2g}"),
        class_weight="balanced" if balanced else "equal",
    )
