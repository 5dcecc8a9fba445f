"""One step of a recurrent layer, once its weighted sums are made.

States are laid out (batch, neurons), and gates (batch, gate, neurons). Going forward, the sums in `gates` become the
gates' values. Going back, those become the blame on the sums.
"""

from neurowire.engine.kernels.activations import hyperbolic, logistic
from neurowire.engine.kernels.compiler import ONE, Floats, inlined, kernel
from neurowire.engine.kernels.lanes import LANES, load, multiply_add, store


@inlined
def _places(example: int, neuron: int, gates: Floats) -> tuple[int, int, int]:
    """A neuron's flat position in a state and in the first gate, and how many neurons there are from it on."""
    _, count, size = gates.shape
    return example * size + neuron, example * count * size + neuron, size - neuron


@kernel("b _ n, b n, b n, b n, b n")
def lstm(gates: Floats, h: Floats, squashed: Floats, cell: Floats, cell_before: Floats) -> None:
    """cell = forget * cell_before + write * candidate; squashed = tanh(cell); h = read * squashed."""
    batch, size = h.shape
    for neuron in range(0, size, LANES):
        for example in range(batch):
            n, g, count = _places(example, neuron, gates)
            write = logistic(load(gates, g, count))
            forget = logistic(load(gates, g + size, count))
            candidate = hyperbolic(load(gates, g + 2 * size, count))
            read = logistic(load(gates, g + 3 * size, count))
            store(gates, g, count, write)
            store(gates, g + size, count, forget)
            store(gates, g + 2 * size, count, candidate)
            store(gates, g + 3 * size, count, read)
            store(cell, n, count, multiply_add(write, candidate, forget * load(cell_before, n, count)))
    for neuron in range(0, size, LANES):  # a loop of its own, so that the processor need not wait for the cell
        for example in range(batch):
            n, g, count = _places(example, neuron, gates)
            memory = hyperbolic(load(cell, n, count))
            store(squashed, n, count, memory)
            store(h, n, count, load(gates, g + 3 * size, count) * memory)


@kernel("b _ n, b n, b n, b n, b n")
def lstm_gradient(gates: Floats, dh: Floats, dcell: Floats, squashed: Floats, cell_before: Floats) -> None:
    """`dcell` comes in as the blame on this step's cell from the next step, and leaves as that on the one before."""
    batch, size = dh.shape
    for neuron in range(0, size, LANES):
        for example in range(batch):
            n, g, count = _places(example, neuron, gates)
            write = load(gates, g, count)
            forget = load(gates, g + size, count)
            candidate = load(gates, g + 2 * size, count)
            read = load(gates, g + 3 * size, count)
            blame = load(dh, n, count)
            memory = load(squashed, n, count)
            on_cell = load(dcell, n, count) + blame * read * (ONE - memory * memory)
            store(gates, g, count, on_cell * candidate * write * (ONE - write))
            store(gates, g + size, count, on_cell * load(cell_before, n, count) * forget * (ONE - forget))
            store(gates, g + 2 * size, count, on_cell * write * (ONE - candidate * candidate))
            store(gates, g + 3 * size, count, blame * memory * read * (ONE - read))
            store(dcell, n, count, on_cell * forget)


@kernel("b g n, b g n, b n, b n")
def gru(gates: Floats, recalled: Floats, h: Floats, before: Floats) -> None:
    """h = keep * before + (1 - keep) * candidate. `recalled` holds the sums from `before`; `reset` scales the last."""
    batch, size = h.shape
    for neuron in range(0, 2 * size, LANES):
        for example in range(batch):
            _, g, _ = _places(example, neuron, gates)
            count = 2 * size - neuron
            store(gates, g, count, logistic(load(gates, g, count) + load(recalled, g, count)))
    for neuron in range(0, size, LANES):
        for example in range(batch):
            n, g, count = _places(example, neuron, gates)
            keep = load(gates, g, count)
            reset = load(gates, g + size, count)
            candidate = hyperbolic(load(gates, g + 2 * size, count) + reset * load(recalled, g + 2 * size, count))
            store(gates, g + 2 * size, count, candidate)
            store(h, n, count, candidate + keep * (load(before, n, count) - candidate))


@kernel("b g n, b g n, b n, b n")
def gru_gradient(gates: Floats, recalled: Floats, dh: Floats, before: Floats) -> None:
    """`dh` comes in as the blame on h, and leaves as the part that goes straight to the step before."""
    batch, size = dh.shape
    for neuron in range(0, size, LANES):
        for example in range(batch):
            n, g, count = _places(example, neuron, gates)
            keep = load(gates, g, count)
            reset = load(gates, g + size, count)
            candidate = load(gates, g + 2 * size, count)
            blame = load(dh, n, count)
            on_candidate = blame * (ONE - keep) * (ONE - candidate * candidate)
            on_keep = blame * (load(before, n, count) - candidate) * keep * (ONE - keep)
            on_reset = on_candidate * load(recalled, g + 2 * size, count) * reset * (ONE - reset)
            for sums in (gates, recalled):
                store(sums, g, count, on_keep)
                store(sums, g + size, count, on_reset)
            store(gates, g + 2 * size, count, on_candidate)
            store(recalled, g + 2 * size, count, on_candidate * reset)
            store(dh, n, count, blame * keep)
