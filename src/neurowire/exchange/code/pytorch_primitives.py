"""The engine's primitives in PyTorch, for a layer that has no rule of its own. They can be trained there too."""

import math
from collections.abc import Sequence

from neurowire.arrays import Array
from neurowire.engine.ops.convolution import Convolution, DepthwiseConvolution, TransposedConvolution
from neurowire.engine.ops.elementwise import InvertedDropout
from neurowire.engine.ops.normalisation import BatchNorm, LayerNorm
from neurowire.engine.ops.pooling import MaxPool, Upsample
from neurowire.engine.ops.recurrent import GRURecurrence, LSTMRecurrence, Recurrent, SimpleRecurrence
from neurowire.engine.ops.windows import SlidingWindow
from neurowire.engine.weights import Weight
from neurowire.exchange import gates
from neurowire.exchange.code.listing import CodeListing, Term
from neurowire.exchange.code.primitives import SHARED_RULES, PrimitiveWriter
from neurowire.network.parameters import Parameter

ACTIVATIONS = {
    "linear": "{}",
    "sigmoid": "torch.sigmoid({})",
    "tanh": "torch.tanh({})",
    "relu": "F.relu({})",
    "relu6": "F.relu6({})",
    "gelu": "F.gelu({})",
    "gelu_tanh": 'F.gelu({}, approximate="tanh")',
    "leaky_relu": "F.leaky_relu({}, {slope})",
    "not": "1 - ({})",
    "step": "({} > 0).float()",
    "softmax": "F.softmax({}, dim={dim})",
    "log_softmax": "F.log_softmax({}, dim={dim})",
}


class PytorchPrimitives(PrimitiveWriter):
    ACTIVATIONS = ACTIVATIONS
    FULL = "x.new_full((len(x), {shape}), {fill})"
    STACK = "torch.stack({}, dim=1)"
    REAL_STEPS = "blank_padding"
    PART_MEANS = "adaptive_pool"
    SHARES_ABOVE = "share_pool"
    LOOK_UP = "embed"
    ATTEND = "masked_attention"
    REVERSE = "flip_steps"

    def write(self) -> str:
        if self.answer and self.answer.loss.sums:  # PyTorch's losses for classes apply the activation themselves
            self.result = self.answer.loss.sums
        code = super().write()
        return f"{code}.permute(0, 3, 1, 2)" if len(self.result.shape) == 3 else code

    def channels_last(self, term: Term) -> str:
        return f"{term.code}.permute(0, 2, 3, 1)" if len(term.shape) == 3 else term.code

    def keep(self, part: str, array: Array, parameter: Parameter | None = None) -> str:
        name = self.listing.identifier(f"{self.name} {part}")
        self.listing.weights[f"network.{name}"] = array.copy()
        start = _starting_values(parameter) if parameter else f'torch.from_numpy(W["network.{name}"])'
        if parameter and parameter.weight.learns:
            self.listing.modules.append(f"self.{name} = nn.Parameter({start})")
        else:
            self.listing.modules.append(f'self.register_buffer("{name}", {start})')
        return f"self.{name}"

    def convolution(self, y: Convolution) -> str:
        size = y.window.size
        parts = []
        for x, w in y.terms:
            kernel = f"{self.weight(w, *size, x.shape[-1], y.shape[-1])}.movedim((-1, -2), (0, 1))"
            parts.append(_channels_first(f"F.conv{len(size)}d", self.code[x], f"{kernel}, {_sliding(y.window)}"))
        return " + ".join([*parts, self.weight(y.bias)])

    def transposed_convolution(self, y: TransposedConvolution) -> str:
        kernel = f"{self.weight(y.w)}.permute(3, 2, 0, 1)"
        options = f"{_sliding(y.window)}, output_padding={y.gap}"
        return _channels_first("F.conv_transpose2d", self.code[y.x], f"{kernel}, {options}")

    def depthwise_convolution(self, y: DepthwiseConvolution) -> str:
        x = self.code[y.x]
        size = y.window.size
        channels = y.shape[-1]
        if isinstance(y.w, Weight):
            kernel = f"{self.weight(y.w, *size, channels, 1)}.movedim((-2, -1), (0, 1))"
            return _channels_first(f"F.conv{len(size)}d", x, f"{kernel}, {_sliding(y.window)}, groups={channels}")
        mean = _channels_first(f"F.avg_pool{len(size)}d", x, f"{size}, {y.window.stride}")
        return f"{mean} * {y.w * math.prod(size)}"

    def max_pool(self, y: MaxPool) -> str:
        return _channels_first(f"F.max_pool{len(y.patch)}d", self.code[y.x], f"{y.patch}, {y.strides}")

    def upsample(self, y: Upsample) -> str:
        repeats = [f".repeat_interleave({y.window.stride}, dim={axis})" for axis in range(1, len(y.shape))]
        return self.code[y.x] + "".join(repeats)

    def dropout(self, y: InvertedDropout) -> str:
        return f"F.dropout({self.code[y.x]}, {y.rate}, self.training)"

    def batch_norm(self, y: BatchNorm) -> str:
        running = y.statistics
        weights = ", ".join(self.weight(weight) for weight in (running.mean, running.variance, y.gamma, y.beta))
        training = "self.training" if y.gamma.learns else "False"
        options = f"{training}, {1 - running.momentum:.4g}, {y.epsilon}"
        return _channels_first("F.batch_norm", self.code[y.x], f"{weights}, {options}")

    def layer_norm(self, y: LayerNorm) -> str:
        return f"F.layer_norm({self.code[y.x]}, {y.shape[-1:]}, eps={y.epsilon})"

    def recurrent(self, y: Recurrent, kind: str) -> str:
        made, arrays = recurrent_module(kind, [self.array(weight) for weight in y.weights])
        name = self.listing.identifier(f"{self.name} {kind}")
        module = add_module(self.listing, name, made, arrays, is_frozen=not y.w.learns)
        steps = f"{module}({self.code[y.x]})[0]"
        return steps if y.every_step else f"{steps}[:, -1]"

    RULES = SHARED_RULES | {
        Convolution: convolution,
        DepthwiseConvolution: depthwise_convolution,
        TransposedConvolution: transposed_convolution,
        MaxPool: max_pool,
        Upsample: upsample,
        InvertedDropout: dropout,
        BatchNorm: batch_norm,
        LayerNorm: layer_norm,
        SimpleRecurrence: lambda writer, y: writer.recurrent(y, "RNN"),
        LSTMRecurrence: lambda writer, y: writer.recurrent(y, "LSTM"),
        GRURecurrence: lambda writer, y: writer.recurrent(y, "GRU"),
    }


