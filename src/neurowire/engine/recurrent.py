"""Layers that carry a state from step to step, and backpropagation through time."""

from neurowire.engine.kernels import activations, cells, moving, products
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.piece import Piece
from neurowire.engine.primitives import weigh
from neurowire.engine.values import Value, Weight


class Recurrent(Value):
    """At each step, h = cell(w.T @ x + bias, u.T @ the h before). It gives every step's h, or the last.

    Each step keeps `sums` (gates × neurons, batch), and a `state` (parts, neurons, batch) whose first part is h.
    """

    GATES = 1
    PARTS = 1

    def __init__(self, x: Value, w: Weight, u: Weight, biases: list[Weight], every_step: bool) -> None:
        """With a second bias, the sums from h are kept apart from those from x."""
        self.count = x.shape[0]
        self.neurons = u.shape[0]
        super().__init__((self.count, self.neurons) if every_step else (self.neurons,), [x], [w, u, *biases])
        self.x = x
        self.w = w
        self.u = u
        self.biases = biases
        self.every_step = every_step

    @property
    def work(self) -> int:
        return self.count * (self.w.size + self.u.size)

    def cell(self, sums: Floats, state: Floats, before: Floats) -> Instruction:
        """`sums` is (one for each bias, gates, neurons × batch), and the states are (parts, neurons × batch)."""
        raise NotImplementedError

    def cell_gradient(self, sums: Floats, blame: Floats, state: Floats, before: Floats) -> Instruction:
        """Turns `sums` into the blame on them, given the `blame` on the state."""
        raise NotImplementedError

    def _flat(self, sums: Floats, *states: Floats) -> list[Floats]:
        return [sums.reshape(len(sums), self.GATES, -1), *(state.reshape(self.PARTS, -1) for state in states)]

    def forward(self, piece: Piece) -> None:
        x = piece[self.x]
        biases = [piece.feed.weights[bias] for bias in self.biases]
        kept = self.count if piece.feed.blaming else 1  # with no way back, one step's sums can serve them all
        sums = piece.zeros((kept, len(biases), self.GATES * self.neurons, piece.batch))
        states = piece.zeros((self.count + 1, self.PARTS, self.neurons, piece.batch))
        piece.notes[self] = sums, states
        for t in range(self.count):
            now = sums[t % kept]
            weigh(piece, Grid.of(now[0]), self.w, Grid.of(x, x[:, t]), biases[0])
            weigh(piece, Grid.of(now[-1]), self.u, Grid.of(states[t, 0]), biases[1] if len(biases) > 1 else None)
            piece.run(self.cell(*self._flat(now, states[t + 1], states[t])))
        if self.every_step:
            piece.run(moving.copy(Grid.of(piece[self]), Grid.of(states, states[1:, 0].swapaxes(0, 1)), False))
        else:
            piece[self] = states[-1, 0]

    def backward(self, piece: Piece) -> None:
        dy = piece.blame(self)
        x = piece[self.x]
        (sums, states) = piece.notes[self]
        dx = piece.pass_blame(self.x) if self.x.learns else None
        blame = piece.zeros(states.shape[1:])
        turned = piece.zeros((piece.batch, sums.shape[2]))
        ones = piece.zeros((1, piece.batch))
        nothing = piece.zeros((max(len(x), self.neurons),))
        ones[:] = 1
        shares = {weight: Grid.of(piece.share(weight)) for weight in self.weights}

        def product(out: Grid, a: Grid, b: Floats, add: bool) -> None:
            piece.run(products.multiply(out, a.matrix(), Grid.of(b), nothing[: len(out.rows)], add))

        piece.run(moving.clear(blame.ravel()))
        for t in reversed(range(self.count)):
            last = t == self.count - 1
            if self.every_step or last:
                piece.run(moving.copy(Grid.of(blame[0]), Grid.of(dy, dy[:, t] if self.every_step else dy), True))
            piece.run(self.cell_gradient(*self._flat(sums[t], blame, states[t + 1], states[t])))
            if t:  # a GRU has left some blame for the h before; other cells pass it all through u
                product(Grid.of(blame[0]), piece.weight(self.u), sums[t, -1], len(self.biases) > 1)
            if dx is not None:
                product(Grid.of(dx, dx[:, t]), piece.weight(self.w), sums[t, 0], False)
            seen = [(0, self.w, Grid.of(x, x[:, t])), (len(self.biases) - 1, self.u, Grid.of(states[t, 0]))]
            for part, bias in enumerate(self.biases if self.w.learns else ()):
                piece.run(moving.transpose(turned, sums[t, part]))
                for weight, inputs in [(bias, Grid.of(ones)), *((w, grid) for which, w, grid in seen if which == part)]:
                    product(shares[weight], inputs, turned, not last)


class Simple(Recurrent):
    def cell(self, sums: Floats, state: Floats, before: Floats) -> Instruction:
        return activations.tanh(state[0], sums[0, 0])

    def cell_gradient(self, sums: Floats, blame: Floats, state: Floats, before: Floats) -> Instruction:
        return activations.tanh_gradient(sums[0, 0], blame[0], state[0])


class LongShortTerm(Recurrent):
    GATES, PARTS = 4, 3  # h, the squashed cell, and the cell

    def cell(self, sums: Floats, state: Floats, before: Floats) -> Instruction:
        return cells.lstm(sums[0], *state, before[2])

    def cell_gradient(self, sums: Floats, blame: Floats, state: Floats, before: Floats) -> Instruction:
        return cells.lstm_gradient(sums[0], blame[0], blame[2], state[1], before[2])


class Gated(Recurrent):
    GATES = 3

    def cell(self, sums: Floats, state: Floats, before: Floats) -> Instruction:
        return cells.gru(*sums, state[0], before[0])

    def cell_gradient(self, sums: Floats, blame: Floats, state: Floats, before: Floats) -> Instruction:
        return cells.gru_gradient(*sums, blame[0], before[0])
