"""Where each step of one example looks, in each head of an Attention block."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from neurowire.arrays import Array
from neurowire.engine.ops.attention import Attention
from neurowire.engine.values import in_order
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
    wanted = [attention.q, attention.k, attention.v, attention, *filter(None, [attention.length])]
    read = Forward(wanted, model.weights)(model.preparation.for_the_engine(x))
    steps = int(read[-1].item()) if attention.length else attention.count
    queries, keys, values, results = (
        one[0, :steps].reshape(steps, attention.heads, -1).swapaxes(0, 1) for one in read[:4]
    )
    scores = queries @ keys.mT * attention.scale
    visible = np.where(np.tri(steps, dtype=bool), scores, -np.inf) if attention.causal else scores
    weights = np.exp(visible - visible.max(axis=-1, keepdims=True))
    return Heads(queries, keys, values, results, scores, weights / weights.sum(axis=-1, keepdims=True))
