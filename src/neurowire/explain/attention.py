"""Where each step of one example looks, in each head of an Attention block."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from neurowire.arrays import Array
from neurowire.engine.ops.attention import Attention
from neurowire.engine.values import Value, in_order
from neurowire.errors import NetworkError
from neurowire.model.forward import Forward
from neurowire.model.model import Model
from neurowire.network.layers import MultiHeadAttention


@dataclass(frozen=True)
class Heads:
    """For the example's real steps. A silenced head has all of these too, but the block ignores its result."""

    queries: Array  # (heads, steps, head size), as are the next three
    keys: Array
    values: Array
    results: Array  # weights @ values
    scores: Array  # (heads, the step that looks, the step that it looks at): query · key / sqrt(head size)
    weights: Array  # the softmax of each row of scores. A step that is hidden gets 0


def heads_of(model: Model, node: int | str, example: ArrayLike) -> Heads:
    """For one example, as the user has it."""
    block = model.network[node]
    if not isinstance(block.layer, MultiHeadAttention) or block.id not in model.lowered.signals:
        raise NetworkError(f'"{block.name}" is not an Attention block that is wired and working.')
    x = model.preparation.checked([example])
    model = model.suited_to(x)
    before = in_order([model.lowered.signals[block.id].value])
    attention = next(value for value in reversed(before) if isinstance(value, Attention))
    wanted = values_of(attention)
    read = Forward(wanted, model.weights)(model.preparation.for_the_engine(x))
    return heads_among(attention, {value: rows[0] for value, rows in zip(wanted, read, strict=True)})


def values_of(attention: Attention) -> list[Value]:
    """Those that must be read from the engine."""
    return [attention.q, attention.k, attention.v, attention, *filter(None, [attention.length])]


def heads_among(attention: Attention, found: Mapping[Value, Array]) -> Heads:
    """`found` has those values for one example."""
    steps = int(found[attention.length].item()) if attention.length else attention.count
    queries, keys, values, results = (
        found[value][:steps].reshape(steps, attention.heads, -1).swapaxes(0, 1)
        for value in (attention.q, attention.k, attention.v, attention)
    )
    scores = queries @ keys.mT * attention.scale
    visible = np.where(np.tri(steps, dtype=bool), scores, -np.inf) if attention.causal else scores
    weights = np.exp(visible - visible.max(axis=-1, keepdims=True))
    return Heads(queries, keys, values, results, scores, weights / weights.sum(axis=-1, keepdims=True))
