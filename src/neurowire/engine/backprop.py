"""Backpropagation: finding how the loss would change if each weight changed a little.

That rate of change is the gradient, which the window calls "blame". Each operation in `ops/` knows one step of the
chain rule: given the gradient of its result, it works out the gradients of its inputs and of its weights. So all that
is left to do here is to visit the operations in the right order.
"""

from collections.abc import Sequence

from neurowire.engine.ops.losses import Loss
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value


def forward_pass(values: Sequence[Value], piece: Piece) -> None:
    """Compute each value from its inputs. `values` has each one after its inputs, as `in_order` gives them."""
    for value in values:
        value.forward(piece)


def backpropagate(values: Sequence[Value], piece: Piece) -> None:
    """Go through the same values backwards, from the loss to the first layer.

    By the time that a value is reached, everything that used it has added its part to the value's gradient.
    """
    for value in reversed(values):
        starts_the_chain = isinstance(value, Loss) and value.learns
        if starts_the_chain or piece.has_gradient(value):
            value.backward(piece)
        piece.free_gradient(value)
