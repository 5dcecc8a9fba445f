"""How wrong each example's answer is. Answers and targets are laid out (neurons, batch)."""

import numpy as np

from neurowire.engine.kernels.activations import exp
from neurowire.engine.kernels.compiler import HALF, ONE, ZERO, Floats, kernel


@kernel("b, c b, c b")
def squared_error(loss: Floats, y: Floats, target: Floats) -> None:
    """loss = ((y - target) ** 2).mean(axis=0)."""
    for example in range(len(loss)):
        total = ZERO
        for c in range(y.shape[0]):
            error = y[c, example] - target[c, example]
            total += error * error
        loss[example] = total / np.float32(y.shape[0])


@kernel("b, c b, c b, ")
def huber(loss: Floats, y: Floats, target: Floats, bend: float) -> None:
    """loss = the mean of e**2 / (2 * bend) within `bend` of the target, and else of |e| - bend / 2.

    With a bend of 0 that is the absolute error.
    """
    for example in range(len(loss)):
        total = ZERO
        for c in range(y.shape[0]):
            size = abs(y[c, example] - target[c, example])
            total += HALF * size * size / bend if size < bend else size - HALF * bend
        loss[example] = total / np.float32(y.shape[0])


@kernel("n, n, n, , ")
def huber_gradient(dx: Floats, y: Floats, target: Floats, bend: float, scale: float) -> None:
    """dx = clip((y - target) / bend, -1, 1) * scale."""
    for n in range(len(dx)):
        error = y[n] - target[n]
        dx[n] = (error / bend if abs(error) < bend else np.sign(error)) * scale


@kernel("c b, b")
def weigh(x: Floats, weights: Floats) -> None:
    """x *= weights, one for each example."""
    for c in range(x.shape[0]):
        for example in range(x.shape[1]):
            x[c, example] *= weights[example]


@kernel("b, c b, c b")
def binary_crossentropy(loss: Floats, x: Floats, target: Floats) -> None:
    """loss = -(target * log(y) + (1 - target) * log(1 - y)).mean(axis=0), from the x in y = sigmoid(x)."""
    for example in range(len(loss)):
        total = ZERO
        for c in range(x.shape[0]):
            score = x[c, example]
            total += max(score, ZERO) - score * target[c, example] + np.log1p(exp(-abs(score)))
        loss[example] = total / np.float32(x.shape[0])


@kernel("b, c b, c b, c b")
def categorical_crossentropy(loss: Floats, x: Floats, y: Floats, target: Floats) -> None:
    """loss = -(target * log(y)).sum(axis=0), where y = softmax(x) and each target sums to 1.

    The right class's y may have rounded to 0, so its logarithm is reached from the likeliest class's.
    """
    for example in range(len(loss)):
        top = x[0, example]
        likeliest = y[0, example]
        right = ZERO
        for c in range(x.shape[0]):
            top = max(top, x[c, example])
            likeliest = max(likeliest, y[c, example])
            right += target[c, example] * x[c, example]
        loss[example] = top - right - np.log(likeliest)


@kernel("b, c b, c b, c b")
def perceptron(loss: Floats, x: Floats, y: Floats, target: Floats) -> None:
    """loss = ((y - target) * x).sum(axis=0), where y = x > 0: how far each sum is on the wrong side of 0."""
    for example in range(len(loss)):
        total = ZERO
        for c in range(x.shape[0]):
            total += (y[c, example] - target[c, example]) * x[c, example]
        loss[example] = total


@kernel("b, b, b, b")
def hazard_loss(loss: Floats, y: Floats, event: Floats, exposure: Floats) -> None:
    """loss = expected - event - event * log(expected), where expected = exp(y) * exposure."""
    for example in range(len(loss)):
        log_expected = y[example] + np.log(exposure[example])
        loss[example] = exp(log_expected) - event[example] * (ONE + log_expected)


@kernel("b, b, b, b, ")
def hazard_gradient(dy: Floats, y: Floats, event: Floats, exposure: Floats, scale: float) -> None:
    """dy = (exp(y) * exposure - event) * scale."""
    for example in range(len(dy)):
        dy[example] = (exp(y[example]) * exposure[example] - event[example]) * scale


@kernel("b, b, b, b, b")
def squared_risk_error(score: Floats, y: Floats, outcome: Floats, weight: Floats, hazard: Floats) -> None:
    """score = weight * (risk - outcome) ** 2, where risk = 1 - exp(-exp(y) * hazard)."""
    for example in range(len(score)):
        error = ONE - exp(ZERO - exp(y[example]) * hazard[example]) - outcome[example]
        score[example] = weight[example] * error * error


@kernel("n, n, n, ")
def scaled_error(dx: Floats, y: Floats, target: Floats, scale: float) -> None:
    """dx = (y - target) * scale: the gradient of most of the losses."""
    for n in range(len(dx)):
        dx[n] = (y[n] - target[n]) * scale


@kernel("b, c b, c b")
def is_right(right: Floats, y: Floats, target: Floats) -> None:
    """right = target[y.argmax(axis=0)], or for a single neuron, (y > 0.5) == target."""
    for example in range(len(right)):
        if y.shape[0] == 1:
            right[example] = target[0, example] if y[0, example] > HALF else ONE - target[0, example]
            continue
        top = y[0, example]
        hit = target[0, example]
        for c in range(1, y.shape[0]):
            score = y[c, example]
            wanted = target[c, example]
            hit = wanted if score > top else hit
            top = max(top, score)
        right[example] = hit
