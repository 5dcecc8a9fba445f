"""DistilGPT2's published weights, under the names of the blocks in the `gpt2` example."""

from collections.abc import Collection

import numpy as np

from neurowire.data.published.models import GPT2
from neurowire.exchange.published.tensors import Arrays, Tensors

_WIDTH = 768
_TOKENS = 50_257
_DEPTH = 6


def converted(saved: Tensors, wanted: Collection[str]) -> Arrays:
    yield "Embedding/embeddings", saved.take("wte.weight", _TOKENS, _WIDTH)
    yield "Position/embeddings", saved.take("wpe.weight", GPT2.most_tokens, _WIDTH)
    for number in range(_DEPTH):
        yield from _transformer(saved, f"h.{number}", f"Transformer {number + 1}")
    yield from saved.layer_norm("ln_f", "Layer norm", _WIDTH)


def _transformer(saved: Tensors, name: str, block: str) -> Arrays:
    yield from saved.layer_norm(f"{name}.ln_1", f"{block} norm 1", _WIDTH)
    for array, side_by_side in _dense(saved, f"{name}.attn.c_attn", "", _WIDTH, 3 * _WIDTH):
        for part, third in zip(("query", "key", "value"), np.split(side_by_side, 3, axis=-1), strict=True):
            yield f"{block} attention/{part}_{array}", third
    yield from _dense(saved, f"{name}.attn.c_proj", f"{block} attention/output_", _WIDTH, _WIDTH)
    yield from saved.layer_norm(f"{name}.ln_2", f"{block} norm 2", _WIDTH)
    yield from _dense(saved, f"{name}.mlp.c_fc", f"{block} dense 1/", _WIDTH, 4 * _WIDTH)
    yield from _dense(saved, f"{name}.mlp.c_proj", f"{block} dense 2/", 4 * _WIDTH, _WIDTH)


def _dense(saved: Tensors, name: str, ours: str, inputs: int, outputs: int) -> Arrays:
    """Unlike PyTorch's own layers, GPT-2's keep their kernels the same way round as ours."""
    yield f"{ours}kernel", saved.take(f"{name}.weight", inputs, outputs)
    yield f"{ours}bias", saved.take(f"{name}.bias", outputs)
