"""Each activation, and beside it its gradient: the blame on its output, times its slope."""

import math
from typing import Any

import numpy as np
from llvmlite import ir

from neurowire.engine.kernels.compiler import HALF, ONE, TWO, ZERO, Floats, inlined, kernel, native, share_of
from neurowire.engine.kernels.grid import reshaped
from neurowire.engine.kernels.lanes import INT, LANES, VECTOR, emit_call, if_greater, load, spread, store

BELL = np.float32(1 / math.sqrt(2 * math.pi))
STEEPNESS = np.float32(2 * math.sqrt(2 / math.pi))
SIX = np.float32(6)
CUBIC = np.float32(0.044715)


def _emit_exp(builder: Any, x: Any) -> Any:
    # The C library's exp cannot be vectorised. exp(x) = 2**k * exp(r), with r small enough for a short series.
    wide = x.type == VECTOR

    def number(value: float) -> Any:
        return x.type([value] * LANES if wide else value)

    def whole(value: int) -> Any:
        return ir.VectorType(INT, LANES)([value] * LANES) if wide else INT(value)

    def multiply_add(a: Any, b: Any, c: Any) -> Any:
        return emit_call(builder, "llvm.fmuladd." + f"v{LANES}" * wide + "f32", x.type, a, b, c)

    for comparison, bound in (("<", -87.0), (">", 88.0)):  # float32's range; NaN passes through
        x = builder.select(builder.fcmp_ordered(comparison, x, number(bound)), number(bound), x)
    # Adding 1.5 * 2**23 rounds to a whole number, and leaves it in the lowest bits.
    shifted = multiply_add(x, number(1 / np.log(2)), number(1.5 * 2**23))
    k = builder.fsub(shifted, number(1.5 * 2**23))
    coarse = 355 / 512  # of log(2): few enough bits to multiply by k exactly
    r = multiply_add(k, number(coarse - np.log(2)), multiply_add(k, number(-coarse), x))
    series = number(1 / 5040)
    for factorial in (720, 120, 24, 6, 2, 1, 1):
        series = multiply_add(series, r, number(1 / factorial))
    power = builder.shl(builder.add(builder.bitcast(shifted, whole(0).type), whole(127)), whole(23))
    return builder.fmul(series, builder.bitcast(power, x.type))


@native(None, _emit_exp)
def exp(x: Any) -> Any:
    return np.exp(np.clip(x, -87, 88))


@inlined
def logistic(x: Any) -> Any:
    return ONE / (ONE + exp(ZERO - x))


@inlined
def hyperbolic(x: Any) -> Any:
    return TWO * logistic(TWO * x) - ONE


@kernel("n, n")
def relu(y: Floats, x: Floats) -> None:
    """y = max(x, 0)."""
    for n in range(len(y)):
        y[n] = ZERO if x[n] < ZERO else x[n]


@kernel("n, n, n")
def relu_gradient(dx: Floats, dy: Floats, y: Floats) -> None:
    """dx = dy * (y > 0)."""
    for n in range(len(dx)):
        blame = dy[n]
        dx[n] = blame if y[n] > ZERO else ZERO


@kernel("n, n")
def relu6(y: Floats, x: Floats) -> None:
    """y = clip(x, 0, 6)."""
    for n in range(len(y)):
        y[n] = ZERO if x[n] < ZERO else SIX if x[n] > SIX else x[n]


@kernel("n, n, n")
def relu6_gradient(dx: Floats, dy: Floats, y: Floats) -> None:
    """dx = dy * (0 < y < 6)."""
    for n in range(len(dx)):
        blame = dy[n]
        dx[n] = blame if ZERO < y[n] < SIX else ZERO


@kernel("n, n")
def sigmoid(y: Floats, x: Floats) -> None:
    """y = 1 / (1 + exp(-x))."""
    for n in range(len(y)):
        y[n] = logistic(x[n])


@kernel("n, n, n")
def sigmoid_gradient(dx: Floats, dy: Floats, y: Floats) -> None:
    """dx = dy * y * (1 - y)."""
    for n in range(len(dx)):
        dx[n] = dy[n] * y[n] * (ONE - y[n])


@kernel("n, n")
def tanh(y: Floats, x: Floats) -> None:
    """y = tanh(x)."""
    for n in range(len(y)):
        y[n] = hyperbolic(x[n])


@kernel("n, n, n")
def tanh_gradient(dx: Floats, dy: Floats, y: Floats) -> None:
    """dx = dy * (1 - y**2)."""
    for n in range(len(dx)):
        dx[n] = dy[n] * (ONE - y[n] * y[n])


@kernel("n, n, ")
def leaky_relu(y: Floats, x: Floats, slope: float) -> None:
    """y = where(x > 0, x, slope * x)."""
    for n in range(len(y)):
        y[n] = x[n] * (ONE if x[n] > ZERO else slope)


@kernel("n, n, n, ")
def leaky_relu_gradient(dx: Floats, dy: Floats, y: Floats, slope: float) -> None:
    """dx = dy * where(y > 0, 1, slope)."""
    for n in range(len(dx)):
        dx[n] = dy[n] * (ONE if y[n] > ZERO else slope)


def normal_share(x: Any) -> Any:
    """The share of a standard normal distribution that lies below x."""
    return math.erfc(-x / math.sqrt(2)) / 2


