"""The softmax of attention, in which each query shares itself out among the keys that it may see.

Scores are laid out (examples × heads, keys, queries), and the first two kernels work in place.
"""

import numpy as np

from neurowire.engine.kernels.activations import exp
from neurowire.engine.kernels.compiler import ONE, ZERO, Floats, kernel, share_of
from neurowire.engine.kernels.lanes import LANES, if_greater, load, spread, store, total


@kernel("_ _ q, q, _, ")
def share_out(scores: Floats, last_seen: Floats, lengths: Floats, scale: float, part: int, parts: int) -> None:
    """scores = softmax(scores * scale), over the keys up to each query's `last_seen` that are not padding."""
    pairs, keys, queries = scores.shape
    heads = pairs // len(lengths)
    for pair in share_of(pairs, 1, part, parts):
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


@kernel("b h d, b h d, b h d, b h d, h t d, h t d, h t, b, ")
def attend_to_the_past(
    y: Floats, q: Floats, k: Floats, v: Floats, keys: Floats, values: Floats, all_shares: Floats, at: Floats,
    scale: float, part: int, parts: int,
) -> None:  # fmt: skip
    """Keeps each new step's key and value at its place `at`, and gives its attention over the steps up to there."""
    heads, steps, size = keys.shape
    for head in share_of(heads, 1, part, parts):
        shares = all_shares[head]
        for new in range(len(at)):
            now = int(at[new])
            if not 0 <= now < steps:
                continue
            own = (new * heads + head) * size
            for n in range(size):
                keys[head, now, n] = k[new, head, n]
                values[head, now, n] = v[new, head, n]
            top = np.float32(-np.inf)
            for step in range(now + 1):
                products = spread(ZERO)
                for n in range(0, size, LANES):
                    key = load(keys, (head * steps + step) * size + n, size - n)
                    products = products + key * load(q, own + n, size - n)
                shares[step] = total(products) * scale
                top = max(top, shares[step])
            for step in range(0, now + 1, LANES):
                store(shares, step, now + 1 - step, exp(load(shares, step, now + 1 - step) - spread(top)))
            whole = ZERO
            for step in range(now + 1):
                whole += shares[step]
            for n in range(0, size, LANES):
                sums = spread(ZERO)
                for step in range(now + 1):
                    sums = sums + spread(shares[step]) * load(values, (head * steps + step) * size + n, size - n)
                store(y, own + n, size - n, sums * (ONE / whole))
