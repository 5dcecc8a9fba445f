from pydantic import Field

from neurowire.data.kinds.token_ids import MOST_TOKENS
from neurowire.engine.ops.elementwise import ChannelMask
from neurowire.engine.ops.embedding import AddPositions, LookUp
from neurowire.engine.ops.sources import Source
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import TRAINABLE, Layer
from neurowire.network.options import RARE
from neurowire.wording import counted

LANGUAGE = "Attention and language"
USUAL_WIDTH = 32

_NO_TOKENS = "this data has none. To learn to write, drop a plain text file on the window"


class Embedding(Layer):
    """Swaps each token, such as a word or a letter, for a row of numbers that it learns. Tokens that are used alike
    come to have rows that are alike.
    """

    title = "Embedding"
    group = LANGUAGE
    rank = 35
    width_option = "output_dim"

    input_dim: int = Field(
        0,
        ge=0,
        le=MOST_TOKENS,
        title="Tokens",
        description="How many different tokens it knows. 0 is as many as the data has.",
        json_schema_extra=RARE,
    )
    output_dim: int = Field(USUAL_WIDTH, ge=1, le=4_096, title="Numbers", description="How many stand for each token.")
    trainable: bool = TRAINABLE

    def summary(self, net: Builder) -> str:
        return f"{counted(self.output_dim, 'number')} for each token"

    def build(self, net: Builder) -> Value:
        ids = net.joined()
        source = ids.inputs[0] if isinstance(ids, ChannelMask) else ids
        needed = net.preparation.tokens_in(source.name) if isinstance(source, Source) else 0
        if not (needed or net.preparation.token_count):
            lack = "none reach it" if net.preparation.texts else _NO_TOKENS
            raise net.problem(f'"{net.name}" looks up tokens, such as words or letters, and {lack}.')
        if not needed:
            raise net.problem(f'"{net.name}" needs the tokens as they are. Give it one wire, straight from the Input.')
        if 0 < self.input_dim < needed:
            raise net.problem(
                f'"{net.name}" knows {counted(self.input_dim, "token")}, but the data has ids up to {needed - 1:,}.',
                {f"Know all {needed:,} tokens": {"input_dim": 0}},
            )
        return LookUp(ids, net.weight("embeddings", (self.input_dim or needed, self.output_dim), "random_uniform"))


class PositionEmbedding(Layer):
    """Adds to each step a row of numbers that it learns for that position. Without it, attention cannot tell which
    step came first.
    """

    title = "Position"
    group = LANGUAGE
    rank = 36
    needs = "sequence"

    sequence_length: int = Field(
        0,
        ge=0,
        le=65_536,
        title="Positions",
        description="The most steps that it can take. 0 is as many as reach it.",
        json_schema_extra=RARE,
    )
    trainable: bool = TRAINABLE

    def summary(self, net: Builder) -> str:
        return "Marks where each step is"

    def build(self, net: Builder) -> Value:
        x = net.joined()
        steps, channels = x.shape
        if 0 < self.sequence_length < steps:
            raise net.problem(
                f'"{net.name}" knows {counted(self.sequence_length, "position")}, but the sequence reaching it from '
                f'"{net.source_name}" is {steps:,} steps long.',
                {f"Know all {steps:,} positions": {"sequence_length": 0}},
            )
        return AddPositions(x, net.weight("embeddings", (self.sequence_length or steps, channels), "random_uniform"))
