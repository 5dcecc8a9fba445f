"""Layers that carry a state from step to step, and backpropagation through time."""

from neurowire.engine.kernels import activations, cells, moving, products
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.ops.weighted_sum import weigh
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value
from neurowire.engine.weights import Weight


class Recurrent(Value):
    """Reads a sequence step by step, and carries a state h from each step to the next. It gives every h, or the last.

    forward:   for each step t, from the first:
                   sums = w.T @ x[t] + u.T @ h[t - 1] + b
                   h[t] = cell(sums)
    backward:  for each step t, from the last:
                   dh += dy[t]
                   dsums = cell_gradient(dh)
                   dh = u @ dsums
                   dx[t] = w @ dsums
                   dw += x[t] @ dsums.T
                   du += h[t - 1] @ dsums.T
                   db += dsums.sum(axis=1)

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

    def cell_gradient(self, sums: Floats, dstate: Floats, state: Floats, before: Floats) -> Instruction:
        """Turns `sums` into their gradient, given that of the state."""
        raise NotImplementedError

    def _flat(self, sums: Floats, *states: Floats) -> list[Floats]:
        return [sums.reshape(len(sums), self.GATES, -1), *(state.reshape(self.PARTS, -1) for state in states)]

    def forward(self, piece: Piece) -> None:
        x = piece[self.x]
        biases = [piece.context.weights[bias] for bias in self.biases]
        kept = self.count if piece.context.has_backward else 1  # with no way back, one step's sums can serve them all
        sums = piece.zeros((kept, len(biases), self.GATES * self.neurons, piece.batch))
        states = piece.zeros((self.count + 1, self.PARTS, self.neurons, piece.batch))
        piece.saved[self] = sums, states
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
        dy = piece.gradient(self)
        x = piece[self.x]
        sums, states = piece.saved[self]
        dx = piece.new_gradient(self.x) if self.x.learns else None
        dstate = piece.zeros(states.shape[1:])
        dh = Grid.of(dstate[0])
        gradients = {weight: Grid.of(piece.new_weight_gradient(weight)) for weight in self.weights}
        transposed = piece.zeros((piece.batch, sums.shape[2]))
        ones = piece.zeros((1, piece.batch))  # a bias is a weight whose input is always 1
        ones[:] = 1
        no_bias = piece.zeros((max(len(x), self.neurons),))
        kept_apart = len(self.biases) > 1

        def multiply(out: Grid, a: Grid, b: Floats, add: bool) -> None:
            piece.run(products.multiply(out, a.matrix(), Grid.of(b), no_bias[: len(out.rows)], add))

        piece.run(moving.clear(dstate.ravel()))
        for t in reversed(range(self.count)):
            is_last = t == self.count - 1
            if self.every_step:
                piece.run(moving.copy(dh, Grid.of(dy, dy[:, t]), True))  # dh += dy[t]
            elif is_last:
                piece.run(moving.copy(dh, Grid.of(dy), True))
            piece.run(self.cell_gradient(*self._flat(sums[t], dstate, states[t + 1], states[t])))
            dsums = sums[t]  # the cell has overwritten them with their gradient
            if t > 0:  # a GRU has already put a part of the earlier h's gradient in dh, so it adds this one
                multiply(dh, piece.weight(self.u), dsums[-1], add=kept_apart)  # dh = u @ dsums
            if dx is not None:
                multiply(Grid.of(dx, dx[:, t]), piece.weight(self.w), dsums[0], add=False)  # dx[t] = w @ dsums
            if not self.w.learns:
                continue
            add = not is_last
            piece.run(moving.transpose(transposed, dsums[0]))
            multiply(gradients[self.biases[0]], Grid.of(ones), transposed, add)  # db += dsums.sum(axis=1)
            multiply(gradients[self.w], Grid.of(x, x[:, t]), transposed, add)  # dw += x[t] @ dsums.T
            if kept_apart:
                piece.run(moving.transpose(transposed, dsums[1]))
                multiply(gradients[self.biases[1]], Grid.of(ones), transposed, add)
            multiply(gradients[self.u], Grid.of(states[t, 0]), transposed, add)  # du += h[t - 1] @ dsums.T


class SimpleRecurrence(Recurrent):
    """The plainest cell.

    forward:   h = tanh(sums)
    backward:  dsums = dh * (1 - h**2)
    """

    def cell(self, sums: Floats, state: Floats, before: Floats) -> Instruction:
        return activations.tanh(state[0], sums[0, 0])

    def cell_gradient(self, sums: Floats, dstate: Floats, state: Floats, before: Floats) -> Instruction:
        return activations.tanh_gradient(sums[0, 0], dstate[0], state[0])


class LSTMRecurrence(Recurrent):
    """Long short-term memory. It also carries a `cell`, which three gates guard. `sums` has four parts.

    forward:   write, forget, read = sigmoid(their sums)
               candidate = tanh(its sums)
               cell = forget * cell_before + write * candidate
               h = read * tanh(cell)
    backward:  dcell += dh * read * (1 - tanh(cell)**2)
               dread = dh * tanh(cell)
               dwrite = dcell * candidate
               dforget = dcell * cell_before
               dcandidate = dcell * write
               dcell_before = dcell * forget
               dsums = each of those four gradients, times the slope of its sigmoid or tanh
    """

    GATES = 4
    PARTS = 3  # h, the squashed cell, and the cell

    def cell(self, sums: Floats, state: Floats, before: Floats) -> Instruction:
        return cells.lstm(sums[0], *state, before[2])

    def cell_gradient(self, sums: Floats, dstate: Floats, state: Floats, before: Floats) -> Instruction:
        return cells.lstm_gradient(sums[0], dstate[0], dstate[2], state[1], before[2])


class GRURecurrence(Recurrent):
    """A gated recurrent unit. The sums from x and those from h_before are kept apart, and each has three parts.

    forward:   keep, reset = sigmoid(their sums from x + their sums from h_before)
               candidate = tanh(its sums from x + reset * its sums from h_before)
               h = keep * h_before + (1 - keep) * candidate
    backward:  dkeep = dh * (h_before - candidate)
               dcandidate = dh * (1 - keep)
               dreset = dcandidate * (1 - candidate**2) * the candidate's sums from h_before
               dsums = each of those three gradients, times the slope of its sigmoid or tanh
               dh_before = dh * keep + u @ the dsums from h_before
    """

    GATES = 3

    def cell(self, sums: Floats, state: Floats, before: Floats) -> Instruction:
        return cells.gru(*sums, state[0], before[0])

    def cell_gradient(self, sums: Floats, dstate: Floats, state: Floats, before: Floats) -> Instruction:
        return cells.gru_gradient(*sums, dstate[0], before[0])
