"""DINOv2's published weights, as its block's layers take them."""

import re
from collections.abc import Collection

import numpy as np

from neurowire.arrays import Array
from neurowire.exchange.published.imagenet import DEVIATION, MEAN, first_layers
from neurowire.exchange.published.tensors import Arrays, Tensors
from neurowire.network.layers import DINOv2

_WIDTH = DINOv2.channels_inside
_SIDE = 37  # patches along each side of the pictures that it learned positions for
_MOST_POSITIONS = 100_000  # for all the sizes that one project asks for. Only an altered file asks for more
_POSITIONS = re.compile(r"position (\d\d?)x(\d\d?)")


def converted(saved: Tensors, wanted: Collection[str]) -> Arrays:
    yield from _patches(saved)
    yield from _positions(saved, wanted)
    for number in range(DINOv2.depth):
        yield from _transformer(saved, f"encoder.layer.{number}", str(number + 1))
    yield from saved.layer_norm("layernorm", "norm", _WIDTH)


def _patches(saved: Tensors) -> Arrays:
    name = "embeddings.patch_embeddings.projection"
    kernel = saved.take(f"{name}.weight", _WIDTH, 3, DINOv2.patch, DINOv2.patch)
    bias = saved.take(f"{name}.bias", _WIDTH)
    yield from first_layers("patches", kernel)
    yield "patches/bias", bias
    yield "patches grey/bias", bias + kernel.sum(axis=(2, 3)) @ ((MEAN.mean() - MEAN) / DEVIATION)  # the means differ


def _positions(saved: Tensors, wanted: Collection[str]) -> Arrays:
    """The step before the patches is all zeros, so its position can hold the class token too."""
    table = saved.take("embeddings.position_embeddings", 1, 1 + _SIDE**2, _WIDTH)[0]
    first = table[:1] + saved.take("embeddings.cls_token", 1, 1, _WIDTH)[0]
    grid = table[1:].reshape(_SIDE, _SIDE, _WIDTH)
    sizes = list(filter(None, map(_POSITIONS.fullmatch, wanted)))
    if sum(int(asked[1]) * int(asked[2]) for asked in sizes) > _MOST_POSITIONS:
        raise ValueError("too many positions")
    for asked in sizes:
        down, across = (_bicubic(int(side), _SIDE) for side in asked.groups())
        resized = np.einsum("ay,bx,yxc->abc", down, across, grid, optimize=True)
        yield f"{asked[0]}/embeddings", np.concatenate([first, resized.reshape(-1, _WIDTH)])


def _bicubic(new: int, old: int) -> Array:
    """A (new, old) matrix that resamples as PyTorch does: Keys' kernel with a = −0.75, and the ends repeated."""
    a = -0.75
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    taps = np.floor(centres).astype(int)[:, None] + np.arange(-1, 3)
    x = np.abs(taps - centres[:, None])
    shares = np.where(x <= 1, (a + 2) * x**3 - (a + 3) * x**2 + 1, a * (x**3 - 5 * x**2 + 8 * x - 4))
    matrix = np.zeros((new, old))
    np.add.at(matrix, (np.arange(new)[:, None], taps.clip(0, old - 1)), shares)
    return matrix


def _transformer(saved: Tensors, name: str, block: str) -> Arrays:
    """It scales each half's result before adding it, which is the same as scaling that half's last weights."""
    first_scale, second_scale = (saved.take(f"{name}.layer_scale{half}.lambda1", _WIDTH) for half in (1, 2))
    yield from saved.layer_norm(f"{name}.norm1", f"{block} norm 1", _WIDTH)
    for part in ("query", "key", "value"):
        yield from saved.linear(f"{name}.attention.attention.{part}", f"{block} attention/{part}_", _WIDTH, _WIDTH)
    yield from saved.linear(f"{name}.attention.output.dense", f"{block} attention/output_", _WIDTH, _WIDTH, first_scale)
    yield from saved.layer_norm(f"{name}.norm2", f"{block} norm 2", _WIDTH)
    yield from saved.linear(f"{name}.mlp.fc1", f"{block} dense 1/", _WIDTH, 4 * _WIDTH)
    yield from saved.linear(f"{name}.mlp.fc2", f"{block} dense 2/", 4 * _WIDTH, _WIDTH, second_scale)
