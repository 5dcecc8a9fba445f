"""A pretrained model's published weights, as the arrays that its blocks start from."""

from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np

from neurowire.arrays import Array
from neurowire.data.published.models import DINOV2, GPT2, MINILM, RESNET, PublishedModel
from neurowire.errors import DataError
from neurowire.exchange.published import dinov2, gpt2, minilm, resnet
from neurowire.exchange.published.tensors import UNREADABLE, Arrays, Tensors, opened

# Each is given the file, and the origins that are wanted, without the model's prefix.
CONVERTERS: dict[PublishedModel, Callable[[Tensors, Collection[str]], Arrays]] = {
    RESNET: resnet.converted,
    DINOV2: dinov2.converted,
    MINILM: minilm.converted,
    GPT2: gpt2.converted,
}


def origins(model: PublishedModel, path: Path, wanted: Collection[str]) -> dict[str, Array]:
    """The arrays of the blocks that have the `wanted` origins."""
    blocks = {origin.removeprefix(model.prefix) for origin in wanted if origin.startswith(model.prefix)}
    try:
        with opened(path) as saved:
            return {
                model.prefix + name: np.ascontiguousarray(array, np.float32)
                for name, array in CONVERTERS[model](saved, blocks)
                if name.rpartition("/")[0] in blocks
            }
    except UNREADABLE:
        raise DataError(f"{path}: it is not a .safetensors file of {model.title}’s weights.") from None


def is_resnet(path: Path) -> bool:
    try:
        with opened(path) as saved:
            return "conv1.weight" in saved
    except UNREADABLE:
        return False
