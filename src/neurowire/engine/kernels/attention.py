"""The softmax of attention, in which each query shares itself out among the keys that it may see.

Scores are laid out (examples × heads, keys, queries), and the first two kernels work in place.
"""

import numpy as np

from neurowire.engine.kernels.activations import exp
from neurowire.engine.kernels.compiler import ONE, ZERO, Floats, kernel
from neurowire.engine.kernels.lanes import LANES, if_greater, load, spread, store, total


@kernel("_ _ q, q, _, ")
def share_out(scores: Floats, last_seen: Floats, lengths: Floats, scale: float) -> None:
    """scores = softmax(scores * scale), over the keys up to each query's `last_seen` that are not padding."""
    pairs, keys, queries = scores.shape
    heads = pairs // len(lengths)
    for pair in range(pairs):
        real = max(1, min(keys, int(lengths[pair // heads])))
        for query in range(0, queries, LANES):
            count = queries - query
            start = pair * keys * queries + query
            last = load(last_seen, query, count)
            seen = min(real, int(last_seen[query + min(count, LANES) - 1]) + 1)
            top = load(scores, start, count)
            for key in range(1, seen):
                score = if_greater(spread(np.float32(key)), last, top, load(scores, start + key * queries, count))
                top = if_greater(score, top, score, top)
            sums = spread(ZERO)
            for key in range(seen):
                share = exp((load(scores, start + key * queries, count) - top) * scale)
                share = if_greater(spread(np.float32(key)), last, spread(ZERO), share)
                store(scores, start + key * queries, count, share)
                sums = sums + share
            inverse = ONE / sums
            for key in range(seen):
                store(scores, start + key * queries, count, load(scores, start + key * queries, count) * inverse)
            for key in range(seen, keys):
                store(scores, start + key * queries, count, spread(ZERO))


@kernel("p k q, p k q, ")
def share_out_gradient(blame: Floats, shares: Floats, scale: float) -> None:
    """blame = shares * (blame - (blame * shares).sum(axis=1)) * scale."""
    pairs, keys, queries = shares.shape
    for pair in range(pairs):
        for query in range(0, queries, LANES):
            count = queries - query
            start = pair * keys * queries + query
            shared = spread(ZERO)
            for key in range(keys):
                at = start + key * queries
                shared = shared + load(blame, at, count) * load(shares, at, count)
            for key in range(keys):
                at = start + key * queries
                store(blame, at, count, load(shares, at, count) * (load(blame, at, count) - shared) * scale)


@kernel("h d, h d, h d, h d, h t d, h t d, t, _, ")
def attend_to_the_past(
    y: Floats, q: Floats, k: Floats, v: Floats, keys: Floats, values: Floats, shares: Floats, at: Floats, scale: float
) -> None:
    """Keeps one step's key and value at place `at`, and gives each head's attention over the steps up to there."""
    heads, steps, size = keys.shape
    now = max(0, min(steps - 1, int(at[0])))
    for head in range(heads):
        for n in range(size):
            keys[head, now, n] = k[head, n]
            values[head, now, n] = v[head, n]
            y[head, n] = ZERO
        for step in range(now + 1):
            products = spread(ZERO)
            for n in range(0, size, LANES):
                key = load(keys, (head * steps + step) * size + n, size - n)
                products = products + key * load(q, head * size + n, size - n)
            shares[step] = total(products) * scale
        top = shares[0]
        for step in range(now + 1):
            top = max(top, shares[step])
        whole = ZERO
        for step in range(now + 1):
            shares[step] = np.exp(shares[step] - top)
            whole += shares[step]
        for step in range(now + 1):
            share = spread(shares[step] / whole)
            for n in range(0, size, LANES):
                value = load(values, (head * steps + step) * size + n, size - n)
                store(y, head * size + n, size - n, load(y, head * size + n, size - n) + share * value)
