"""Layers that carry a state from step to step, and backpropagation through time."""

import math

from neurowire.engine.kernels import activations, cells, moving, products
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.ops.arranging import by_channel
from neurowire.engine.ops.weighted_sum import multiply, start_from_bias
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

    Only h must wait for the step before. So the products with x, and those for dw and du, take many steps at a time.

    Inside the layer each example is a row, so that the processor's vectors are full even for a small batch. Each step
    keeps `sums` (batch, gates × neurons) for each bias, and a `state` (parts, batch, neurons) whose first part is h.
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
        """`sums` is (one for each bias, batch, gates, neurons)."""
        raise NotImplementedError

    def cell_gradient(self, sums: Floats, dstate: Floats, state: Floats, before: Floats) -> Instruction:
        """Turns `sums` into their gradient, given that of the state."""
        raise NotImplementedError

    def forward(self, piece: Piece) -> None:
        x = piece[self.x]
        weights = piece.context.weights
        stretches = self._stretches(piece)
        kept = self.count if piece.context.has_backward else stretches[0].stop  # or else they share their memory
        sums = piece.zeros((kept, len(self.biases), piece.batch, self.GATES * self.neurons))
        states = piece.zeros((self.count + 1, self.PARTS, piece.batch, self.neurons))
        piece.saved[self] = sums, states
        u = piece.weight(self.u)
        for steps in stretches:
            some = sums[steps.start % kept :][: steps.stop - steps.start]
            for place, bias in enumerate(self.biases):
                start_from_bias(piece, _by_example(sums, some[:, place]), weights[bias])
            inputs = Grid.of(x, x[:, steps]).transposed()
            multiply(piece, _by_example(sums, some[:, 0]), inputs, piece.weight(self.w), add=True)  # sums += w.T @ x
            for t, now in enumerate(some, steps.start):
                if t > 0:  # h starts as 0
                    multiply(piece, Grid.of(now[-1]), Grid.of(states[t, 0]).matrix(), u, add=True)  # sums += u.T @ h
                piece.run(self.cell(self._by_gate(now), states[t + 1], states[t]))
        if self.every_step:
            hs = piece.borrow((self.count * piece.batch, self.neurons))
            piece.run(moving.copy(Grid.of(hs), _by_example(states, states[1:, 0]), False))
            piece.run(moving.transpose(by_channel(piece[self]), hs))
            piece.give_back(hs)
        else:
            piece.run(moving.transpose(piece[self], states[-1, 0]))

    def backward(self, piece: Piece) -> None:
        sums, states = piece.saved[self]
        dy = _transposed(piece, by_channel(piece.gradient(self))).reshape(-1, piece.batch, self.neurons)
        u_transposed = _transposed(piece, piece.context.weights[self.u])
        dstate = piece.zeros(states.shape[1:])
        dh = Grid.of(dstate[0])
        kept_apart = len(self.biases) > 1
        gradients = {weight: Grid.of(piece.new_weight_gradient(weight)) for weight in self.weights}
        dx = piece.new_gradient(self.x) if self.x.learns else None
        if dx is not None:
            piece.run(moving.clear(dx.ravel()))
        piece.run(moving.clear(dstate.ravel()))
        for steps in reversed(self._stretches(piece)):
            for t in reversed(range(steps.start, steps.stop)):
                if self.every_step or t == self.count - 1:
                    piece.run(moving.copy(dh, Grid.of(dy[t - self.count]), True))  # dh += dy[t]
                piece.run(self.cell_gradient(self._by_gate(sums[t]), dstate, states[t + 1], states[t]))
                dsums = Grid.of(sums[t, -1])  # the cell has overwritten them with their gradient
                if t > 0:  # a GRU has already put a part of the earlier h's gradient in dh, so it adds this one
                    multiply(piece, dh, dsums.matrix(), Grid.of(u_transposed), add=kept_apart)  # dh = u @ dsums
            if dx is not None:
                dsums = _by_example(sums, sums[steps, 0])
                piece.run(products.add_dots_of(Grid.of(dx, dx[:, steps]), piece.weight(self.w), dsums))  # w @ dsums
            if self.w.learns:
                self._add_weight_gradients(piece, gradients, steps)
        piece.give_back(dy, u_transposed)

    def _add_weight_gradients(self, piece: Piece, gradients: dict[Weight, Grid], steps: slice) -> None:
        x = piece[self.x]
        sums, states = piece.saved[self]
        dsums = [_by_example(sums, sums[steps, place]) for place in range(len(self.biases))]
        hs = _by_example(states, states[steps, 0])
        ones = piece.zeros((1, len(hs.rows)))  # a bias is a weight whose input is always 1
        ones[:] = 1
        add = steps.stop < self.count
        multiply(piece, gradients[self.w], Grid.of(x, x[:, steps]).matrix(), dsums[0], add)  # dw += x @ dsums.T
        multiply(piece, gradients[self.u], hs.transposed(), dsums[-1], add)  # du += h @ dsums.T
        for bias, its_dsums in zip(self.biases, dsums, strict=True):
            multiply(piece, gradients[bias], Grid.of(ones).matrix(), its_dsums, add)  # db += dsums.sum(axis=1)

    def _stretches(self, piece: Piece) -> list[slice]:
        """Steps that are taken together: enough for a quick product, and few enough to stay in the cache."""
        most = max(1, products.TERMS // piece.batch)
        length = math.ceil(self.count / math.ceil(self.count / most))
        return [slice(start, min(start + length, self.count)) for start in range(0, self.count, length)]

    def _by_gate(self, sums: Floats) -> Floats:
        return sums.reshape(*sums.shape[:2], self.GATES, self.neurons)


def _by_example(array: Floats, some_steps: Floats) -> Grid:
    """A row for each example at each of some steps."""
    return Grid.of(array, some_steps, row_axes=2)


def _transposed(piece: Piece, matrix: Floats) -> Floats:
    """In a borrowed array."""
    transposed = piece.borrow(matrix.shape[::-1])
    piece.run(moving.transpose(transposed, matrix))
    return transposed


class SimpleRecurrence(Recurrent):
    """The plainest cell.

    forward:   h = tanh(sums)
    backward:  dsums = dh * (1 - h**2)
    """

    def cell(self, sums: Floats, state: Floats, before: Floats) -> Instruction:
        return activations.tanh(state[0].ravel(), sums.ravel())

    def cell_gradient(self, sums: Floats, dstate: Floats, state: Floats, before: Floats) -> Instruction:
        return activations.tanh_gradient(sums.ravel(), dstate[0].ravel(), state[0].ravel())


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
