"""Attention, which ONNX has as products and a softmax between two Dense layers, as one block."""

import math

import numpy as np

from neurowire.arrays import Array
from neurowire.exchange.onnx_in.tracing import BLOCK, EXAMPLE, Misarranged, Traced, TracedBlock, Unsupported, Use
from neurowire.network.layers import MultiHeadAttention

HIDING = -1e4  # a mask of this or less leaves a key no share


def attention(use: Use) -> Traced:
    """It gives the heads' results. The block is finished by the Dense layer that mixes those."""
    tracer = use.tracer
    queries, turned_keys, values = (one.tags for one in use.inputs[:3])
    keys = turned_keys.mT
    if not queries.shape == keys.shape == values.shape:
        raise Unsupported("between sequences or heads of different sizes")
    if use.options.get("axis", 1 if use.version < 13 else -1) not in (-1, queries.ndim - 1):
        raise Misarranged
    steps, size = queries.shape[-2:]
    by_example = np.argsort(queries[..., 0, 0].ravel() % BLOCK // EXAMPLE, kind="stable")
    heads = len(by_example) // tracer.batch

    sources = set()
    weights: dict[str, Array] = {}
    for name, tags in {"query": queries, "key": keys, "value": values}.items():
        by_head = tags.reshape(-1, steps, size)[by_example].reshape(tracer.batch, heads, steps, size)
        sums = tracer.weighted_sums(by_head.swapaxes(1, 2).reshape(tracer.batch, steps, -1))
        gain = _scale(use) * math.sqrt(size) if name == "query" else 1  # the block divides by that root itself
        weights |= {f"{name}_kernel": sums.kernel * gain, f"{name}_bias": sums.bias * gain}
        sources.add(sums.source)
    if len(sources) > 1:
        raise Unsupported("from one sequence to another")

    layer = MultiHeadAttention(num_heads=heads, key_dim=size, causal=_is_causal(use.constant(5, np.zeros(1)), steps))
    block = tracer.add(layer, list(sources), (steps, heads * size), weights)
    results = tracer.tags(block).reshape(tracer.batch, steps, heads, size).swapaxes(1, 2).reshape(-1, steps, size)
    return Traced(results[np.argsort(by_example)].reshape(queries.shape), True)


def awaits_mixing(block: TracedBlock) -> bool:
    return isinstance(block.layer, MultiHeadAttention) and "output_kernel" not in block.weights


def _scale(use: Use) -> float:
    scale = np.asarray(use.constant(3, 1.0) / use.constant(4, 1.0))
    if scale.size > 1:
        raise Unsupported("with a scale for each score")
    return float(scale.item())


def _is_causal(mask: Array, steps: int) -> bool:
    if not mask.any():
        return False
    if not np.where(np.tri(steps, dtype=bool), mask == 0, mask <= HIDING).all():
        raise Unsupported("with a mask that hides anything but the later steps")
    return True
