"""Kernels for tokens, each of which is a whole number held as a float: its id, or its class's place."""

import numpy as np

from neurowire.engine.kernels.compiler import ONE, ZERO, Floats, Integers, kernel

SMALLEST = np.float32(1e-37)  # of the chances whose logarithm is taken, which might otherwise have rounded to 0


@kernel("n c, _ c, n")
def look_up(out: Floats, table: Floats, ids: Floats) -> None:
    """out = table[ids], with zeros for an id that the table does not have."""
    for n in range(len(ids)):
        target = out[n]
        if 0 <= ids[n] < len(table):
            source = table[int(ids[n])]
            for c in range(len(target)):
                target[c] = source[c]
        else:
            for c in range(len(target)):
                target[c] = ZERO


@kernel("_ c, n c, n, , ")
def add_to_rows(dtable: Floats, dy: Floats, ids: Floats, first: int, add: int) -> None:
    """dtable[ids - first] += dy, for the ids that are among these rows. Unless it is to `add`, it starts from zeros."""
    if not add:
        for row in range(len(dtable)):
            for c in range(dtable.shape[1]):
                dtable[row, c] = ZERO
    for n in range(len(ids)):
        if first <= ids[n] < first + len(dtable):
            target = dtable[int(ids[n]) - first]
            source = dy[n]
            for c in range(len(target)):
                target[c] += source[c]


@kernel("t b, t b, b, _, _, _ _, ")
def next_classes(
    step: int, out: Floats, ids: Floats, lengths: Floats, places: Integers, labels: Integers, rows: Integers, first: int
) -> None:
    """out[t] = places[ids[t + 1]], and the row's own label at its last real step. It is −1 where there is no class."""
    steps, batch = ids.shape
    for b in range(batch):
        last = min(steps, int(lengths[b])) - 1
        for t in range(steps):
            out[t, b] = -ONE
            if t == last:
                out[t, b] = labels[rows[step, first + b]]
            elif t < last and 0 <= ids[t + 1, b] < len(places):
                out[t, b] = places[int(ids[t + 1, b])]


@kernel("b, t b, c t b, t b")
def crossentropy_by_step(loss: Floats, shares: Floats, y: Floats, classes: Floats) -> None:
    """loss = -(shares * log(y[classes])).sum(axis=0), where the steps that have a class get equal `shares` of 1."""
    steps, batch = classes.shape
    for b in range(batch):
        surprise = ZERO
        count = ZERO
        for t in range(steps):
            if 0 <= classes[t, b] < len(y):
                chance = y[int(classes[t, b]), t, b]
                surprise -= np.log(SMALLEST if chance < SMALLEST else chance)
                count += ONE
        count = max(ONE, count)
        loss[b] = surprise / count
        for t in range(steps):
            shares[t, b] = ONE / count if 0 <= classes[t, b] < len(y) else ZERO


@kernel("c n, c n, n, n, ")
def crossentropy_by_step_gradient(dx: Floats, y: Floats, classes: Floats, shares: Floats, scale: float) -> None:
    """dx = (y - 1 at the right class) * shares * scale."""
    for c in range(len(y)):
        blame = dx[c]
        chances = y[c]
        for n in range(len(classes)):
            wanted = ONE if classes[n] == np.float32(c) else ZERO
            blame[n] = (chances[n] - wanted) * shares[n] * scale


@kernel("b, t b, c t b, t b")
def share_right(score: Floats, shares: Floats, y: Floats, classes: Floats) -> None:
    """score = (shares * (y.argmax(axis=0) == classes)).sum(axis=0)."""
    steps, batch = classes.shape
    for b in range(batch):
        score[b] = ZERO
    for t in range(steps):
        for b in range(batch):
            if 0 <= classes[t, b] < len(y):
                right = int(classes[t, b])
                rival = 0
                while rival < len(y) and (rival == right or y[rival, t, b] < y[right, t, b]):
                    rival += 1
                if rival == len(y):
                    score[b] += shares[t, b]


@kernel("b s, b s, _, ")
def weigh_terms(x: Floats, ids: Floats, rarities: Floats, length: float) -> None:
    """x = length * rarities[ids] / norm(rarities[ids]), as far as the first id that has no rarity."""
    for b in range(len(ids)):
        squares = ZERO
        count = 0
        while count < ids.shape[1] and 0 <= ids[b, count] < len(rarities):
            x[b, count] = rarities[int(ids[b, count])]
            squares += x[b, count] * x[b, count]
            count += 1
        for s in range(count):
            x[b, s] *= length / np.sqrt(squares)


@kernel("b c, _ c, c, b s, b s")
def sum_terms(out: Floats, table: Floats, bias: Floats, ids: Floats, x: Floats) -> None:
    """out = x @ table[ids] + bias, as far as the first id that the table does not have."""
    for b in range(len(ids)):
        target = out[b]
        for c in range(len(target)):
            target[c] = bias[c]
        for s in range(ids.shape[1]):
            if not 0 <= ids[b, s] < len(table):
                break
            source = table[int(ids[b, s])]
            share = x[b, s]
            for c in range(len(target)):
                target[c] += share * source[c]


@kernel("r c, r c, b c, b s, b s, , , ")
def blame_terms(
    dtable: Floats, table: Floats, dy: Floats, ids: Floats, x: Floats, first: int, decay: float, add: int
) -> None:
    """dtable = decay * table, and then dtable[ids - first] += outer(x, dy) for the ids that are among these rows."""
    if decay or not add:
        for row in range(len(dtable)):
            target = dtable[row]
            weights = table[row]
            for c in range(len(target)):
                target[c] = (target[c] if add else ZERO) + decay * weights[c]
    for b in range(len(ids)):
        s = 0
        beyond = ids.shape[1]
        while s < beyond:  # the ids rise, so halving finds the first of these rows
            middle = (s + beyond) // 2
            if ids[b, middle] < first:
                s = middle + 1
            else:
                beyond = middle
        source = dy[b]
        while s < ids.shape[1] and first <= ids[b, s] < first + len(dtable):
            target = dtable[int(ids[b, s]) - first]
            share = x[b, s]
            for c in range(len(target)):
                target[c] += share * source[c]
            s += 1
