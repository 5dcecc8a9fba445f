"""The built-in layers in NumPy. Values have their channels last."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.activation import LEAK
from neurowire.engine.ops.word_sums import LENGTH
from neurowire.exchange.code.listing import Term, region_of
from neurowire.exchange.code.numpy_primitives import ACTIVATIONS, NumpyPrimitives
from neurowire.exchange.code.writer import CodeBlock, Writer, same_borders
from neurowire.network import layers


class InNumpy(Writer):
    ZEROS = "np.zeros((len(x), {}))"
    PRIMITIVES = NumpyPrimitives

    def join(self, terms: Sequence[Term]) -> str:
        return f"np.concatenate([{', '.join(term.code for term in terms)}], axis=-1)"

    def real(self, block: CodeBlock, fill: str = "0") -> str:
        x = self.joined(block.inputs)
        return f"real_steps({x.code}, {x.length}, {fill})" if x.length else x.code

    def keep(self, block: CodeBlock, **arrays: Array) -> list[str]:
        self.weights |= {f"{block.name}.{name}": array.copy() for name, array in arrays.items()}
        return [f'W["{block.name}.{name}"]' for name in arrays]

    def activated(self, block: CodeBlock, code: str) -> str:
        form = ACTIVATIONS[block.activation]
        return form.format(code, slope=getattr(block.layer, "negative_slope", LEAK))

    def neurons(self, block: CodeBlock, inputs: Sequence[Term] | None = None) -> str:
        rows = [
            Term(f"{x.code}.reshape(len(x), -1)", (math.prod(x.shape),)) if len(x.shape) == 3 else x
            for x in inputs or block.inputs
        ]
        kernel = np.concatenate([kernel.reshape(-1, kernel.shape[-1]) for kernel in block.kernels])
        return self.activated(
            block,
            "{} @ {} + {}".format(self.joined(rows).code, *self.keep(block, kernel=kernel, bias=block.own["bias"])),
        )

    def output(self, block: CodeBlock) -> str:
        if block.layer.tied:
            embedding, _ = self.shared_table(block)
            last = self.last_step(self.joined(block.inputs)).code
            return self.activated(block, f'{last} @ W["{embedding}.embeddings"].T + {self.keep(block, **block.own)[0]}')
        if not block.layer.pass_through:
            return self.neurons(block, list(map(self.last_step, block.inputs)))
        x = self.joined(block.inputs)
        return self.activated(
            block,
            f"{self.real(block)}.reshape(len(x), -1)"
            if math.prod(x.shape) == block.shape[0]
            else self.last_step(x).code,
        )

    def words(self, block: CodeBlock) -> str:
        ids, rarities = self.terms(block)
        kept = self.keep(block, rarities=rarities, kernel=block.own["kernel"], bias=block.own["bias"])
        return "{length} * word_sums({}, {}, {}) + {}".format(ids, *kept, length=LENGTH)

    def convolution(self, block: CodeBlock) -> str:
        x = self.real(block)
        borders = same_borders(block)
        sliding = str(block.layer.strides)
        if block.layer.dilation_rate > 1:
            sliding += f", dilation={block.layer.dilation_rate}"
        x = f"pad({x}, {borders})" if np.any(borders) else x
        if block.kernels:
            arrays = self.keep(block, kernel=np.concatenate(block.kernels, axis=-2), bias=block.own["bias"])
            return self.activated(block, "convolve({}, {}, {sliding}) + {}".format(x, *arrays, sliding=sliding))
        arrays = self.keep(
            block,
            depthwise=block.own["depthwise_kernel"][..., 0],
            pointwise=block.own["pointwise_kernel"][0, 0],
            bias=block.own["bias"],
        )
        return self.activated(
            block, "convolve_each_channel({}, {}, {sliding}) @ {} + {}".format(x, *arrays, sliding=sliding)
        )

    def pooling(self, block: CodeBlock, how: str) -> str:
        patch = -1 if len(block.shape) == 2 else (-2, -1)
        return f"patches({self.real(block)}, {block.layer.pool_size}, {block.layer.stride}).{how}(axis={patch})"

    def global_average(self, block: CodeBlock) -> str:
        if length := block.inputs[0].length:
            return f"{self.real(block)}.sum(axis=1) / {length}[:, None]"
        return f"{self.x(block)}.mean(axis={_places(block)})"

    def global_max(self, block: CodeBlock) -> str:
        return f"{self.real(block, '-np.inf')}.max(axis={_places(block)})"

    def global_share(self, block: CodeBlock) -> str:
        return self.over_real_steps("shares_above", block, *self.keep(block, **block.own))

    def upsampling(self, block: CodeBlock) -> str:
        return self.x(block) + "".join(
            f".repeat({block.layer.size}, axis={axis})" for axis in range(1, len(block.shape))
        )

    def batch_norm(self, block: CodeBlock) -> str:
        own = block.own
        arrays = self.keep(
            block,
            mean=own["moving_mean"],
            scale=own["gamma"] / np.sqrt(own["moving_variance"] + block.layer.epsilon),
            offset=own["beta"],
        )
        return "({} - {}) * {} + {}".format(self.x(block), *arrays)

    def recurrence(self, block: CodeBlock, kind: str, x: str, arrays: Mapping[str, Array], way: str) -> str:
        return f"{kind}({', '.join([x, *self.keep(block, **arrays)])})"

    def dense(self, block: CodeBlock, part: str, x: str) -> str:
        kernel, bias = self.keep(block, **{name: block.own[name] for name in (f"{part}_kernel", f"{part}_bias")})
        return f"{x} @ {kernel} + {bias}"

    def constant(self, block: CodeBlock, part: str, array: Array) -> str:
        return self.keep(block, **{part: array})[0]

    def positions(self, block: CodeBlock) -> str:
        x = self.x(block)
        return f"{x} + {self.keep(block, **block.own)[0]}[: {x}.shape[1]]"

    def transposed_convolution(self, block: CodeBlock) -> str:
        layer = block.layer
        kernel, bias = self.keep(block, **block.own)
        stamped = f"convolve_transposed({self.x(block)}, {kernel}, {layer.strides}, {layer.dilation_rate})"
        trim = f"[:, {region_of(layer.corner, block.shape)}]" if layer.is_trimmed else ""
        return self.activated(block, f"{stamped}{trim} + {bias}")

    RULES = {  # noqa: RUF012
        layers.Input: lambda w, b: "x",
        layers.Words: words,
        layers.TextTokens: Writer.refuse_tokens,
        layers.Column: Writer.column,
        layers.Output: output,
        **dict.fromkeys((layers.Dense, layers.Neuron), neurons),
        **dict.fromkeys((layers.Conv1D, layers.Conv2D, layers.SeparableConv2D), convolution),
        **dict.fromkeys((layers.MaxPool1D, layers.MaxPool2D), lambda w, b: w.pooling(b, "max")),
        **dict.fromkeys((layers.AveragePooling1D, layers.AveragePooling2D), lambda w, b: w.pooling(b, "mean")),
        **dict.fromkeys((layers.GlobalAveragePooling1D, layers.GlobalAveragePooling2D), global_average),
        **dict.fromkeys((layers.GlobalMaxPooling1D, layers.GlobalMaxPooling2D), global_max),
        **dict.fromkeys((layers.UpSampling1D, layers.UpSampling2D), upsampling),
        **dict.fromkeys(
            (layers.ZeroPadding1D, layers.ZeroPadding2D),
            lambda w, b: f"pad({w.real(b)}, {b.layer.borders}, {b.layer.value})",
        ),
        **dict.fromkeys((layers.Concatenate, layers.Dropout), Writer.x),
        **dict.fromkeys(
            (layers.Flatten, layers.Reshape),
            lambda w, b: f"{w.real(b)}.reshape(len(x), {', '.join(map(str, b.shape))})",
        ),
        layers.GlobalSharePooling1D: global_share,
        layers.AdaptiveAveragePooling1D: lambda w, b: w.over_real_steps("part_means", b, b.layer.output_size),
        layers.Add: lambda w, b: " + ".join(term.code for term in b.inputs),
        layers.Activation: lambda w, b: w.activated(b, w.x(b)),
        layers.BatchNormalization: batch_norm,
        layers.LayerNormalization: lambda w, b: "standardise({}, {}) * {} + {}".format(
            w.x(b), b.layer.epsilon, *w.keep(b, **b.own)
        ),
        layers.Rescaling: lambda w, b: "{} * {} + {}".format(w.x(b), *w.keep(b, **b.own)),
        layers.Conv2DTranspose: transposed_convolution,
        layers.Embedding: lambda w, b: f"look_up({w.x(b)}, {w.keep(b, **b.own)[0]})",
        layers.PositionEmbedding: positions,
        layers.MultiHeadAttention: Writer.attention,
        layers.LSTM: lambda w, b: w.recurrent(b, "lstm"),
        layers.GRU: lambda w, b: w.recurrent(b, "gru"),
        layers.SimpleRNN: lambda w, b: w.recurrent(b, "simple_rnn"),
    }


def _places(block: CodeBlock) -> int | tuple[int, int]:
    """The axis of its input's steps, or the axes of its height and width."""
    return 1 if len(block.inputs[0].shape) == 2 else (1, 2)
