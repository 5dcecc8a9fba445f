"""Signs that training is going badly, each at its node and with what to try."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from neurowire import waiting
from neurowire.network import edits
from neurowire.network.problems import Problem
from neurowire.training.curves import Curves
from neurowire.training.dry_run import DryRun

ROWS = 128
KINDS = ("identical", "dead", "saturated", "vanishing", "exploding", "overfitting")
VANISHING, EXPLODING = 1e-3, 50  # blame at a layer, against blame at the Outputs


def notices(dry_run: DryRun, curves: Curves, held_out: bool) -> list[Problem]:
    """From a dry run that has just been run on some training rows. Each node gets its most telling notice."""
    found = [*_neurons(dry_run), *_gradients(dry_run), *(_overfitting(dry_run, curves) if held_out else ())]
    return list({notice.node: notice for notice in reversed(found)}.values())


def _notice(node: int, kind: str, message: str, fix: str = "", **options: Any) -> Problem:
    fixes = {fix: functools.partial(edits.configure, node=node, **options)} if fix else {}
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
        count = neurons.span.stop - neurons.span.start
        _, kinds, sizes = np.unique(
            sums[:, :: max(1, sums.shape[1] // ROWS)].round(5), axis=0, return_inverse=True, return_counts=True
        )

        def some(which: Any, count: int = count) -> str | None:
            return None if which.mean() < 0.7 else "It" if count == 1 else f"{which.sum():,} of {count:,} neurons"

        verb = "is" if count == 1 else "are"
        if neurons.activation == "step":
            continue  # it cannot learn at all, and already says so
        if who := some(sizes[kinds[neurons.span]] > 1):
            words = f"{who} {verb} identical to another, which adds nothing. Random starting weights set neurons apart."
            yield _notice(node, "identical", words, "Start at random", kernel_initializer="auto")
        elif neurons.activation == "relu" and (who := some(~(values > 0).any(axis=1))):
            words = f"{who} {verb} dead: never firing, so never learning. Try a lower learning rate, or a leaky ReLU."
            yield _notice(node, "dead", words, "Use a leaky ReLU", activation="leaky_relu")
        elif neurons.activation in ("sigmoid", "tanh"):
            stretch = np.abs(2 * values - 1 if neurons.activation == "sigmoid" else values)
            if who := some((stretch > 0.998).mean(axis=1) > 0.9):
                words = f"{who} {verb} saturated: stuck where the curve is flat. Try smaller weights or a lower rate."
                yield _notice(node, "saturated", words)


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
        if 0 < size < VANISHING * at_outputs:
            words = (
                "Vanishing gradients: almost no blame gets back this far. Try ReLU in the layers after it, or fewer."
            )
            yield _notice(node, "vanishing", words)
            return
        if size > EXPLODING * at_outputs > 0:
            words = "Exploding gradients: blame grows on its way back here. Try automatic starting weights after it."
            yield _notice(node, "exploding", words)
            return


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
            yield _notice(answer.node, "overfitting", words)
