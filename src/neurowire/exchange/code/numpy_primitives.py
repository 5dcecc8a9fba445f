"""The engine's primitives in NumPy, for a layer that has no rule of its own."""

from neurowire.arrays import Array
from neurowire.engine.ops.convolution import Convolution, DepthwiseConvolution, TransposedConvolution
from neurowire.engine.ops.elementwise import InvertedDropout
from neurowire.engine.ops.normalisation import BatchNorm, LayerNorm
from neurowire.engine.ops.pooling import MaxPool, Upsample
from neurowire.engine.ops.recurrent import GRURecurrence, LSTMRecurrence, Recurrent, SimpleRecurrence
from neurowire.engine.weights import Weight
from neurowire.exchange.code.primitives import SHARED_RULES, PrimitiveWriter
from neurowire.network.parameters import Parameter

ACTIVATIONS = {
    "linear": "{}",
    "sigmoid": "sigmoid({})",
    "tanh": "np.tanh({})",
    "relu": "relu({})",
    "relu6": "np.clip({}, 0, 6)",
    "gelu": "gelu({})",
    "gelu_tanh": "gelu_tanh({})",
    "leaky_relu": "leaky_relu({}, {slope})",
    "not": "1 - ({})",
    "step": "1.0 * ({} > 0)",
    "softmax": "softmax({})",
    "log_softmax": "log_softmax({})",
}


class NumpyPrimitives(PrimitiveWriter):
    ACTIVATIONS = ACTIVATIONS
    FULL = "np.full((len(x), {shape}), {fill})"
    STACK = "np.stack({}, axis=1)"
    REAL_STEPS = "real_steps"
    PART_MEANS = "part_means"
    SHARES_ABOVE = "shares_above"
    LOOK_UP = "look_up"
    ATTEND = "attend"
    REVERSE = "reverse"

    def keep(self, part: str, array: Array, parameter: Parameter | None = None) -> str:
        name = self.listing.identifier(f"{self.name} {part}")
        self.listing.weights[name] = array.copy()
        return f'W["{name}"]'

    def convolution(self, y: Convolution) -> str:
        parts = []
        for x, w in y.terms:
            kernel = self.weight(w, *y.window.size, x.shape[-1], y.shape[-1])
            parts.append(f"convolve({self.code[x]}, {kernel}, {y.window.stride}, {y.window.dilation})")
        return " + ".join([*parts, self.weight(y.bias)])

    def transposed_convolution(self, y: TransposedConvolution) -> str:
        sliding = f"{y.window.stride}, {y.window.dilation}"
        return f"convolve_transposed({self.code[y.x]}, {self.weight(y.w)}, {sliding})"

    def depthwise_convolution(self, y: DepthwiseConvolution) -> str:
        x = self.code[y.x]
        window = y.window
        if isinstance(y.w, Weight):
            kernel = self.weight(y.w, *window.size, y.shape[-1])
            return f"convolve_each_channel({x}, {kernel}, {window.stride}, {window.dilation})"
        return f"patches({x}, {window.size}, {window.stride}).sum(axis={_last_axes(len(window.size))}) * {y.w}"

    def max_pool(self, y: MaxPool) -> str:
        return f"patches({self.code[y.x]}, {y.patch}, {y.strides}).max(axis={_last_axes(len(y.patch))})"

    def upsample(self, y: Upsample) -> str:
        repeats = [f".repeat({y.window.stride}, axis={axis})" for axis in range(1, len(y.shape))]
        return self.code[y.x] + "".join(repeats)

    def dropout(self, y: InvertedDropout) -> str:
        return self.code[y.x]

    def batch_norm(self, y: BatchNorm) -> str:
        centred = f"({self.code[y.x]} - {self.weight(y.statistics.mean)})"
        deviation = f"np.sqrt({self.weight(y.statistics.variance)} + {y.epsilon})"
        return f"{centred} / {deviation} * {self.weight(y.gamma)} + {self.weight(y.beta)}"

    def layer_norm(self, y: LayerNorm) -> str:
        return f"standardise({self.code[y.x]}, {y.epsilon})"

    def recurrent(self, y: Recurrent, function: str) -> str:
        weights = ", ".join(self.weight(weight) for weight in y.weights)
        steps = f"{function}({self.code[y.x]}, {weights})"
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
        SimpleRecurrence: lambda writer, y: writer.recurrent(y, "simple_rnn"),
        LSTMRecurrence: lambda writer, y: writer.recurrent(y, "lstm"),
        GRURecurrence: lambda writer, y: writer.recurrent(y, "gru"),
    }


def _last_axes(count: int) -> tuple[int, ...]:
    return tuple(range(-count, 0))
