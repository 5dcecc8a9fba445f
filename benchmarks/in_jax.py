"""A workload in JAX: with a jitted step, or with the whole epoch in `scan`."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from workloads import as_floats

import neurowire as nw


def forward(workload, weight, x):
    """`weight(*shape)` gives the next array."""

    def convolve(x, filters, side, padding):
        kernel = weight(side, side, x.shape[-1], filters)
        return jax.lax.conv_general_dilated(
            x, kernel, (1, 1), padding, dimension_numbers=("NHWC", "HWIO", "NHWC")
        ) + weight(filters)

    def normalise(x):
        return jax.nn.standardize(x, (0, 1, 2), epsilon=1e-3) * (1 + weight(x.shape[-1])) + weight(x.shape[-1])

    def dense(x, units):
        return x @ weight(x.shape[-1], units) + weight(units)

    for layer in workload.hidden:
        if isinstance(layer, nw.Conv2D):
            x = jax.nn.relu(convolve(x, layer.filters, layer.kernel_size, layer.padding.upper()))
        elif isinstance(layer, nw.MaxPool2D):
            x = jax.lax.reduce_window(x, -jnp.inf, jax.lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
        elif isinstance(layer, nw.Dense):
            x = jax.nn.relu(dense(x.reshape(len(x), -1), layer.units))
        elif isinstance(layer, nw.Residual):
            half = jax.nn.relu(normalise(convolve(x, layer.filters, 3, "SAME")))
            x = jax.nn.relu(x + normalise(convolve(half, layer.filters, 3, "SAME")))
        elif isinstance(layer, nw.LSTM | nw.GRU):
            cell, gates = (lstm, 4) if isinstance(layer, nw.LSTM) else (gru, 3)
            sums, state = dense(x.swapaxes(0, 1), gates * layer.units), jnp.zeros((len(x), layer.units))
            step = functools.partial(cell, weight(layer.units, gates * layer.units))
            x = jax.lax.scan(step, (state, state), sums)[0][0]
        else:
            x = normalise(x) if isinstance(layer, nw.BatchNormalization) else x.mean(axis=(1, 2))
    return dense(x.reshape(len(x), -1), workload.classes)


def lstm(u, state, sums):
    write, forget, candidate, read = jnp.split(sums + state[0] @ u, 4, axis=1)
    cell = jax.nn.sigmoid(forget) * state[1] + jax.nn.sigmoid(write) * jnp.tanh(candidate)
    return (jax.nn.sigmoid(read) * jnp.tanh(cell), cell), None


def gru(u, state, sums):
    (keep, reset, candidate), recalled = jnp.split(sums, 3, axis=1), jnp.split(state[0] @ u, 3, axis=1)
    candidate = jnp.tanh(candidate + jax.nn.sigmoid(reset + recalled[1]) * recalled[2])
    return (candidate + jax.nn.sigmoid(keep + recalled[0]) * (state[0] - candidate), state[1]), None


def training(workload, x, y, scanned):
    random, weights, inputs, labels = np.random.default_rng(0), [], jnp.asarray(as_floats(x)), jnp.asarray(y)

    def new_weight(*shape):
        weights.append(
            jnp.asarray(
                random.standard_normal(shape, np.float32) * (len(shape) > 1) / np.prod(shape[:-1]) ** 0.5, "float32"
            )
        )
        return weights[-1]

    def loss(weights, x, y):
        given = iter(weights)
        return -jnp.take_along_axis(
            jax.nn.log_softmax(forward(workload, lambda *_: next(given), x)), y[:, None], 1
        ).mean()

    def step(state, rows, inputs, labels):
        weights, means, squares, count = state
        slopes, count = jax.grad(loss)(weights, inputs[rows], labels[rows]), count + 1
        means = [0.9 * mean + 0.1 * slope for mean, slope in zip(means, slopes, strict=True)]
        squares = [0.999 * square + 0.001 * slope**2 for square, slope in zip(squares, slopes, strict=True)]
        rate = 1e-3 * jnp.sqrt(1 - 0.999**count) / (1 - 0.9**count)
        weights = [w - rate * m / (jnp.sqrt(s) + 1e-8) for w, m, s in zip(weights, means, squares, strict=True)]
        return weights, means, squares, count

    def epoch(state, batches, inputs, labels):
        return jax.lax.scan(lambda state, rows: (step(state, rows, inputs, labels), None), state, batches)[0]

    forward(workload, new_weight, inputs[:2])
    state = weights, *([jnp.zeros_like(w) for w in weights] for _ in range(2)), jnp.float32(0)
    jitted = jax.jit(epoch if scanned else step, donate_argnums=0)

    def train(epochs):
        nonlocal state
        for _ in range(epochs):
            batches = random.permutation(len(x)).astype(np.int32).reshape(-1, workload.batch)
            for rows in [batches] if scanned else batches:
                state = jitted(state, rows, inputs, labels)
        jax.block_until_ready(state)

    return train
