"""Where each step of one example looks, in each head of an Attention block."""

from dataclasses import dataclass

import numpy as np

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


class HeadReader:
    """Reads one Attention block, with the model's weights as they are at each call."""

    def __init__(self, model: Model, node: int | str) -> None:
        block = model.network[node]
        if not isinstance(block.layer, MultiHeadAttention) or block.id not in model.lowered.signals:
            raise NetworkError(f'"{block.name}" is not an Attention block that is wired and working.')
        values = in_order([model.lowered.signals[block.id].value])
        self._attention = attention = next(value for value in reversed(values) if isinstance(value, Attention))
        self._preparation = model.preparation
        length = [attention.length] if attention.length else []
        self._forward = Forward([attention.q, attention.k, attention.v, attention, *length], model.weights)

    def __call__(self, example: Array) -> Heads:
        attention = self._attention
        read = self._forward(self._preparation.for_the_engine(example[None]))
        steps = int(read[-1].item()) if attention.length else attention.count
        queries, keys, values, results = (
            x[0, :steps].reshape(steps, attention.heads, -1).swapaxes(0, 1) for x in read[:4]
        )
        scores = queries @ keys.mT * attention.scale
        visible = np.where(np.tri(steps, dtype=bool), scores, -np.inf) if attention.causal else scores
        weights = np.exp(visible - visible.max(axis=-1, keepdims=True))
        return Heads(queries, keys, values, results, scores, weights / weights.sum(axis=-1, keepdims=True))
