"""Where blame starts: how wrong an answer is. Training lowers the mean of these over the batch."""

from typing import Literal

from neurowire.engine.kernels import losses
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value

LossName = Literal["mean_squared_error", "binary_crossentropy", "categorical_crossentropy", "perceptron"]


class Loss(Value):
    """One number for each example. Except for squared error, `answer` is its own activation of a weighted sum."""

    def __init__(self, name: LossName, answer: Value, target: Value) -> None:
        super().__init__((1,), [answer, target])
        self.name, self.answer, self.target = name, answer, target

    def forward(self, piece: Piece) -> None:
        loss, y, target = piece[self][0], piece[self.answer], piece[self.target]
        if self.name == "mean_squared_error":
            piece.run(losses.squared_error(loss, y, target))
        elif self.name == "binary_crossentropy":
            piece.run(losses.binary_crossentropy(loss, piece[self.answer.inputs[0]], target))
        else:
            measure = losses.perceptron if self.name == "perceptron" else losses.categorical_crossentropy
            piece.run(measure(loss, piece[self.answer.inputs[0]], y, target))

    def backward(self, piece: Piece) -> None:
        # A cross-entropy's slope cancels its activation's, which leaves answer − target on the weighted sum itself.
        blamed, scale = {
            "mean_squared_error": (self.answer, 2 / self.answer.size),
            "binary_crossentropy": (self.answer.inputs[0], 1 / self.answer.size),
            "categorical_crossentropy": (self.answer.inputs[0], 1.0),
            "perceptron": (self.answer.inputs[0], 1.0),  # the perceptron rule ignores the step's lack of a slope
        }[self.name]
        dx, y, target = piece.pass_blame(blamed), piece[self.answer], piece[self.target]
        piece.run(losses.scaled_error(dx.ravel(), y.ravel(), target.ravel(), scale / piece.feed.rows.shape[1]))


class IsRight(Value):
    """1 where the strongest neuron is the right class, and 0 elsewhere. It is for watching: it passes no blame."""

    def __init__(self, answer: Value, target: Value) -> None:
        super().__init__((1,), [answer, target])

    def forward(self, piece: Piece) -> None:
        piece.run(losses.is_right(piece[self][0], *(piece[value] for value in self.inputs)))
