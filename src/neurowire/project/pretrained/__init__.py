"""Giving pretrained blocks their weights."""

import contextlib
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from neurowire.arrays import Array
from neurowire.data.published import finding
from neurowire.data.published.models import MODELS, RESNET, PublishedModel
from neurowire.model.weight_store import WeightStore
from neurowire.network.graph import Network
from neurowire.project import downloads


def allowing(weights: str | os.PathLike[str] | None, download: bool) -> contextlib.AbstractContextManager[None]:
    """Inside, models come from the folder or file `weights`, or else from the cache, or by download if that is true."""
    chosen = Path(weights) if weights else None
    return finding.supplying(finding.Supply(chosen, downloads.fetch_model if download else None))


def models_among(origins: Collection[str]) -> list[PublishedModel]:
    return [model for model in MODELS.values() if any(origin.startswith(model.prefix) for origin in origins)]


def models_in(network: Network) -> list[PublishedModel]:
    return models_among({node.origin for node in network.nodes})


def is_added(before: Network, after: Network) -> bool:
    """Whether an edit brings in any pretrained block."""
    return bool(models_among({node.origin for node in after.nodes} - {node.origin for node in before.nodes}))


def supply(store: WeightStore, network: Network) -> None:
    """Add the pretrained weights that the network's blocks start from, if the store lacks any."""
    lacking = store.lacking_origins(network)
    for model in models_among(lacking):
        store.add_origins(read(model, finding.weights_file(model), lacking))


def read(model: PublishedModel, file: Path, wanted: Collection[str]) -> dict[str, Array]:
    from neurowire.exchange import published

    origins = published.origins(model, file, wanted)
    if finding.present_supply().chosen:
        finding.remember(model, file)
    return origins


def with_weights(options: Mapping[str, Any], weights: str | os.PathLike[str] | None) -> dict[str, Any]:
    """Data options, with what follows from being given a model's weights."""
    if not weights:
        return dict(options)
    from neurowire.exchange import published

    is_resnet = published.is_resnet(finding.weights_in(Path(weights)))
    model = {"pretrained_model": RESNET.name} if is_resnet else {}
    return {**model, **options, "pretrained": True}