def add_module(listing: CodeListing, name: str, made: str, arrays: dict[str, Array], is_frozen: bool) -> str:
    """Give the network a module, with these arrays as its state. Gives the code for the module."""
    listing.modules.append(f"self.{name} = {made}")
    if is_frozen:
        listing.frozen.append(f"self.{name}")
    listing.weights |= {f"network.{name}.{key}": array.copy() for key, array in arrays.items()}
    return f"self.{name}"


def recurrent_module(kind: str, weights: Sequence[Array]) -> tuple[str, dict[str, Array]]:
    """The code that makes it, and its state."""
    w, u, input_bias, recurrent_bias = gates.arrays_of(weights, gates.IN_PYTORCH[kind])
    arrays = {"weight_ih_l0": w.T, "weight_hh_l0": u.T, "bias_ih_l0": input_bias, "bias_hh_l0": recurrent_bias}
    return f"nn.{kind}({len(w)}, {len(u)}, batch_first=True)", arrays


def _sliding(window: SlidingWindow) -> str:
    return f"stride={window.stride}, dilation={window.dilation}"


def _channels_first(function: str, x: str, arguments: str) -> str:
    """A call of a function that takes and gives its channels first."""
    return f"{function}({x}.movedim(-1, 1), {arguments}).movedim(1, -1)"


def _starting_values(parameter: Parameter) -> str:
    """For a network that is trained afresh. Random ones are as large as those of PyTorch's own layers."""
    if parameter.initializer in ("zeros", "ones"):
        return f"torch.{parameter.initializer}({parameter.shape})"
    fan_in, _ = parameter.fans
    limit = f"{1 / math.sqrt(fan_in):.4g}"
    return f"torch.empty({parameter.shape}).uniform_(-{limit}, {limit})"
