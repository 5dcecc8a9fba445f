"""Where backpropagation starts: how wrong an answer is. Training lowers the mean of these over the batch."""

from typing import Literal

from neurowire.engine.kernels import losses, tokens
from neurowire.engine.kernels.compiler import Integers
from neurowire.engine.ops.activation import Activate
from neurowire.engine.ops.arranging import by_channel
from neurowire.engine.ops.masking import lengths_in
from neurowire.engine.ops.sources import ClassLabels
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value

LossName = Literal[
    "mean_squared_error",
    "mean_absolute_error",
    "huber",
    "binary_crossentropy",
    "categorical_crossentropy",
    "perceptron",
    "proportional_hazards",
]
_BENDS = {"mean_absolute_error": 0.0, "huber": 1.0}


class Loss(Value):
    """One number for each example, which compares the answer y with the target t. With error = y - t:

    forward:   mean_squared_error        loss = mean(error**2)
               mean_absolute_error       loss = mean(abs(error))
               huber                     loss = mean(error**2 / 2 where abs(error) < 1, and else abs(error) - 1 / 2)
               binary_crossentropy       loss = -mean(t * log(y) + (1 - t) * log(1 - y))
               categorical_crossentropy  loss = -sum(t * log(y))
               perceptron                loss = sum(error * sums)
    backward:  mean_squared_error        dy = 2 * error / neurons
               mean_absolute_error       dy = sign(error) / neurons
               huber                     dy = clip(error, -1, 1) / neurons
               binary_crossentropy       dsums = error / neurons
               categorical_crossentropy  dsums = error
               perceptron                dsums = error

    For the last three, y is that loss's own activation of the weighted `sums`, and the gradient goes straight to those.
    Training lowers the mean over the batch, so each gradient is also divided by the batch's size. If the examples have
    a `weight`, both the loss and its gradient are multiplied by it.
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
        dx = piece.new_gradient(self.sums or self.answer)
        y = piece[self.answer].ravel()
        target = piece[self.target].ravel()
        neurons = 1 if self.name in ("categorical_crossentropy", "perceptron") else self.answer.size
        batch = piece.context.rows.shape[1]
        factor = 2 if self.name == "mean_squared_error" else 1
        scale = factor / (neurons * batch)
        if self.name in _BENDS:
            piece.run(losses.huber_gradient(dx.ravel(), y, target, _BENDS[self.name], scale))
        else:
            piece.run(losses.scaled_error(dx.ravel(), y, target, scale))
        if self.weight:
            piece.run(losses.weigh(dx, piece[self.weight][0]))


class NextTokenLoss(Loss):
    """Cross-entropy at every step of a sequence of ids. Each step's right answer is the id that follows it, and the
    last real step's is the example's own label.

    forward:   loss = -mean(log(y[the right class])), over the steps
    backward:  dsums = (y - 1 at the right class) / steps

    y is `chances`, the softmax of the sums at every step. Padding does not count, nor does a step whose next id has no
    class. `places` has each id's class, or −1. As for any loss, `answer` and `target` are what is predicted and what
    is right after the last step.
    """

    def __init__(
        self, answer: Value, target: ClassLabels, chances: Activate, ids: Value, length: Value | None, places: Integers
    ) -> None:
        super().__init__("categorical_crossentropy", answer, target)
        self.inputs += tuple(filter(None, [chances, ids, length]))
        self._labels = target.name
        self.chances = chances
        self._ids = ids
        self._length = length
        self._places = places

    def forward(self, piece: Piece) -> None:
        context = piece.context
        ids = piece[self._ids][0]
        lengths = lengths_in(piece, self._length, len(ids))
        labels = context.data[self._labels]
        y = piece[self.chances]
        classes, shares = piece.zeros((2, *ids.shape))
        piece.run(tokens.next_classes(classes, ids, lengths, self._places, labels, context.rows, piece.first))
        piece.run(tokens.crossentropy_by_step(piece[self][0], shares, y, classes))
        piece.saved[self] = by_channel(y), classes.ravel(), shares.ravel()

    def backward(self, piece: Piece) -> None:
        dsums = by_channel(piece.new_gradient(self.chances.x))
        batch = piece.context.rows.shape[1]
        piece.run(tokens.crossentropy_by_step_gradient(dsums, *piece.saved[self], 1 / batch))


class HazardLoss(Loss):
    """For the time to an event. y is the log of a hazard ratio, and the target begins with the event and the exposure.

    forward:   expected = exp(y) * exposure
               loss = expected - event - event * log(expected)
    backward:  dy = expected - event

    The event is 1 or 0. The exposure is the baseline hazard, added up over the time that the example was followed. So a
    censored example pulls its hazard down for just as long as it was seen. Up to a constant, this is minus the log of
    the likelihood.
    """

    def __init__(self, answer: Value, target: Value) -> None:
        super().__init__("proportional_hazards", answer, target)

    def forward(self, piece: Piece) -> None:
        event, exposure = piece[self.target][:2]
        piece.run(losses.hazard_loss(piece[self][0], piece[self.answer][0], event, exposure))

    def backward(self, piece: Piece) -> None:
        event, exposure = piece[self.target][:2]
        dy = piece.new_gradient(self.answer)[0]
        batch = piece.context.rows.shape[1]
        piece.run(losses.hazard_gradient(dy, piece[self.answer][0], event, exposure, 1 / batch))


class Score(Value):
    """Only for watching, so it has no gradient: 1 where the class is right and 0 elsewhere, or the squared error."""

    def __init__(self, answer: Value, target: Value, of_classes: bool) -> None:
        super().__init__((1,), [answer, target])
        self._measure = losses.is_right if of_classes else losses.squared_error

    def forward(self, piece: Piece) -> None:
        piece.run(self._measure(piece[self][0], *(piece[value] for value in self.inputs)))


class RiskScore(Value):
    """Also only for watching: the Brier score of the risk that a `HazardLoss`'s answer gives by a horizon.

    The target goes on with the outcome by then, the example's weight, and the baseline hazard by then.
    """

    def __init__(self, answer: Value, target: Value) -> None:
        super().__init__((1,), [answer, target])

    def forward(self, piece: Piece) -> None:
        answer, target = self.inputs
        outcome, weight, hazard = piece[target][2:5]
        piece.run(losses.squared_risk_error(piece[self][0], piece[answer][0], outcome, weight, hazard))


class ScoreAtEveryStep(Value):
    """Also only for watching: the share of a `NextTokenLoss`'s steps at which the right class is the likeliest."""

    def __init__(self, loss: NextTokenLoss) -> None:
        super().__init__((1,), [loss])
        self._loss = loss

    def forward(self, piece: Piece) -> None:
        _, classes, shares = piece.saved[self._loss]
        y = piece[self._loss.chances]
        piece.run(tokens.share_right(piece[self][0], shares.reshape(y.shape[1:]), y, classes.reshape(y.shape[1:])))


def loss_and_score(name: LossName, answer: Value, target: Value, of_classes: bool) -> tuple[Loss, Value]:
    if name == "proportional_hazards":
        return HazardLoss(answer, target), RiskScore(answer, target)
    return Loss(name, answer, target), Score(answer, target, of_classes)
