"""Where blame starts: how wrong an answer is. Training lowers the mean of these over the batch."""

from typing import Literal

from neurowire.engine.kernels import losses
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value

LossName = Literal[
    "mean_squared_error",
    "mean_absolute_error",
    "huber",
    "binary_crossentropy",
    "categorical_crossentropy",
    "perceptron",
]
_BENDS = {"mean_absolute_error": 0.0, "huber": 1.0}


class Loss(Value):
    """One number for each example, times its `weight` if it has one.

    For a cross-entropy or the perceptron, `answer` is that loss's own activation of a weighted sum.
    """

    def __init__(self, name: LossName, answer: Value, target: Value, weight: Value | None = None) -> None:
        self.sums = answer.inputs[0] if name.endswith(("crossentropy", "perceptron")) else None
        super().__init__((1,), filter(None, [answer, target, self.sums, weight]))
        self.name = name
        self.answer = answer
        self.target = target
        self.weight = weight

    def forward(self, piece: Piece) -> None:
        loss = piece[self][0]
        y = piece[self.answer]
        target = piece[self.target]
        if self.name in _BENDS:
            piece.run(losses.huber(loss, y, target, _BENDS[self.name]))
        elif self.sums is None:
            piece.run(losses.squared_error(loss, y, target))
        elif self.name == "binary_crossentropy":
            piece.run(losses.binary_crossentropy(loss, piece[self.sums], target))
        else:
            measure = losses.perceptron if self.name == "perceptron" else losses.categorical_crossentropy
            piece.run(measure(loss, piece[self.sums], y, target))
        if self.weight:
            piece.run(losses.weigh(piece[self], piece[self.weight][0]))

    def backward(self, piece: Piece) -> None:
        # A cross-entropy's slope cancels its activation's, which leaves answer − target on the weighted sum itself.
        # The perceptron rule does the same, by ignoring that a step has no slope.
        dx = piece.pass_blame(self.sums or self.answer)
        y = piece[self.answer].ravel()
        target = piece[self.target].ravel()
        neurons = 1 if self.name in ("categorical_crossentropy", "perceptron") else self.answer.size
        scale = (2 if self.name == "mean_squared_error" else 1) / (neurons * piece.feed.rows.shape[1])
        if self.name in _BENDS:
            piece.run(losses.huber_gradient(dx.ravel(), y, target, _BENDS[self.name], scale))
        else:
            piece.run(losses.scaled_error(dx.ravel(), y, target, scale))
        if self.weight:
            piece.run(losses.weigh(dx, piece[self.weight][0]))


class Score(Value):
    """For watching, and so passing no blame: 1 where the class is right and 0 elsewhere, or else the squared error."""

    def __init__(self, answer: Value, target: Value, of_classes: bool) -> None:
        super().__init__((1,), [answer, target])
        self._measure = losses.is_right if of_classes else losses.squared_error

    def forward(self, piece: Piece) -> None:
        piece.run(self._measure(piece[self][0], *(piece[value] for value in self.inputs)))
