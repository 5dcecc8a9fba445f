"""A linear or logistic model of a table's words and its other columns, and the penalty that suits those words."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.kinds.text_rows import TextRows
from neurowire.data.splits import Split, member_splits
from neurowire.model.forward import Forward
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.network import edits
from neurowire.network.assembly import Assembly
from neurowire.network.graph import LONGEST_NAME, Network
from neurowire.network.layers import Add, Dense, Input, Output
from neurowire.network.layers.words import Words
from neurowire.training.loop import Trainer

# On the squared weights, for the summed loss: scikit-learn's 1 / C. The first silences the words.
PENALTIES = 1000.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01
USUAL_PENALTY = 0.3  # where no rows can be held out
_STEPS_FOR_EACH = 120  # penalty, going on from the one before
_STEPS = 600  # for a whole fit
_STEPS_AN_EPOCH = 32  # each of which moves every weight, so that they must not grow in number with the rows
_FOLDS = 5
_STANDARD_ERRORS = 1  # by which words must help, to be heard beside other columns
_ENOUGH_HELD_OUT = 500  # rows, with which one fold will do


def with_words(
    start: Network, preparation: TextRows, penalties: Mapping[str, float], outputs: Mapping[str, Output]
) -> Network:
    """For each target, a sum of what each text says and what the last blocks of `start` say, if it has any.

    The Outputs have no weights, which could grow to make up for the penalty on the words.
    """
    assembly = Assembly(start)
    ends = [node.id for node in start.nodes if not start.wires_out_of(node.id)]
    for target in preparation.targets:
        output = outputs[target.name].changed(target=target.name, pass_through=True)
        units = output.neuron_count(preparation)
        parts = []
        if ends:
            sums = Dense(units=units, activation="linear", kernel_initializer=output.kernel_initializer)
            parts.append(assembly.add(sums, "Sums"))
            for end in ends:
                assembly.connect(end, parts[0])
        for text in preparation.texts.values():
            name = f"Words in {text.name}"[:LONGEST_NAME] if len(preparation.texts) > 1 else None
            parts.append(assembly.add(Words(text=text.name, units=units, penalty=penalties[target.name]), name))
        last = parts[0]
        if len(parts) > 1:
            last = assembly.add(Add())
            for part in parts:
                assembly.connect(part, last)
        name = target.name[:LONGEST_NAME].strip() if len(preparation.targets) > 1 else None
        assembly.connect(last, assembly.add(output, name))
    return edits.tidy(assembly.network())


def linear_settings(rows: int, steps: int = _STEPS) -> Settings:
    batch = min(rows, max(32, math.ceil(rows / _STEPS_AN_EPOCH)))
    return Settings(epochs=math.ceil(steps / math.ceil(rows / batch)), batch_size=batch, learning_rate=0.02)


def _linear_network(preparation: TextRows, penalties: Mapping[str, float], outputs: Mapping[str, Output]) -> Network:
    start = edits.chain([Input()]) if preparation.has_other_columns else Network()
    from_zero = {name: output.changed(kernel_initializer="zeros") for name, output in outputs.items()}
    return with_words(start, preparation, penalties, from_zero)


def _settings(preparation: TextRows, rows: int, steps: int) -> Settings:
    return linear_settings(rows, steps).changed(weight_decay=1 / rows if preparation.has_other_columns else 0)


def best_penalties(
    preparation: TextRows, data: Dataset, arrays: dict[str, Array], outputs: Mapping[str, Output]
) -> dict[str, float]:
    """For each target, the one with the lowest loss on rows that are held out."""
    usual = dict.fromkeys(outputs, USUAL_PENALTY)
    splits = _splits_to_choose_on(data)
    if not splits:
        return usual
    settings = _settings(preparation, len(splits[0].training), _STEPS_FOR_EACH)
    models = [Model(_linear_network(preparation, usual, outputs), preparation, settings) for _ in splits]
    if models[0].lowered.blocker:
        return usual
    losses: list[Array] = []  # for each penalty: (targets, rows)
    for number, penalty in enumerate(PENALTIES):
        network = _linear_network(preparation, dict.fromkeys(outputs, penalty), outputs)
        models = [model.changed(network, settings) for model in models]
        with waiting.stage(number / len(PENALTIES), (number + 1) / len(PENALTIES)):
            held_out = [_losses_after_training(*one, data, arrays) for one in zip(models, splits, strict=True)]
        losses.append(np.hstack(held_out))
        means = np.mean(losses, axis=2)
        if (means[-1] > 1.01 * means.min(axis=0)).all():
            break
    answers = models[0].lowered.answers
    by_target = zip(answers, np.stack(losses, axis=1), strict=True)
    return {answer.target.name: _best(own, preparation.has_other_columns) for answer, own in by_target}


def _splits_to_choose_on(data: Dataset) -> list[Split]:
    are_enough = len(data.split.validation) >= _ENOUGH_HELD_OUT
    splits = member_splits(data.split, data.fold_places, 1 if are_enough else _FOLDS)
    has_folds = splits[0] is not data.split
    return [split for split in (splits if has_folds else splits[:1]) if len(split.validation)]


def _best(losses: Array, has_other_columns: bool) -> float:
    """`losses` are (penalties, rows). Beside other columns, words that do not clearly help are silenced."""
    best = int(losses.mean(axis=1).argmin())
    gains = losses[0] - losses[best]
    may_be_chance = gains.mean() < _STANDARD_ERRORS * gains.std() / math.sqrt(len(gains))
    return PENALTIES[0 if may_be_chance and has_other_columns else best]


def _train(model: Model, rows: Array, data: Dataset, arrays: dict[str, Array]) -> None:
    trainer = Trainer.afresh(model, replace(data, split=Split.training_only(rows)), arrays)
    trainer.train_through()
    model.keep_weights()


def _losses_after_training(model: Model, split: Split, data: Dataset, arrays: dict[str, Array]) -> Array:
    """Of each held-out row, for each Output."""
    _train(model, split.training, data, arrays)
    losses = Forward([answer.loss for answer in model.lowered.answers], model.weights)(arrays, split.validation)
    return np.hstack(losses).T


def fit_linear(
    preparation: TextRows, data: Dataset, arrays: dict[str, Array], outputs: Mapping[str, Output]
) -> Model | None:
    """None if it would not fit in memory."""
    with waiting.stage(0, 0.7):
        penalties = best_penalties(preparation, data, arrays, outputs)
    rows = data.split.training
    network = _linear_network(preparation, penalties, outputs)
    model = Model(network, preparation, _settings(preparation, len(rows), _STEPS))
    if model.lowered.blocker:
        return None
    with waiting.stage(0.7, 1):
        _train(model, rows, data, arrays)
    return model
