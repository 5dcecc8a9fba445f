"""The network that is suggested for a table with text: the words' sums, beside the usual network for its columns."""

from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.kinds.text_rows import TextRows
from neurowire.model.settings import Settings
from neurowire.network import edits
from neurowire.network.builder import answers_of
from neurowire.network.graph import Network
from neurowire.network.layers import Output
from neurowire.network.lowering import Lowered
from neurowire.project.defaults import tables
from neurowire.project.defaults.suggestion import Suggestion
from neurowire.training import word_models

_MEMBERS = 8  # between them they learn from the validation rows too
_ROWS_FOR_ONE = 5000  # with which those rows add little
_MOST_WEIGHTS = 200_000  # for each of an ensemble's members, where there is only text
_ALL_WEIGHTS = 2_000_000  # for all the members, where there are other columns too


def suggestion(data: Dataset, preparation: TextRows, choices: Choices, usual: Settings) -> Suggestion:
    of_the_columns = tables.suggestion(data, preparation, choices, usual)
    ends = {node.id: node.layer for node in of_the_columns.network.nodes if isinstance(node.layer, Output)}
    outputs = {output.target: output for output in ends.values()}
    arrays = preparation.for_the_engine(data.x)
    arrays |= {answers_of(target): target.encode(data.targets[target.name]) for target in preparation.targets}
    penalty = word_models.best_penalty(preparation, data, arrays, outputs)

    start = edits.remove(of_the_columns.network, list(ends)) if preparation.has_other_columns else Network()
    network = word_models.with_words(start, preparation, penalty, outputs)
    weights = Lowered(network, preparation, batch=1).weight_count()
    settings = of_the_columns.settings
    if preparation.has_other_columns:
        is_affordable = settings.members * weights <= _ALL_WEIGHTS
        return Suggestion(network, settings if is_affordable else settings.changed(members=1))
    rows = len(data.split.training)
    is_small = rows < _ROWS_FOR_ONE and weights <= _MOST_WEIGHTS and data.fold_places is not None
    alone = word_models.linear_settings(rows).changed(
        members=_MEMBERS if is_small else 1, match_totals=settings.match_totals, class_weight=usual.class_weight
    )
    return Suggestion(network, alone)
