"""MiniLM's published weights, as its block's layers take them."""

from collections.abc import Collection

from neurowire.exchange.published.tensors import Arrays, Tensors
from neurowire.network.layers import MiniLM

_WIDTH = MiniLM.channels_inside


def converted(saved: Tensors, wanted: Collection[str]) -> Arrays:
    yield "embedding/embeddings", saved.take("embeddings.word_embeddings.weight", MiniLM.tokens, _WIDTH)
    # It has a row for a pair's first text and one for its second. A text alone gets the first, at every position.
    first_text = saved.take("embeddings.token_type_embeddings.weight", 2, _WIDTH)[0]
    positions = saved.take("embeddings.position_embeddings.weight", MiniLM.positions, _WIDTH)
    yield "position/embeddings", positions + first_text
    yield from saved.layer_norm("embeddings.LayerNorm", "norm", _WIDTH)
    for number in range(MiniLM.depth):
        yield from _transformer(saved, f"encoder.layer.{number}", str(number + 1))


def _transformer(saved: Tensors, name: str, block: str) -> Arrays:
    for part in ("query", "key", "value"):
        yield from saved.linear(f"{name}.attention.self.{part}", f"{block} attention/{part}_", _WIDTH, _WIDTH)
    yield from saved.linear(f"{name}.attention.output.dense", f"{block} attention/output_", _WIDTH, _WIDTH)
    yield from saved.layer_norm(f"{name}.attention.output.LayerNorm", f"{block} norm 1", _WIDTH)
    yield from saved.linear(f"{name}.intermediate.dense", f"{block} dense 1/", _WIDTH, 4 * _WIDTH)
    yield from saved.linear(f"{name}.output.dense", f"{block} dense 2/", 4 * _WIDTH, _WIDTH)
    yield from saved.layer_norm(f"{name}.output.LayerNorm", f"{block} norm 2", _WIDTH)
