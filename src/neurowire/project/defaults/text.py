"""A small GPT whose size suits the length of a text."""

import math
from typing import NamedTuple

from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import RunningText
from neurowire.data.preparation import Preparation
from neurowire.model.settings import Settings
from neurowire.network import widths
from neurowire.network.graph import Network
from neurowire.network.layer import Layer
from neurowire.network.layers import (
    GRU,
    LSTM,
    Embedding,
    LayerNormalization,
    MultiHeadAttention,
    Output,
    PositionEmbedding,
    SimpleRNN,
    Transformer,
)
from neurowire.project.defaults.suggestion import Suggestion, in_a_row

_TOKENS_IN_A_STEP = 768
_TOKENS_IN_A_RUN = 4_000_000  # about half a minute's work for the largest size, on two cores
_RECURRENT_NEURONS = 128
_MOST_EPOCHS = 20  # after which a network would mostly be learning the text by heart
# Tokens. A longer text gains nothing by it, and its one stretch for validation may be unlike the rest, as in capitals.
_STOPS_EARLY_UNDER = 9_000


class GptSize(NamedTuple):
    width: int
    dropout: float
    weight_decay: float


SMALLEST = GptSize(64, dropout=0.25, weight_decay=1)


def size_for(tokens: int) -> GptSize:
    """A short text is read many times, so the network must be kept from learning it by heart."""
    if tokens < 100_000:
        return SMALLEST
    if tokens < 300_000:
        return GptSize(96, dropout=0.1, weight_decay=0.5)
    return GptSize(96, dropout=0, weight_decay=0.1)


def layers(size: GptSize) -> list[Layer]:
    block = Transformer(num_heads=4, causal=True, channels=size.width, dropout=size.dropout)
    return [Embedding(output_dim=size.width), PositionEmbedding(), block, block, LayerNormalization(epsilon=1e-5)]


def suggestion(data: Dataset, preparation: RunningText, choices: Choices, usual: Settings) -> Suggestion:
    tokens = preparation.rows * preparation.context
    size = size_for(tokens)
    epochs = min(_MOST_EPOCHS, max(1, round(_TOKENS_IN_A_RUN / tokens)))
    in_a_step = min(_TOKENS_IN_A_STEP, tokens // 50)  # so that a short text still takes enough steps
    settings = Settings(
        epochs=epochs,
        batch_size=max(2, math.ceil(in_a_step / preparation.context)),
        optimizer="adamw",
        learning_rate=0.005,
        schedule="one_cycle",
        weight_decay=size.weight_decay,
        use_ema=size.dropout > 0,
        global_clipnorm=1,
        patience=4 if tokens < _STOPS_EARLY_UNDER and len(data.split.validation) else 0,
    )
    return Suggestion(in_a_row(preparation, layers(size), Output(every_step=True)), settings)


def suited(layer: Layer, arriving: tuple[int, ...] | None) -> Layer:
    """A new block, set up to predict the next token at every step without seeing it."""
    if isinstance(layer, Transformer | MultiHeadAttention):
        return layer.changed(causal=True)
    if isinstance(layer, LSTM | GRU | SimpleRNN):
        units = min(4_096, max(_RECURRENT_NEURONS, arriving[-1] if arriving else 0))
        return layer.changed(return_sequences=True, units=units)
    if isinstance(layer, Output):
        return layer.changed(every_step=True)
    return layer


def awaits_a_text(network: Network, preparation: Preparation) -> bool:
    """Whether someone has wired a network for tokens, over data that has none."""
    has_tokens = preparation.token_count or preparation.texts
    return not has_tokens and any(isinstance(node.layer, Embedding) for node in network.nodes)


def set_up_to_write(network: Network, preparation: Preparation) -> Network:
    """A network that was wired before there was a text."""
    nodes = []
    for node in network.nodes:
        layer = node.layer.changed(target=preparation.targets[0].name) if isinstance(node.layer, Output) else node.layer
        nodes.append(node.changed(layer=suited(layer, None)))
    return widths.refitted(network.changed(nodes=tuple(nodes)), preparation, {})
