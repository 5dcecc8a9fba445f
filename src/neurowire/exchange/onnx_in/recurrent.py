"""ONNX's recurrent operators, whose sequences are (steps, batch, channels)."""

from collections.abc import Mapping

import numpy as np

from neurowire.arrays import Array
from neurowire.exchange import gates
from neurowire.exchange.onnx_in.tracing import Traced, Tracer, Unsupported, Use
from neurowire.network import layers
from neurowire.network.layers.recurrent import BACKWARD

_LAYERS = {"LSTM": layers.LSTM, "GRU": layers.GRU, "RNN": layers.SimpleRNN}
_ACTIVATIONS = {"LSTM": [b"Sigmoid", b"Tanh", b"Tanh"], "GRU": [b"Sigmoid", b"Tanh"], "RNN": [b"Tanh"]}
_WAYS = {b"forward": [""], b"reverse": [BACKWARD], b"bidirectional": ["", BACKWARD]}


def recurrent(use: Use) -> list[Traced]:
    options = use.options
    tags = use.inputs[0].tags
    ways = _WAYS[options.get("direction", b"forward")]
    usual = _ACTIVATIONS[use.name] * len(ways)
    troubles = {
        "with other activations": options.get("activations", usual) != usual,
        "with its reset gate before the product": use.name == "GRU" and not options.get("linear_before_reset"),
        "with a starting state or peepholes": any(np.any(use.constant(place, 0)) for place in (5, 6, 7)),
        "with lengths": np.any(use.constant(4, len(tags)) != len(tags)),
    }
    if trouble := next((words for words, has in troubles.items() if has), None):
        raise Unsupported(trouble)
    order = np.argsort(gates.IN_ONNX[use.name]).tolist()
    all_biases = use.constant(3, np.zeros((len(ways), 2 * use.constant(2).shape[1])))
    weights = {}
    for way, w, u, biases in zip(ways, use.constant(1), use.constant(2), all_biases, strict=True):
        if w.shape != (len(u), tags.shape[2]) or len(u) != u.shape[1] * len(order):
            raise ValueError
        first, second = biases.reshape(2, -1)
        arrays = {"kernel": w.T, "recurrent_kernel": u.T}
        arrays |= {"bias": first, "recurrent_bias": second} if use.name == "GRU" else {"bias": first + second}
        weights[way] = {name: gates.reordered(array, order) for name, array in arrays.items()}
    states = _states(use.tracer, use.name, use.tracer.whole(tags.swapaxes(0, 1)), weights)
    last = [states[0 if way else -1, place] for place, way in enumerate(ways)]
    return [Traced(states), Traced(np.stack(last))]


def unrolled(use: Use) -> Traced:
    """A simple RNN that was written out step by step, as `idioms.py` found it."""
    tracer = use.tracer
    (way,) = _WAYS[use.options["direction"]]
    sums = [one.tags for one in use.inputs[0::3]]
    biases = [np.zeros(1) if bias is None else bias for bias in use.inputs[1::3]]
    kernels = use.inputs[5::3]
    units = len(kernels[0])
    is_one_layer = all(np.array_equal(kernel, kernels[0]) for kernel in kernels)
    bias = np.broadcast_to(biases[1], units)
    if not is_one_layer or not all((other == bias).all() for other in biases):
        raise Unsupported("with a starting state, or with weights that differ from step to step")
    in_order = np.stack(sums[::-1] if way else sums).reshape(len(sums), tracer.batch, units)
    found = tracer.weighted_sums(in_order.swapaxes(0, 1))
    weights = {"kernel": found.kernel, "recurrent_kernel": kernels[0], "bias": found.bias + bias}
    each = np.broadcast_shapes(sums[0].shape, biases[0].shape)
    states = _states(tracer, "RNN", found.source, {way: weights})
    return Traced(np.concatenate([state.reshape(each) for state in states], axis=use.options["axis"]))


def _states(tracer: Tracer, kind: str, source: int, ways: Mapping[str, Mapping[str, Array]]) -> Array:
    """(steps, ways, batch, neurons). A layer that reads only backwards gets a forward half that nothing reads."""
    any_way = next(iter(ways.values()))
    unread = {name: np.zeros_like(array) for name, array in any_way.items()}
    weights = unread | {way + name: array for way, arrays in ways.items() for name, array in arrays.items()}
    units = len(any_way["recurrent_kernel"])
    halves = 2 if BACKWARD in ways else 1
    steps = tracer.blocks[source].shape[0]
    layer = _LAYERS[kind](units=units, return_sequences=True, bidirectional=halves == 2)
    block = tracer.add(layer, [source], (steps, halves * units), weights)
    return tracer.tags(block).reshape(tracer.batch, steps, halves, units).transpose(1, 2, 0, 3)[:, -len(ways) :]
