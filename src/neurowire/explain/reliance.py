"""Which inputs each hidden neuron has come to rely on, and which it ignores."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.explain.weight_matrix import neuron_name
from neurowire.model.model import Model
from neurowire.model.text_features import forward_of

ROWS = 200
MOST_COLUMNS = 32
MOST_NEURONS = 64
RELIES = 0.5
IGNORES = 0.05


@dataclass(frozen=True, eq=False)
class Reliance:
    neurons: list[str]
    columns: tuple[str, ...]
    strengths: Array  # (neurons, columns), as a share of each neuron's strongest

    def sentence(self, neuron: int) -> str:
        strengths = self.strengths[neuron]
        names = np.array(self.columns)
        if strengths.max() < RELIES:
            return f"{self.neurons[neuron]} responds to nothing."
        ignored = f", and ignores {_listed(names[strengths < IGNORES])}" if (strengths < IGNORES).any() else ""
        return f"{self.neurons[neuron]} relies on {_listed(names[strengths >= RELIES])}{ignored}."


def _listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def reliance(model: Model, data: Dataset, focus: int | None) -> Reliance | None:
    """How far a neuron's value moves, on average, when one column is taken from another training row."""
    lowered = model.lowered
    columns = model.preparation.column_names[:MOST_COLUMNS]
    learning = [node for node, neurons in lowered.neurons.items() if neurons.sums.learns] or list(lowered.neurons)
    hidden = [node for node in learning if not lowered.answer_at(node)] or learning
    if not (hidden and columns):
        return None
    if focus in hidden and not model.network[focus].layer.is_round:
        hidden = [focus]
    random = np.random.default_rng(0)
    x, donors = (data.x[random.choice(data.split.training, ROWS)] for _ in range(2))
    signals = [lowered.signals[node] for node in hidden]
    forward = forward_of(lowered, list(dict.fromkeys(signal.value for signal in signals)), model.weights)

    def look_inside(x: Array) -> dict[int, Array]:
        values = dict(zip(forward.wanted, forward(model.preparation.for_the_engine(x)), strict=True))
        return {node: values[signal.value][..., signal.span] for node, signal in zip(hidden, signals, strict=True)}

    before = look_inside(x)
    changes = []
    for column in range(len(columns)):
        swapped = x.copy()
        mine = np.array(model.preparation.value_columns) == column
        swapped[..., mine] = np.where(np.isnan(donors + x)[..., [column]], x[..., mine], donors[..., mine])
        after = look_inside(swapped)
        moved = (np.abs(after[node] - before[node]) for node in hidden)
        changes.append(np.concatenate([one.reshape(-1, one.shape[-1]).mean(axis=0) for one in moved])[:MOST_NEURONS])
    strengths = np.nan_to_num(np.array(changes).T)
    neurons = [(node, neuron) for node in hidden for neuron in range(min(MOST_NEURONS, before[node].shape[-1]))]
    names = [neuron_name(model, *neuron) for neuron in neurons[:MOST_NEURONS]]
    return Reliance(names, columns, strengths / np.maximum(strengths.max(axis=1, keepdims=True), 1e-12))
