"""Giving an imported network data and a target, while keeping what it knows."""

from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.errors import DataError
from neurowire.evaluation.predictions import Predictions
from neurowire.exchange.published.imagenet import DEVIATION, MEAN
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.network import edits
from neurowire.network.graph import Network
from neurowire.network.layers import Input, Output, Rescaling, Reshape
from neurowire.network.lowering import Lowered
from neurowire.project import defaults
from neurowire.wording import counted, shape_text

FURTHER_RATE = 0.0003  # gentle, so as not to undo what it has learned
# How pictures are commonly scaled for a network, from 0 to 1: a mean to take away, and what to divide by.
_PIXEL_SCALES: dict[str, tuple[Any, Any]] = {
    "0 to 1": (0, 1),
    "0 to 255": (0, 1 / 255),
    "−1 to 1": (0.5, 0.5),
    "As MNIST": (0.1307, 0.3081),
    "As ImageNet": (MEAN, DEVIATION),
}


def within_memory(settings: Settings, network: Network, preparation: Preparation) -> Settings:
    """With a smaller batch, if a network from elsewhere is too large to train with the usual one."""
    batch = settings.batch_size
    while batch >= 1 and Lowered(network, preparation, batch).blocker:
        batch //= 2
    return settings.changed(batch_size=batch) if batch else settings


def to_data(model: Model, data: Dataset, preparation: Preparation) -> Model:
    """Our preparation scales the data, so a Rescaling block puts it back as the network knows it."""
    wanted = model.preparation.shape
    (target, *others) = preparation.targets
    if (
        others
        or np.prod(preparation.shape) != np.prod(wanted)
        or (len(wanted) == len(preparation.shape) and wanted != preparation.shape)
    ):
        given = (
            counted(len(preparation.targets), "target") if others else f"examples of {shape_text(preparation.shape)}"
        )
        raise DataError(f"it has {given}, and this network takes {shape_text(wanted)} and has one output.")
    if model.preparation.is_fixed:  # it has had other data
        added = [node.id for node in model.network.nodes if node.origin.startswith(("Own units", "Pixels "))]
        model = model.restarted().changed(edits.remove(model.network, added), model.settings).restarted()
    network = model.network
    for node in (node for node in network.nodes if isinstance(node.layer, Output)):
        assert isinstance(node.layer, Output)
        activation = target.imported_activation(node.layer.neuron_count(model.preparation)) or node.layer.activation
        network = edits.configure(network, node.id, target=target.name, activation=activation)
    target = target.as_an_imported_network_gives_it()
    preparation = preparation.model_copy(
        update={"targets": (target,), "channels_first": model.preparation.channels_first, "is_fixed": True}
    )
    if wanted != preparation.shape:
        network = _after_the_input(network, Reshape(target_shape=wanted), "Reshape")
    settings = defaults.settings(data)
    settings = settings.changed(learning_rate=FURTHER_RATE, epochs=max(2, settings.epochs // 5))
    settings = within_memory(settings, network, preparation)

    def rescaled(name: str, scale: Array, offset: Array) -> Model:
        if (scale == 1).all() and not offset.any():
            return Model(network, preparation, settings, model.keeper.stored())
        model.store.add_origins(
            {f"{name}/scale": scale.astype(np.float32), f"{name}/offset": offset.astype(np.float32)}
        )
        return Model(_after_the_input(network, Rescaling(), name, name), preparation, settings, model.keeper.stored())

    if own_units := preparation.undo_encoding():
        return rescaled("Own units", *own_units)
    rows = data.split.training[:: max(1, len(data.split.training) // 300)]
    best = None
    most = -1.0
    for name, (mean, deviation) in _PIXEL_SCALES.items():
        if np.size(mean) in (1, preparation.shape[-1]):
            ones = np.ones(preparation.shape[-1])
            trial = rescaled(f"Pixels {name.lower()}", ones / deviation, -ones * mean / deviation)
            metric = target.metrics[0]
            if trial.lowered.blocker or metric.scale != "share":
                return trial
            said = trial.predict(data.x[rows])[target.name]
            right = metric.value(Predictions.of(target, said, data.targets[target.name][rows])) or 0
            if right > most + 0.03:
                best = trial
                most = right
    assert best
    return best


def _after_the_input(network: Network, layer: Rescaling | Reshape, name: str, origin: str = "") -> Network:
    start = next(node.id for node in network.nodes if isinstance(node.layer, Input))
    new = network.next_id
    network = edits.add(network, layer, name, origin=origin)
    for wire in network.wires_out_of(start):
        network = edits.reconnect(network, start, wire.target, new)
    return edits.tidy(edits.connect(network, start, new))
