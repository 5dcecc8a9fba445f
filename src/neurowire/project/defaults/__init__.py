"""A network and settings that suit some data."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.kinded import look_up
from neurowire.data.kinds import (
    NumericPictures,
    Pictures,
    RunningText,
    Sequences,
    TableRows,
    TextRows,
    TimeSeries,
    Vectors,
)
from neurowire.data.preparation import DataKind, Preparation
from neurowire.errors import NetworkError
from neurowire.model.settings import Settings
from neurowire.network import edits
from neurowire.network.graph import LONGEST_NAME, Network
from neurowire.network.layer import Layer
from neurowire.network.layers import (
    Column,
    Dense,
    DINOv2,
    Embedding,
    Flatten,
    Input,
    MiniLM,
    Output,
    Pretrained,
    Residual,
    Transformer,
)
from neurowire.network.lowering import Lowered
from neurowire.project.defaults import pictures, recordings, series, tables, text, words
from neurowire.project.defaults.suggestion import Suggestion, dense_layers, in_a_row

_ENOUGH_STEPS = 2_000


def network(preparation: Preparation, hidden: Sequence[Layer] | None, output: Output) -> Network:
    if not isinstance(hidden, Sequence | None):
        raise NetworkError("hidden must be a list of layers, such as [nw.Dense(units=64)].")
    layers: list[Layer] = []
    arriving = None
    for layer in _usual_layers(preparation) if hidden is None else hidden:
        if not isinstance(layer, Transformer):
            arriving = None
        elif arriving is None:  # one Transformer gives the next the shape that it got
            arriving = _shape_after(layers, preparation)
        takes_its_size = isinstance(layer, Pretrained | DINOv2 | Transformer)
        layers.append(suited(layer, Network(), preparation, arriving)[0] if takes_its_size else layer)
    return in_a_row(preparation, layers, output)


def takes_ids(hidden: Sequence[Layer] | None) -> bool:
    return isinstance(hidden, Sequence) and any(isinstance(layer, Embedding | MiniLM) for layer in hidden)


def _shape_after(layers: Sequence[Layer], preparation: Preparation) -> tuple[int, ...] | None:
    chain = edits.chain([Input(), *layers])
    _, last = chain.ends(chain.shown.nodes[-1].id)
    return Lowered(chain, preparation, batch=1).shapes.get(last)


def suited(
    layer: Layer, network: Network, preparation: Preparation, arriving: tuple[int, ...] | None
) -> tuple[Layer, str | None]:
    """A new block and its name: a Column takes the first column that is not in use, and an Output the first target."""
    if set_up := look_up(BY_DATA, preparation).set_up:
        layer = set_up(layer, arriving)
    if isinstance(layer, Pretrained | DINOv2):
        return pictures.sized_for(layer, arriving or preparation.shape), None
    if isinstance(layer, Residual) and arriving:
        return layer.changed(filters=min(4096, arriving[-1])), None
    if isinstance(layer, Transformer) and arriving:
        return layer.changed(channels=min(65_536, arriving[-1])), None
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


def with_other_layers(old: Network, preparation: Preparation, recurrent: bool) -> Network:
    """The other kind of network for sequences, with ids that `old` has never used."""
    new = network(preparation, recordings.for_sequences(recurrent), Output())
    for kind in (Input, Output):
        before, after = ([node for node in one.nodes if isinstance(node.layer, kind)] for one in (old, new))
        if len(before) == len(after) == 1 and before[0].name not in {node.name for node in new.nodes}:
            new = edits.rename(new, after[0].id, before[0].name)
    return edits.paste(Network(next_id=old.next_id), new)


def for_other_layers(old: Network, own: Settings, data: Dataset | None) -> Settings:
    """The settings to go with `with_other_layers`. A penalty that was chosen for fixed features would not suit it."""
    if data is None or not any(node.origin for node in old.nodes):
        return own
    kept = {"class_weight": own.class_weight, "decisions": own.decisions, "seed": own.seed}
    return recordings.settings_for_sequences(settings(data)).changed(**kept)


def _usual_layers(preparation: Preparation) -> list[Layer]:
    if not preparation.has_answers:  # an autoencoder
        flat = [Flatten()] if "steps" in preparation.axes else []
        return [*flat, Dense(units=128), Dense(units=12, activation="linear"), Dense(units=128)]
    return look_up(BY_DATA, preparation).layers(preparation.shape)


def settings(data: Dataset) -> Settings:
    rows = len(data.split.training)
    batch = 64 if rows >= 10_000 else 32
    return Settings(batch_size=batch, epochs=min(500, max(10, _ENOUGH_STEPS // math.ceil(rows / batch))))


def for_data(data: Dataset, preparation: Preparation, choices: Choices) -> Suggestion:
    usual = settings(data).changed(class_weight="balanced" if choices.balanced else "equal")
    if not preparation.has_answers:
        return Suggestion(network(preparation, None, Output()), usual)
    # On a busy computer, BLAS's threads spin waiting for each other, and a second's work can take a minute.
    with threadpool_limits(1, "blas"):
        return look_up(BY_DATA, preparation).suggestion(data, preparation, choices, usual)


class Defaults(NamedTuple):
    layers: Callable[[tuple[int, ...]], list[Layer]]  # hidden ones, for arrays from Python
    suggestion: Callable[[Dataset, Any, Choices, Settings], Suggestion]  # for a file of data
    set_up: Callable[[Layer, tuple[int, ...] | None], Layer] | None = None  # a new block, given the shape arriving


BY_DATA: dict[DataKind, Defaults] = {
    TableRows: Defaults(dense_layers, tables.suggestion),
    TextRows: Defaults(dense_layers, words.suggestion),
    Vectors: Defaults(dense_layers, tables.suggestion),
    Sequences: Defaults(lambda shape: recordings.for_sequences(recurrent=False), recordings.suggestion),
    TimeSeries: Defaults(lambda shape: recordings.for_sequences(recurrent=False), series.suggestion),
    RunningText: Defaults(lambda shape: text.layers(text.SMALLEST), text.suggestion, text.suited),
    Pictures: Defaults(pictures.picture_layers, pictures.suggestion),
    NumericPictures: Defaults(pictures.picture_layers, pictures.suggestion),
}
