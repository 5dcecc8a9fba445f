"""The primitives of embeddings and of attention, as ONNX operators. A sequence is (rows, channels, steps) there."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto

from neurowire.engine.ops.attention import Attention
from neurowire.engine.ops.embedding import AddPositions, LookUp, TiedSums
from neurowire.engine.ops.masking import LOWEST
from neurowire.engine.values import Value
from neurowire.exchange.onnx_out.graph import Graph


def _look_up(graph: Graph, y: LookUp) -> str:
    table = graph.weights[y.table]
    with_zeros = np.pad(table, [(0, 1), (0, 0)])  # for any id that it does not have
    ids = graph.op("Min", graph.op("Flatten", y.ids), float(len(table)))
    return graph.channels_first(graph.op("Gather", with_zeros, graph.op("Cast", ids, to=TensorProto.INT64)), 2)


def _add_positions(graph: Graph, y: AddPositions) -> str:
    return graph.op("Add", y.x, graph.weights[y.table][: y.shape[0]].T)


def _tied_sums(graph: Graph, y: TiedSums) -> str:
    return graph.op("Gemm", y.x, graph.weights[y.table], graph.weights[y.bias], transB=1)


def _attention(graph: Graph, y: Attention) -> str:
    q, k, v = (graph.op("Reshape", x, np.array([0, y.heads, y.head_size, y.count])) for x in (y.q, y.k, y.v))
    scores = graph.op("Mul", graph.op("MatMul", graph.op("Transpose", k, perm=[0, 1, 3, 2]), q), y.scale)
    steps = np.arange(y.count, dtype=np.float32)
    keys = steps[:, None]
    if y.causal:
        scores = graph.op("Where", graph.op("LessOrEqual", keys, steps), scores, LOWEST)
    if y.length:
        is_real = graph.op("Less", keys, graph.op("Unsqueeze", y.length, np.array([2, 3])))
        scores = graph.op("Where", is_real, scores, LOWEST)
    heads = graph.op("MatMul", v, graph.op("Softmax", scores, axis=2))
    return graph.op("Reshape", heads, np.array([0, -1, y.count]))


TOKEN_RULES: dict[type[Value], Callable[[Graph, Any], str]] = {
    LookUp: _look_up,
    AddPositions: _add_positions,
    TiedSums: _tied_sums,
    Attention: _attention,
}
