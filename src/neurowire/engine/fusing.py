"""Cheaper ways to get the same numbers, where nothing else needs the values in between."""

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence

from neurowire.engine.ops import winograd
from neurowire.engine.ops.activation import Activate
from neurowire.engine.ops.arranging import Place
from neurowire.engine.ops.convolution import Convolution
from neurowire.engine.ops.elementwise import Sum
from neurowire.engine.ops.normalisation import ScaleAndShift
from neurowire.engine.ops.pooling import MaxPool
from neurowire.engine.values import Value, in_order


def fused(wanted: Sequence[Value], instead: Mapping[Value, Value], learning_batch: int = 0) -> dict[Value, Value]:
    """`instead`, and a cheaper value for each that has one.

    Only a step that learns may round differently: an example's prediction must not depend on how many come with it.
    """
    values = in_order(wanted, instead=instead)
    uses = Counter([*wanted, *(x for value in values for x in value.inputs)])
    private = {value for value, count in uses.items() if count == 1 and value not in instead}
    found = dict(instead)
    for value in values:
        if isinstance(value, MaxPool) and value.x in private:
            found[value] = _pooled(value, value.x, private)
        elif isinstance(value, Activate) and value.activation == "relu" and value.x in private:
            x = value.x
            if isinstance(x, ScaleAndShift):
                found[value] = x.with_relu()
            elif isinstance(x, Sum):
                found[value] = Sum(x.inputs[0], x.inputs[1], rectified=True)
    for value in in_order(wanted, instead=found):
        if isinstance(value, Convolution) and winograd.repays(value, learning_batch):
            found[value] = _with_fewer_products(value, private)
    return found


def _with_fewer_products(plain: Convolution, private: set[Value]) -> Value:
    x = plain.terms[0][0]
    if isinstance(x, Place) and x in private and not x.fill and len(x.parts) == 1:
        inner, corner = x.parts[0]
        if inner.shape[-1] == x.shape[-1] and max(corner) < plain.window.size[0]:
            return winograd.Winograd(plain, inner, corner)  # which needs no padded copy
    return winograd.Winograd(plain, x)


def _pooled(pool: MaxPool, x: Value, private: set[Value]) -> Value:
    if isinstance(x, Activate) and x.activation in ("relu", "leaky_relu", "sigmoid", "tanh") and x.x in private:
        # These never fall as x rises, so pooling first gives the same answer, with far fewer numbers to activate.
        return Activate(_pooled(pool, x.x, private), x.activation, *x.constants)
    if isinstance(x, Convolution) and pool.used != x.window.places:  # leave out the rows that pooling would drop
        x = Convolution(x.terms, x.bias, dataclasses.replace(x.window, places=pool.used))
    return MaxPool(x, pool.patch, pool.strides, frees_x=isinstance(x, Convolution))
