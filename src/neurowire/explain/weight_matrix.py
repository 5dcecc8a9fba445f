"""A node's weights as one matrix, with a name for each input and each neuron."""

import numpy as np

from neurowire.arrays import Array
from neurowire.model.model import Model
from neurowire.network.layers import Input
from neurowire.network.parameters import Parameter


def blocks(model: Model, node: int) -> list[Parameter]:
    """One for each incoming wire."""
    return model.lowered.parameters[node][:-1]


def matrix(model: Model, node: int) -> Array:
    """(inputs, neurons), with the wires' blocks one under another."""
    parts = [model[block.owner].reshape(-1, block.shape[-1]) for block in blocks(model, node)]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def input_name(model: Model, node: int, row: int) -> str:
    """For a row of the matrix."""
    for block in blocks(model, node):
        if row < (height := block.size // block.shape[-1]):
            break
        row -= height
    wire = model.network.wire_by_id[block.wire or 0]
    source = model.network[wire.source]
    (*place, channel) = np.unravel_index(row, block.shape[:-1])
    name = source.name if block.shape[-2] == 1 else f"{source.name} {channel + 1}"
    if place:
        name += " at " + ", ".join(str(index + 1) for index in place)
    elif isinstance(source.layer, Input):
        name = model.preparation.input_names[channel]
    return f"{name}, a step ago" if wire.delay else name


def neuron_name(model: Model, node: int, neuron: int) -> str:
    name = model.network[node].name
    answer = model.lowered.answer_at(node)
    if (count := model.lowered.signals[node].shape[-1]) == 1:
        return name
    if answer and answer.target.count == count:
        return f"{name} {answer.target.said_names[neuron]}"
    return f"{name} {neuron + 1}"
