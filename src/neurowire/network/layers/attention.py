import itertools
from typing import Any, Literal

from pydantic import Field

from neurowire.engine.ops.attention import Attention
from neurowire.engine.ops.convolution import at_every_step
from neurowire.engine.ops.elementwise import ChannelMask
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import TRAINABLE, Layer, Parts
from neurowire.network.layers.activation import Activation
from neurowire.network.layers.dense import Dense
from neurowire.network.layers.dropout import Dropout
from neurowire.network.layers.embedding import LANGUAGE, USUAL_WIDTH
from neurowire.network.layers.merging import Add
from neurowire.network.layers.normalization import LayerNormalization
from neurowire.network.options import RARE, Sizes
from neurowire.wording import counted

_HEADS: Any = Field(4, ge=1, le=128, title="Heads", description="How many things each step can look for at once.")
_CAUSAL: Any = Field(
    False,
    title="Only looks back",
    description="Hide the later steps from each step, as a network that predicts what comes next needs.",
)


class MultiHeadAttention(Layer):
    """Lets each step look at the others. It compares its query with every step's key, and takes the most from the
    values of those that match best. Each head does this in its own way.
    """

    title = "Attention"
    group = LANGUAGE
    rank = 37
    needs = "sequence"

    num_heads: int = _HEADS
    key_dim: int = Field(
        0,
        ge=0,
        le=1_024,
        title="Head size",
        description="The numbers in one head's query, key and value. 0 shares the channels out among the heads.",
    )
    causal: bool = _CAUSAL
    trainable: bool = TRAINABLE
    silenced_heads: Sizes = Field(
        (), title="Silenced heads", description="Heads that give nothing, such as 1, 3.", json_schema_extra=RARE
    )

    def head_size(self, channels: int) -> int:
        return self.key_dim or max(1, channels // self.num_heads)

    def open_channels(self, channels: int) -> list[bool]:
        """For each channel of the heads' results: whether its head is heard."""
        heads = range(1, self.num_heads + 1)
        return [head not in self.silenced_heads for head in heads for _ in range(self.head_size(channels))]

    def summary(self, net: Builder) -> str:
        silenced = f", {len(set(self.silenced_heads))} silenced" if self.silenced_heads else ""
        return counted(self.num_heads, "head") + (", looking back" if self.causal else "") + silenced

    def build(self, net: Builder) -> Value:
        x = net.joined()
        channels = x.shape[-1]
        self._warn(net, x)
        inner = self.num_heads * self.head_size(channels)
        size = f"of {self.head_size(channels)}"  # part of each weight's key, because resizing would mix up the heads

        def dense(name: str, source: Value, units: int) -> Value:
            shape = source.shape[-1], units
            kernel = net.weight(f"{name}_kernel", shape, "glorot_uniform", shape, tag=size)
            return at_every_step([(source, kernel)], net.weight(f"{name}_bias", (units,), tag=size))

        query, key, value = (dense(name, x, inner) for name in ("query", "key", "value"))
        heads: Value = Attention(query, key, value, self.num_heads, self.causal, net.length)
        if self.silenced_heads:
            heads = ChannelMask(heads, self.open_channels(channels))
        return dense("output", heads, channels)

    def _warn(self, net: Builder, x: Value) -> None:
        real = tuple(head for head in self.silenced_heads if 1 <= head <= self.num_heads)
        if unknown := set(self.silenced_heads) - set(real):
            words = f'"{net.name}" has {counted(self.num_heads, "head")}, so it cannot silence head {min(unknown)}.'
            net.warn(words, {"Silence only heads that it has": {"silenced_heads": real}})
        elif len(set(real)) == self.num_heads:
            words = f'Every head of "{net.name}" is silenced, so it gives the same at every step.'
            net.warn(words, {"Hear every head": {"silenced_heads": ()}})
        if x.shape[-1] == 1:
            remedy = "an Embedding" if net.preparation.token_count else "a Dense layer"
            net.warn(f'"{net.name}" gets one number at each step, and has little to compare. Put {remedy} first.', {})


class Transformer(Layer):
    """The group from which language models are stacked. Attention lets each step gather from the others, and then two
    Dense layers work on each step alone. Each half adds its result to what it was given.
    """

    title = "Transformer"
    group = LANGUAGE
    rank = 38
    needs = "sequence"

    num_heads: int = _HEADS
    ff_dim: int = Field(
        0, ge=0, le=65_536, title="Neurons", description="In its first Dense layer. 0 is four for each channel."
    )
    causal: bool = _CAUSAL
    channels: int = Field(USUAL_WIDTH, ge=1, le=65_536, description="As many as reach it.")
    norm_first: bool = Field(
        True,
        description="Normalise before each half, as GPT does. Otherwise that comes after each Add, as in BERT.",
        json_schema_extra=RARE,
    )
    activation: Literal["gelu", "gelu_tanh", "relu"] = Field(
        "gelu", description="Of its first Dense layer.", json_schema_extra=RARE
    )
    dropout: float = Field(
        0, ge=0, le=0.95, description="The share of each half's result to drop in training.", json_schema_extra=RARE
    )
    epsilon: float = Field(1e-5, ge=1e-12, le=1, description="Of its Layer norms.", json_schema_extra=RARE)
    trainable: bool = TRAINABLE

    def parts(self) -> Parts:
        learns = self.trainable
        norm = LayerNormalization(trainable=learns, epsilon=self.epsilon)
        attention = MultiHeadAttention(num_heads=self.num_heads, causal=self.causal, trainable=learns)
        wide = Dense(units=self.ff_dim or min(65_536, 4 * self.channels), activation=self.activation, trainable=learns)
        narrow = Dense(units=self.channels, activation="linear", trainable=learns)
        halves: list[dict[str, Layer]] = [{"attention": attention}, {"dense 1": wide, "dense 2": narrow}]
        blocks: dict[str, Layer] = {"in": Activation(activation="linear")}
        skips = []
        for number, half in enumerate(halves, 1):
            skips.append((list(blocks)[-1], f"add {number}"))
            if self.norm_first:
                blocks[f"norm {number}"] = norm
            blocks |= half
            if self.dropout:
                blocks[f"dropout {number}"] = Dropout(rate=self.dropout)
            blocks[f"add {number}"] = Add()
            if not self.norm_first:
                blocks[f"norm {number}"] = norm
        return blocks, [*itertools.pairwise(blocks), *skips]
