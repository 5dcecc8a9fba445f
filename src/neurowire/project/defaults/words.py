"""The network that is suggested for a table with text: the words' sums, beside the usual network for its columns."""

import numpy as np

from neurowire.data import privacy
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.kinds.text_rows import TextRows
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.model.text_features import forward_of
from neurowire.model.weight_store import WeightStore
from neurowire.network import edits
from neurowire.network.builder import answers_of
from neurowire.network.graph import Network
from neurowire.network.layers import Dropout, MiniLM, Output, TextTokens
from neurowire.network.lowering import Lowered
from neurowire.project import pretrained
from neurowire.project.defaults import measuring, tables
from neurowire.project.defaults.penalty import best_for
from neurowire.project.defaults.suggestion import Suggestion
from neurowire.training import word_models

_LEAST_PENALTY = 0.1  # on the summed loss. A sample with a few rows of each class would choose almost none
_BESIDE_MINILM = 3  # times the words' own best penalty, since it takes over part of their work
_DROPPED = 0.2  # of its features
_MEMBERS = 8  # between them they learn from the validation rows too
_FEWEST_MEMBERS = 4  # with fewer, each would miss too many of the rows
_ROWS_FOR_ONE = 5000  # with which those rows add little
_MOST_WEIGHTS = 200_000  # for each of an ensemble's members, where there is only text
_ALL_WEIGHTS = 4_000_000  # for all the members, where there are other columns too


def suggestion(data: Dataset, preparation: TextRows, choices: Choices, usual: Settings) -> Suggestion:
    of_the_columns = tables.suggestion(data, preparation, choices, usual)
    ends = {node.id: node.layer for node in of_the_columns.network.nodes if isinstance(node.layer, Output)}
    outputs = {output.target: output for output in ends.values()}
    arrays = preparation.for_the_engine(data.x)
    arrays |= {answers_of(target): target.encode(data.targets[target.name]) for target in preparation.targets}
    penalties = word_models.best_penalties(preparation, data, arrays, outputs)

    start = edits.remove(of_the_columns.network, list(ends)) if preparation.has_other_columns else Network()
    if choices.pretrained:
        start = _with_readers(start, preparation)
        penalties = {name: privacy.rounded(_BESIDE_MINILM * penalty) for name, penalty in penalties.items()}
        outputs = {name: output.changed(kernel_initializer="zeros") for name, output in outputs.items()}
    network = word_models.with_words(start, preparation, penalties, outputs)
    weights = Lowered(network, preparation, batch=1).weight_count()
    settings = of_the_columns.settings
    if preparation.has_other_columns:
        affordable = _ALL_WEIGHTS // weights
        members = min(settings.members, affordable if affordable >= _FEWEST_MEMBERS else 1)
        return Suggestion(network, settings.changed(members=members))
    rows = len(data.split.training)
    has_rows_to_gain = len(data.split.validation) > 0 and data.fold_places is not None
    is_small = rows < _ROWS_FOR_ONE and weights <= _MOST_WEIGHTS
    alone = word_models.linear_settings(rows).changed(
        members=_MEMBERS if is_small and has_rows_to_gain else 1,
        match_totals=settings.match_totals,
        class_weight=usual.class_weight,
    )
    if choices.pretrained:
        decay = _decay_for_features(start, data, preparation)
        alone = alone.changed(epochs=2 * alone.epochs, learning_rate=alone.learning_rate / 2, weight_decay=decay)
    return Suggestion(network, alone)


def _with_readers(network: Network, preparation: TextRows) -> Network:
    """With a frozen MiniLM for each text."""
    for text in preparation.texts.values():
        network = edits.paste(network, edits.chain([TextTokens(text=text.name), MiniLM(), Dropout(rate=_DROPPED)]))
    return network


def _decay_for_features(readers: Network, data: Dataset, preparation: TextRows) -> float:
    store = WeightStore()
    pretrained.supply(store, readers)
    model = Model(readers, preparation, Settings(batch_size=1), store)
    signals = model.lowered.signals
    ends = [signals[node].value for node in signals if not readers.wires_out_of(node)]
    rows = measuring.sample_of(data)
    features = forward_of(model.lowered, ends, model.weights)(preparation.for_the_engine(data.x[rows]))
    best = best_for(np.hstack(features), rows, data, preparation).weight_decay
    return max(best, privacy.rounded(_LEAST_PENALTY / len(data.split.training)))
