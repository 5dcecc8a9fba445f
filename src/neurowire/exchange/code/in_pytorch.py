"""The built-in layers in PyTorch. Pictures have their channels first, and sequences have them last."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.activation import LEAK, Activate
from neurowire.engine.ops.losses import NextTokenLoss
from neurowire.engine.ops.word_sums import LENGTH
from neurowire.exchange.code.listing import Term, region_of
from neurowire.exchange.code.pytorch_primitives import ACTIVATIONS, PytorchPrimitives, add_module, recurrent_module
from neurowire.exchange.code.writer import CodeBlock, Writer, same_borders
from neurowire.model.model import Model
from neurowire.network import layers
from neurowire.network.builder import Answer

# These take the sums, from before the activation.
_OF_SUMS = {
    "categorical_crossentropy": "F.cross_entropy",
    "binary_crossentropy": "F.binary_cross_entropy_with_logits",
    "perceptron": "F.binary_cross_entropy_with_logits",
}
_LOSSES = _OF_SUMS | {"mean_squared_error": "F.mse_loss", "mean_absolute_error": "F.l1_loss", "huber": "F.huber_loss"}
_LOSSES["proportional_hazards"] = "hazard_loss"


class InPytorch(Writer):
    ZEROS = "x.new_zeros(len(x), {})"
    PRIMITIVES = PytorchPrimitives

    def __init__(self, model: Model, reserved: Iterable[str]) -> None:
        super().__init__(model, reserved)
        answers = model.lowered.answers
        self.losses = [_LOSSES[answer.loss.name] for answer in answers]
        self.finished = [_finished(answer, f"outputs[{place}]") for place, answer in enumerate(answers)]
        self.learns_at_every_step = any(isinstance(answer.loss, NextTokenLoss) for answer in answers)
        self.penalises_words = any(
            isinstance(node.layer, layers.Words) and node.layer.penalty for node in model.network.nodes
        )
        self.has_locks = any(parameter.locked for parameter in model.parameters)

    def join(self, terms: Sequence[Term]) -> str:
        return f"torch.cat([{', '.join(term.code for term in terms)}], dim={1 if len(terms[0].shape) == 3 else -1})"

    def real(self, block: CodeBlock, fill: str = "0") -> str:
        x = self.joined(block.inputs)
        return f"blank_padding({x.code}, {x.length}, {fill})" if x.length else x.code

    def module(self, block: CodeBlock, made: str, suffix: str = "", **arrays: Array) -> str:
        name = self.identifier(block.name + suffix) if suffix else block.name
        return add_module(self, name, made, arrays, block.layer.is_frozen)

    def constant(self, block: CodeBlock, part: str, array: Array) -> str:
        name = self.identifier(f"{block.name} {part}")
        self.modules.append(f'self.register_buffer("{name}", torch.ones{array.shape})')
        self.weights[f"network.{name}"] = array.copy()
        return f"self.{name}"

    def activated(self, block: CodeBlock, code: str) -> str:
        slope = getattr(block.layer, "negative_slope", LEAK)
        return ACTIVATIONS[block.activation].format(code, slope=slope, dim=1 if len(block.shape) == 3 else -1)

    def sums(self, block: CodeBlock, inputs: Sequence[Term]) -> str:
        rows = self.joined(
            [Term(f"{x.code}.flatten(1)", (math.prod(x.shape),)) if len(x.shape) == 3 else x for x in inputs]
        )
        kernel = np.concatenate([np.moveaxis(kernel, -2, 0).reshape(-1, kernel.shape[-1]) for kernel in block.kernels])
        return f"{self.module(block, f'nn.Linear{kernel.shape}', weight=kernel.T, bias=block.own['bias'])}({rows.code})"

    def output(self, block: CodeBlock) -> str:
        x = self.joined(block.inputs) if block.layer.pass_through else None
        if block.layer.tied:
            code = self.tied_sums(block)
        elif x is None:
            code = self.sums(block, list(map(self.last_step, block.inputs)))
        else:
            code = (
                f"{_last(self.real(block), x.shape)}.flatten(1)"
                if math.prod(x.shape) == block.shape[0]
                else self.last_step(x).code
            )
        return code if self.answer_of(block).loss.name in _OF_SUMS else self.activated(block, code)

    def words(self, block: CodeBlock) -> str:
        ids, rarities = self.terms(block)
        kernel = block.own["kernel"]
        linear = self.module(block, f"nn.Linear{kernel.shape}", weight=kernel.T, bias=block.own["bias"])
        rarities_code = self.constant(block, "rarities", rarities)
        return f"{LENGTH} * bag_of_words({ids}, {rarities_code}, {linear}.weight.T) + {linear}.bias"

    def convolution(self, block: CodeBlock) -> str:
        layer = block.layer
        x = self.real(block)
        borders = same_borders(block)
        axes = len(block.shape) - 1
        is_even = len({*np.ravel(borders)}) == 1
        x = _first(x, block.shape)
        x = x if is_even else f"F.pad({x}, {tuple(n for pair in reversed(borders) for n in pair)})"
        channels = sum(term.shape[-1] for term in block.inputs)
        options = ""
        if layer.strides > 1:
            options += f", stride={layer.strides}"
        if layer.dilation_rate > 1:
            options += f", dilation={layer.dilation_rate}"
        if is_even and borders[0][0] > 0:
            options += f", padding={borders[0][0]}"
        if block.kernels:
            made = f"nn.Conv{axes}d({channels}, {layer.filters}, {layer.kernel_size}{options})"
            kernel = np.concatenate(block.kernels, axis=-2)
        else:
            depthwise = (
                f"nn.Conv2d({channels}, {channels}, {layer.kernel_size}{options}, groups={channels}, bias=False)"
            )
            each = block.own["depthwise_kernel"].transpose(2, 3, 0, 1)
            x = f"{self.module(block, depthwise, ' depthwise', weight=each)}({x})"
            made = f"nn.Conv2d({channels}, {layer.filters}, 1)"
            kernel = block.own["pointwise_kernel"]
        module = self.module(block, made, weight=np.moveaxis(kernel, (-1, -2), (0, 1)), bias=block.own["bias"])
        return self.activated(block, _first(f"{module}({x})", block.shape))

    def pooling(self, block: CodeBlock, how: str) -> str:
        layer = block.layer
        stride = f", stride={layer.stride}" if layer.stride != layer.pool_size else ""
        return _first(
            f"F.{how}_pool{len(block.shape) - 1}d({_first(self.real(block), block.shape)}, {layer.pool_size}{stride})",
            block.shape,
        )

    def global_average(self, block: CodeBlock) -> str:
        if length := block.inputs[0].length:
            return f"{self.real(block)}.sum(dim=1) / {length}[:, None]"
        return f"{self.x(block)}.mean(dim={_places(block)})"

    def global_max(self, block: CodeBlock) -> str:
        return f"{self.real(block, '-torch.inf')}.amax(dim={_places(block)})"

    def global_share(self, block: CodeBlock) -> str:
        buffers = [self.constant(block, part, array) for part, array in block.own.items()]
        return self.over_real_steps("share_pool", block, *buffers)

    def padding(self, block: CodeBlock) -> str:
        widths = ([0, 0] if len(block.shape) == 2 else []) + [n for pair in reversed(block.layer.borders) for n in pair]
        return (
            f"F.pad({self.real(block)}, {tuple(widths)}"
            + (f", value={block.layer.value}" if block.layer.value else "")
            + ")"
        )

    def reshape(self, block: CodeBlock) -> str:
        code = f"{_last(self.real(block), block.inputs[0].shape)}.reshape(len(x), {', '.join(map(str, block.shape))})"
        return f"{code}.permute(0, 3, 1, 2)" if len(block.shape) == 3 else code

    def batch_norm(self, block: CodeBlock) -> str:
        layer = block.layer
        own = block.own
        made = (
            f"nn.BatchNorm{2 if len(block.shape) == 3 else 1}d({block.shape[-1]}, eps={layer.epsilon}, "
            f"momentum={1 - layer.momentum:.4g})"
        )
        arrays = {
            "weight": own["gamma"],
            "bias": own["beta"],
            "running_mean": own["moving_mean"],
            "running_var": own["moving_variance"],
            "num_batches_tracked": np.array(0),
        }
        return _first(f"{self.module(block, made, '', **arrays)}({_first(self.x(block), block.shape)})", block.shape)

    def layer_norm(self, block: CodeBlock) -> str:
        module = self.module(
            block,
            f"nn.LayerNorm({block.shape[-1]}, eps={block.layer.epsilon})",
            weight=block.own["gamma"],
            bias=block.own["beta"],
        )
        return f"{module}({_last(self.x(block), block.shape)})" + (
            ".permute(0, 3, 1, 2)" if len(block.shape) == 3 else ""
        )

    def rescaling(self, block: CodeBlock) -> str:
        shape = (block.shape[-1], 1, 1) if len(block.shape) == 3 else block.shape[-1:]
        scale, offset = (self.constant(block, part, array.reshape(shape)) for part, array in block.own.items())
        return f"{self.x(block)} * {scale} + {offset}"

    def recurrence(self, block: CodeBlock, kind: str, x: str, arrays: Mapping[str, Array], way: str) -> str:
        made, state = recurrent_module(kind, list(arrays.values()))
        return f"{self.module(block, made, way and f' {way}', **state)}({x})[0]"

    def dense(self, block: CodeBlock, part: str, x: str) -> str:
        kernel = block.own[f"{part}_kernel"]
        module = self.module(
            block, f"nn.Linear{kernel.shape}", f" {part}", weight=kernel.T, bias=block.own[f"{part}_bias"]
        )
        return f"{module}({x})"

    def table(self, block: CodeBlock) -> str:
        table = block.own["embeddings"]
        return self.module(block, f"nn.Embedding{table.shape}", weight=table) + ".weight"

    def tied_sums(self, block: CodeBlock) -> str:
        embedding, table = self.shared_table(block)
        module = self.module(block, f"nn.Linear{table.T.shape}", weight=table, bias=block.own["bias"])
        self.modules.append(f"{module}.weight = self.{embedding}.weight")
        return f"{module}({self.last_step(self.joined(block.inputs)).code})"

    def transposed_convolution(self, block: CodeBlock) -> str:
        layer = block.layer
        kernel = block.own["kernel"].transpose(3, 2, 0, 1)
        options = f"stride={layer.strides}"
        if layer.dilation_rate > 1:
            options += f", dilation={layer.dilation_rate}"
        if layer.span < layer.strides:
            options += f", output_padding={layer.strides - layer.span}"
        made = f"nn.ConvTranspose2d({len(kernel)}, {layer.filters}, {layer.kernel_size}, {options})"
        module = self.module(block, made, weight=kernel, bias=block.own["bias"])
        trim = f"[..., {region_of(layer.corner, block.shape)}]" if layer.is_trimmed else ""
        return self.activated(block, f"{module}({self.x(block)}){trim}")

    RULES = {  # noqa: RUF012
        layers.Input: lambda w, b: "x.permute(0, 3, 1, 2)" if len(b.shape) == 3 else "x",
        layers.Words: words,
        layers.TextTokens: Writer.refuse_tokens,
        layers.Column: Writer.column,
        layers.Output: output,
        **dict.fromkeys((layers.Dense, layers.Neuron), lambda w, b: w.activated(b, w.sums(b, b.inputs))),
        **dict.fromkeys((layers.Conv1D, layers.Conv2D, layers.SeparableConv2D), convolution),
        **dict.fromkeys((layers.MaxPool1D, layers.MaxPool2D), lambda w, b: w.pooling(b, "max")),
        **dict.fromkeys((layers.AveragePooling1D, layers.AveragePooling2D), lambda w, b: w.pooling(b, "avg")),
        **dict.fromkeys((layers.GlobalAveragePooling1D, layers.GlobalAveragePooling2D), global_average),
        **dict.fromkeys((layers.GlobalMaxPooling1D, layers.GlobalMaxPooling2D), global_max),
        layers.UpSampling1D: lambda w, b: f"{w.x(b)}.repeat_interleave({b.layer.size}, dim=1)",
        layers.UpSampling2D: lambda w, b: f"F.interpolate({w.x(b)}, scale_factor={b.layer.size})",
        **dict.fromkeys((layers.ZeroPadding1D, layers.ZeroPadding2D), padding),
        **dict.fromkeys((layers.Flatten, layers.Reshape), reshape),
        layers.Concatenate: Writer.x,
        layers.Dropout: lambda w, b: f"F.dropout({w.x(b)}, {b.layer.rate}, self.training)",
        layers.GlobalSharePooling1D: global_share,
        layers.AdaptiveAveragePooling1D: lambda w, b: w.over_real_steps("adaptive_pool", b, b.layer.output_size),
        layers.Add: lambda w, b: " + ".join(term.code for term in b.inputs),
        layers.Activation: lambda w, b: w.activated(b, w.x(b)),
        layers.BatchNormalization: batch_norm,
        layers.LayerNormalization: layer_norm,
        layers.Rescaling: rescaling,
        layers.Conv2DTranspose: transposed_convolution,
        layers.Embedding: lambda w, b: f"embed({w.x(b)}, {w.table(b)})",
        layers.PositionEmbedding: lambda w, b: f"{w.x(b)} + {w.table(b)}[: {w.x(b)}.shape[1]]",
        layers.MultiHeadAttention: Writer.attention,
        layers.LSTM: lambda w, b: w.recurrent(b, "LSTM"),
        layers.GRU: lambda w, b: w.recurrent(b, "GRU"),
        layers.SimpleRNN: lambda w, b: w.recurrent(b, "RNN"),
    }


def _finished(answer: Answer, output: str) -> str:
    """The code for an answer, from the network's output, which is the sums if the loss takes those."""
    if answer.loss.name in _OF_SUMS and isinstance(answer.value, Activate):
        return ACTIVATIONS[answer.value.activation].format(output, dim=-1)
    return output


def _places(block: CodeBlock) -> int | tuple[int, int]:
    """The axis of its input's steps, or the axes of its height and width."""
    return 1 if len(block.inputs[0].shape) == 2 else (2, 3)


def _first(code: str, shape: tuple[int, ...]) -> str:
    """A sequence with its channels first, or back again."""
    return f"{code}.mT" if len(shape) == 2 else code


def _last(code: str, shape: tuple[int, ...]) -> str:
    return f"{code}.permute(0, 2, 3, 1)" if len(shape) == 3 else code
