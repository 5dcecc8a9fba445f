"""Signs that training is going badly, each at its node and with what to try."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.network.graph import Network, Node
from neurowire.network.layers import Dropout
from neurowire.network.lowering import Lowered
from neurowire.network.problems import Edit, Problem
from neurowire.network.repairs.joins import widening
from neurowire.network.repairs.site import configuring, in_turn, inserting
from neurowire.training.curves import Curves
from neurowire.training.dry_run import DryRun

ROWS = 128
KINDS = ("identical", "dead", "saturated", "vanishing", "exploding", "overfitting")
VANISHING, EXPLODING = 1e-3, 50  # blame at a layer, against blame at the Outputs
_FADED = 1e-3  # the largest of a layer's sums


def notices(dry_run: DryRun, curves: Curves, held_out: bool) -> list[Problem]:
    """From a dry run that has just been run on some training rows. Each node gets its most telling notice."""
    found = [*_neurons(dry_run), *_gradients(dry_run), *(_overfitting(dry_run, curves) if held_out else ())]
    return list({notice.node: notice for notice in reversed(found)}.values())


def _notice(node: int, kind: str, message: str, fixes: dict[str, Edit]) -> Problem:
    return Problem(node, message, fixes, blocking=False, kind=kind)


def _neurons(dry_run: DryRun) -> Iterator[Problem]:
    lowered = dry_run.model.lowered
    read = functools.cache(dry_run.tape.read)
    for node, neurons in lowered.neurons.items():
        if lowered.answer_at(node) or all(
            parameter.locked or not parameter.weight.learns for parameter in lowered.parameters[node]
        ):
            continue
        waiting.give_way()
        sums, values = (read(value).reshape(value.shape[-1], -1) for value in (neurons.sums, neurons.values))
        values = values[neurons.span]
        block = [lowered.network[node]]
        afresh = configuring(block, kernel_initializer="auto")
        count = neurons.span.stop - neurons.span.start
        _, kinds, sizes = np.unique(
            sums[:, :: max(1, sums.shape[1] // ROWS)].round(5), axis=0, return_inverse=True, return_counts=True
        )

        def some(which: Any, count: int = count) -> str | None:
            return None if which.mean() < 0.7 else "It" if count == 1 else f"{which.sum():,} of {count:,} neurons"

        verb = "is" if count == 1 else "are"
        if neurons.activation == "step":
            continue  # it cannot learn at all, and already says so
        if neurons.activation == "linear":
            continue  # such neurons often start at 0 on purpose, as a correction does
        if _has_faded(dry_run, lowered.network[node], sums[neurons.span]):
            continue
        if who := some(sizes[kinds[neurons.span]] > 1):
            words = f"{who} {verb} identical to another, which adds nothing. Random starting weights set neurons apart."
            yield _notice(node, "identical", words, {"Start at random": afresh})
        elif neurons.activation == "relu" and (who := some(~(values > 0).any(axis=1))):
            words = f"{who} {verb} dead: never firing, so never learning. Try a lower learning rate, or a leaky ReLU."
            yield _notice(node, "dead", words, {"Use a leaky ReLU": configuring(block, activation="leaky_relu")})
        elif neurons.activation in ("sigmoid", "tanh"):
            stretch = np.abs(2 * values - 1 if neurons.activation == "sigmoid" else values)
            if who := some((stretch > 0.998).mean(axis=1) > 0.9):
                words = f"{who} {verb} saturated: stuck where the curve is flat. Try smaller weights or a lower rate."
                yield _notice(node, "saturated", words, {"Start with small weights": afresh})


def _has_faded(dry_run: DryRun, node: Node, sums: Array) -> bool:
    """Whether weight decay has pulled a layer to 0. That is its job, where the layer has nothing to add."""
    started_at_zero = getattr(node.layer, "kernel_initializer", None) == "zeros"
    return bool(dry_run.model.settings.weight_decay) and not started_at_zero and np.abs(sums).max() < _FADED


def _gradients(dry_run: DryRun) -> Iterator[Problem]:
    lowered = dry_run.model.lowered
    blames = {sums: dry_run.tape.read_gradient(sums) for sums in {neurons.sums for neurons in lowered.neurons.values()}}
    sizes = {
        node: float(np.linalg.norm(blame))
        for node, n in lowered.neurons.items()
        if (blame := blames[n.sums]) is not None
    }
    at_outputs = max(sizes.get(answer.node, 0) for answer in lowered.answers)
    for node, size in sizes.items():
        if 0 < size < VANISHING * at_outputs and _has_hidden_layers_after(lowered, node):
            words = (
                "Vanishing gradients: almost no blame gets back this far. Try ReLU in the layers after it, or fewer."
            )
            yield _notice(node, "vanishing", words, _against_vanishing(lowered, node))
            return
        if size > EXPLODING * at_outputs > 0:
            words = "Exploding gradients: blame grows on its way back here. Try automatic starting weights after it."
            yield _notice(node, "exploding", words, _starting_afresh(_layers_from(lowered, node)))
            return


def _has_hidden_layers_after(lowered: Lowered, node: int) -> bool:
    """Without any, little blame only means that its neurons have settled, and other layers would not help.

    A linear layer does not count. It passes on little blame only if its weights are small, as a penalty keeps them.
    """
    hidden = [one for one in _layers_from(lowered, node) if one.id != node and one.layer.gives_wires]
    return any(lowered.neurons[one.id].activation != "linear" for one in hidden)


def _overfitting(dry_run: DryRun, curves: Curves) -> Iterator[Problem]:
    if len(curves.validation) < 8 or not curves.steps or not dry_run.model.preparation.has_answers:
        return
    for answer in dry_run.model.lowered.answers:
        column = answer.column
        validation = curves.validation[:, column]
        training = curves.training_means(20)[-1, column]
        best = np.nanmin(validation, initial=np.inf)
        lately = validation[-4:].min()
        if lately > 1.5 * best + 0.05 and training < lately / 2:
            words = (
                "Overfitting: it improves on its training rows but worsens on others. Try fewer neurons, or Dropout."
            )
            yield _notice(answer.node, "overfitting", words, _against_overfitting(dry_run.model.network, answer.node))


def _layers_from(lowered: Lowered, node: int) -> list[Node]:
    """It, and the later ones that learn, through whose neurons its blame comes back."""
    later = lowered.network.downstream([node])
    return [
        one for one in lowered.network.nodes if one.id in later & lowered.neurons.keys() and not one.layer.is_frozen
    ]


def _starting_afresh(layers: list[Node]) -> dict[str, Edit]:
    return {"Use automatic starting weights": configuring(layers, kernel_initializer="auto")} if layers else {}


def _against_vanishing(lowered: Lowered, node: int) -> dict[str, Edit]:
    """Weights that suited a squashing activation are too small for ReLU, so they start afresh too."""
    layers = _layers_from(lowered, node)
    hidden = [one for one in layers if one.layer.gives_wires]
    if squashing := [one for one in hidden if lowered.neurons[one.id].activation in ("sigmoid", "tanh")]:
        relu = configuring(squashing, activation="relu")
        return {"Use ReLU from here on": in_turn(relu, configuring(layers, kernel_initializer="auto"))}
    return _starting_afresh(layers)


def _against_overfitting(network: Network, output: int) -> dict[str, Edit]:
    fixes = {}
    wires = [wire for wire in network.wires_into(output) if network[wire.source].layer.width > 1]
    if wires:
        fixes["Add Dropout"] = inserting({wire: [Dropout()] for wire in wires})
    earlier = [network[node] for node in sorted(network.upstream([output]))]
    widest = max(
        (node for node in earlier if not node.layer.is_frozen), key=lambda node: node.layer.width, default=None
    )
    is_joined = any(not node.layer.joins for node in earlier)  # an Add needs its wires to stay as wide as each other
    if widest and widest.layer.width >= 8 and not is_joined:
        fixes.update([widening([widest], widest.layer.width // 4)])
    return fixes
