"""Giving a Pretrained block its weights."""

from pathlib import Path

from neurowire.arrays import Array
from neurowire.network.graph import Network
from neurowire.network.layers.pretrained import RESNET
from neurowire.project import downloads


def is_used_by(network: Network) -> bool:
    return any(node.origin.startswith(RESNET) for node in network.nodes)


def weights(file: Path | None = None) -> dict[str, Array]:
    """From a file, or else from Hugging Face, by way of its cache."""
    from neurowire.exchange import resnet

    found = file or downloads.resnet(may_download=True)
    assert found
    return resnet.origins(found)