def _vectorised_normal_share(x: Any) -> Any:
    # Abramowitz and Stegun's formula 26.2.17, which is within 1e-7.
    t = ONE / (ONE + np.float32(0.2316419) * abs(x))
    series = ZERO
    for coefficient in (1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.319381530):
        series = (series + np.float32(coefficient)) * t
    tail = BELL * exp(-HALF * x * x) * series
    return ONE - tail if x > ZERO else tail


inlined(normal_share, _vectorised_normal_share)


@kernel("n, n")
def gelu(y: Floats, x: Floats) -> None:
    """y = x * Φ(x), where Φ is the normal distribution's cumulative share."""
    for n in range(len(y)):
        y[n] = x[n] * normal_share(x[n])


@kernel("n, n, n")
def gelu_gradient(dx: Floats, dy: Floats, x: Floats) -> None:
    """dx = dy * (Φ(x) + x * exp(-x**2 / 2) / sqrt(2 * pi))."""
    for n in range(len(dx)):
        dx[n] = dy[n] * (normal_share(x[n]) + x[n] * BELL * exp(-HALF * x[n] * x[n]))


@kernel("n, n")
def gelu_tanh(y: Floats, x: Floats) -> None:
    """y = x * share, where share = (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))) / 2, which is close to Φ(x)."""
    for n in range(len(y)):
        y[n] = x[n] * logistic(STEEPNESS * x[n] * (ONE + CUBIC * x[n] * x[n]))


@kernel("n, n, n")
def gelu_tanh_gradient(dx: Floats, dy: Floats, x: Floats) -> None:
    """dx = dy * (share + x * share * (1 - share) * 2 * sqrt(2 / pi) * (1 + 3 * 0.044715 * x**2))."""
    for n in range(len(dx)):
        bend = CUBIC * x[n] * x[n]
        share = logistic(STEEPNESS * x[n] * (ONE + bend))
        dx[n] = dy[n] * (share + x[n] * share * (ONE - share) * STEEPNESS * (ONE + bend + TWO * bend))


@kernel("n, n")
def binary_step(y: Floats, x: Floats) -> None:
    """y = x > 0."""
    for n in range(len(y)):
        y[n] = ONE if x[n] > ZERO else ZERO


@kernel("n, n, n")
def binary_step_gradient(dx: Floats, dy: Floats, y: Floats) -> None:
    """dx = 0: a step is flat on both sides."""
    for n in range(len(dx)):
        dx[n] = ZERO


@kernel("n, n")
def invert(y: Floats, x: Floats) -> None:
    """y = 1 - x."""
    for n in range(len(y)):
        y[n] = ONE - x[n]


@kernel("n, n, n")
def invert_gradient(dx: Floats, dy: Floats, y: Floats) -> None:
    """dx = -dy."""
    for n in range(len(dx)):
        dx[n] = -dy[n]


@inlined
def _softmax_of_one(y: Floats, x: Floats) -> None:
    top = x[0]
    total = ZERO
    for c in range(len(x)):
        top = max(top, x[c])
    for c in range(len(x)):
        y[c] = exp(x[c] - top)
    for c in range(len(x)):
        total += y[c]
    for c in range(len(x)):
        y[c] /= total


@kernel("c b, c b")
def softmax(y: Floats, x: Floats, part: int, parts: int) -> None:
    """y = exp(x) / exp(x).sum(axis=0), laid out (neurons, batch)."""
    neurons, batch = x.shape
    for b in share_of(batch, LANES, part, parts):
        if batch == 1:  # one example would fill one lane
            _softmax_of_one(reshaped(y, (neurons,)), reshaped(x, (neurons,)))
            return
        count = batch - b
        top = load(x, b, count)
        total = spread(ZERO)
        for c in range(1, neurons):
            top = if_greater(load(x, c * batch + b, count), top, load(x, c * batch + b, count), top)
        for c in range(neurons):
            share = exp(load(x, c * batch + b, count) - top)
            store(y, c * batch + b, count, share)
            total = total + share
        for c in range(neurons):
            store(y, c * batch + b, count, load(y, c * batch + b, count) / total)


@kernel("c b, c b, c b")
def softmax_gradient(dx: Floats, dy: Floats, y: Floats) -> None:
    """dx = y * (dy - (dy * y).sum(axis=0))."""
    for example in range(y.shape[1]):
        shared = ZERO
        for c in range(y.shape[0]):
            shared += dy[c, example] * y[c, example]
        for c in range(y.shape[0]):
            dx[c, example] = y[c, example] * (dy[c, example] - shared)


@kernel("c b, c b")
def log_softmax(y: Floats, x: Floats) -> None:
    """y = x - log(exp(x).sum(axis=0))."""
    for example in range(x.shape[1]):
        top = x[0, example]
        total = ZERO
        for c in range(x.shape[0]):
            top = max(top, x[c, example])
        for c in range(x.shape[0]):
            total += exp(x[c, example] - top)
        for c in range(x.shape[0]):
            y[c, example] = x[c, example] - top - np.log(total)


@kernel("c b, c b, c b")
def log_softmax_gradient(dx: Floats, dy: Floats, y: Floats) -> None:
    """dx = dy - exp(y) * dy.sum(axis=0)."""
    for example in range(y.shape[1]):
        shared = ZERO
        for c in range(y.shape[0]):
            shared += dy[c, example]
        for c in range(y.shape[0]):
            dx[c, example] = dy[c, example] - exp(y[c, example]) * shared
