"""One step of a recurrent layer, once its weighted sums are made. Gates are laid out (gate, neurons × batch).

Going forward, the sums in `gates` become the gates' values. Going back, those become the blame on the sums.
"""

from neurowire.engine.kernels.activations import hyperbolic, logistic
from neurowire.engine.kernels.compiler import ONE, Floats, kernel
from neurowire.engine.kernels.lanes import LANES, load, store


@kernel("_ n, n, n, n, n")
def lstm(gates: Floats, h: Floats, squashed: Floats, cell: Floats, cell_before: Floats) -> None:
    """cell = forget * cell_before + write * candidate; squashed = tanh(cell); h = read * squashed."""
    size = len(h)
    for n in range(0, size, LANES):
        count = size - n
        write = logistic(load(gates, n, count))
        forget = logistic(load(gates, size + n, count))
        candidate = hyperbolic(load(gates, 2 * size + n, count))
        read = logistic(load(gates, 3 * size + n, count))
        store(gates, n, count, write)
        store(gates, size + n, count, forget)
        store(gates, 2 * size + n, count, candidate)
        store(gates, 3 * size + n, count, read)
        store(cell, n, count, forget * load(cell_before, n, count) + write * candidate)
    for n in range(0, size, LANES):  # a loop of its own, so that the processor need not wait for the cell
        count = size - n
        memory = hyperbolic(load(cell, n, count))
        store(squashed, n, count, memory)
        store(h, n, count, load(gates, 3 * size + n, count) * memory)


@kernel("_ n, n, n, n, n")
def lstm_gradient(gates: Floats, dh: Floats, dcell: Floats, squashed: Floats, cell_before: Floats) -> None:
    """`dcell` comes in as the blame on this step's cell from the next step, and leaves as that on the one before."""
    size = len(dh)
    for n in range(0, size, LANES):
        count = size - n
        write = load(gates, n, count)
        forget = load(gates, size + n, count)
        candidate = load(gates, 2 * size + n, count)
        read = load(gates, 3 * size + n, count)
        blame = load(dh, n, count)
        memory = load(squashed, n, count)
        on_cell = load(dcell, n, count) + blame * read * (ONE - memory * memory)
        store(gates, n, count, on_cell * candidate * write * (ONE - write))
        store(gates, size + n, count, on_cell * load(cell_before, n, count) * forget * (ONE - forget))
        store(gates, 2 * size + n, count, on_cell * write * (ONE - candidate * candidate))
        store(gates, 3 * size + n, count, blame * memory * read * (ONE - read))
        store(dcell, n, count, on_cell * forget)


@kernel("g n, g n, n, n")
def gru(gates: Floats, recalled: Floats, h: Floats, before: Floats) -> None:
    """h = keep * before + (1 - keep) * candidate. `recalled` holds the sums from `before`; `reset` scales the last."""
    size = len(h)
    for n in range(0, 2 * size, LANES):
        store(gates, n, 2 * size - n, logistic(load(gates, n, 2 * size - n) + load(recalled, n, 2 * size - n)))
    for n in range(0, size, LANES):
        count = size - n
        keep = load(gates, n, count)
        reset = load(gates, size + n, count)
        candidate = hyperbolic(load(gates, 2 * size + n, count) + reset * load(recalled, 2 * size + n, count))
        store(gates, 2 * size + n, count, candidate)
        store(h, n, count, candidate + keep * (load(before, n, count) - candidate))


@kernel("g n, g n, n, n")
def gru_gradient(gates: Floats, recalled: Floats, dh: Floats, before: Floats) -> None:
    """`dh` comes in as the blame on h, and leaves as the part that goes straight to the step before."""
    size = len(dh)
    for n in range(0, size, LANES):
        count = size - n
        keep = load(gates, n, count)
        reset = load(gates, size + n, count)
        candidate = load(gates, 2 * size + n, count)
        blame = load(dh, n, count)
        on_candidate = blame * (ONE - keep) * (ONE - candidate * candidate)
        on_keep = blame * (load(before, n, count) - candidate) * keep * (ONE - keep)
        on_reset = on_candidate * load(recalled, 2 * size + n, count) * reset * (ONE - reset)
        for sums in (gates, recalled):
            store(sums, n, count, on_keep)
            store(sums, size + n, count, on_reset)
        store(gates, 2 * size + n, count, on_candidate)
        store(recalled, 2 * size + n, count, on_candidate * reset)
        store(dh, n, count, blame * keep)
