"""Why a network answers as it does, by the user's own columns. Each asks what the answer does when inputs change."""

import math

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.charts.chart import Chart, Series
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import EXAMPLES
from neurowire.data.targets import Target
from neurowire.explain import input_gradients, words
from neurowire.explain.decision_maps import column_range
from neurowire.explain.kinds import explanations_of
from neurowire.model.predictor import PreparedPredictor

MOST_BARS = 10  # shown
MOST_VALUES = 200  # of a category, that are tried
POINTS = 30  # along a number
MOST_TRIED = 300  # columns: each one that is tried costs a pass over all the others
_SHUFFLES = 5  # of the same rows, past which the choice of rows matters more than the luck of the shuffles
_EVALUATIONS, _NUMBERS = 40_000, 3e7  # examples put through the network for one explanation, and their inputs


def _budget(model: PreparedPredictor) -> int:
    numbers = max(math.prod(model.preparation.shape), len(model.preparation.value_columns))
    return int(min(_EVALUATIONS, _NUMBERS / numbers, 2e10 / model.work))


def _some(rows: Array, count: int) -> Array:
    return np.random.default_rng(0).permutation(rows)[: max(8, count)]


def _worth_trying(model: PreparedPredictor, target: Target, x: Array, classes: Array, changes: Array) -> Array:
    """All the columns or, in a very wide table, those whose `changes` would move the answer most, going by its slopes.

    `x` is encoded examples, each with the place of a class to ask about, and `changes` has a size for each input.
    """
    preparation = model.preparation
    if len(preparation.column_names) <= MOST_TRIED or explanations_of(preparation).why != "each column":
        return np.arange(len(preparation.column_names))
    texts = [column for column in range(len(preparation.column_names)) if preparation.arrays_of(column)]
    steepness = 1 if texts else input_gradients.steepness(model, target, x, classes)  # words have no slope
    moves = np.bincount(preparation.input_columns, steepness * changes)
    moves[texts] = np.inf
    return np.sort(np.argsort(-moves)[:MOST_TRIED])


def importance(model: PreparedPredictor, data: Dataset, target: Target, rows: Array) -> Array:
    """For each column: how much worse the answers get when it is shuffled among the rows.

    That is in the target's `shuffling_error`. It is 0 for a column that is not worth trying.
    """
    preparation = model.preparation
    random = np.random.default_rng(0)
    owners = np.array(preparation.input_columns)
    enough = min(3000, max(600, _SHUFFLES * len(rows)))
    count = max(64, min(enough, _budget(model) // len(preparation.column_names)))
    rows = np.resize(_some(rows, count), count)  # a few rows are shuffled several times
    arrays = preparation.for_the_engine(data.x[rows])
    truth = target.as_truth(data.targets[target.name][rows])

    def error(changed: dict[str, Array]) -> float:
        return target.shuffling_error(model.predict_encoded(arrays | changed)[target.name], truth)

    x = arrays[EXAMPLES]
    rises = np.zeros(len(preparation.column_names))
    usual = error({})
    first = model.predict_encoded({name: values[:64] for name, values in arrays.items()})[target.name]
    classes = np.array([target.explained_place(said, None) for said in first])
    for column in waiting.each(_worth_trying(model, target, x[:64], classes, x.std(axis=0)).tolist()):
        mine = owners == column
        kept = x[..., mine]
        order = random.permutation(count)
        x[..., mine] = kept[order]
        with waiting.listening(lambda share: None):
            rises[column] = error({name: arrays[name][order] for name in preparation.arrays_of(column)}) - usual
        x[..., mine] = kept
    return rises


def dependence(
    model: PreparedPredictor, data: Dataset, target: Target, about: int, column: int, values: Array | None = None
) -> tuple[Array, Array]:
    """Values of one column, and the mean answer when every row is given that value. `about` is a class's place."""
    if values is None and (categories := model.preparation.categories(column)):
        values = np.arange(min(len(categories), MOST_VALUES), dtype=float)
    elif values is None:
        values = np.linspace(*column_range(data, column), POINTS)
    rows = _some(data.split.training, min(200, _budget(model) // len(values)))
    # Each column is encoded on its own, so the rows are encoded once, and one row with each of the values.
    varied = np.repeat(data.x[rows[:1]].astype(float), len(values), axis=0)
    varied[:, column] = values
    mine = np.array(model.preparation.input_columns) == column
    encoded = model.preparation.for_the_engine(data.x[rows].astype(float))
    arrays = {name: np.concatenate([array] * len(values)) for name, array in encoded.items()}
    arrays[EXAMPLES][:, mine] = np.repeat(model.preparation.encode(varied)[:, mine], len(rows), axis=0)
    said = model.predict_encoded(arrays)[target.name]
    return values, said[:, about].reshape(len(values), -1).mean(axis=1)


def pushes(model: PreparedPredictor, data: Dataset, target: Target, about: int, example: Array) -> tuple[float, Array]:
    """The usual answer, and each column's share of the way from it to this example's: sampled Shapley values.

    A training row is changed into the example one column at a time, in a random order and then in the reverse.
    The columns that are not worth trying one by one all change at once, and have equal shares of what that does.
    """
    width = len(model.preparation.column_names)
    random = np.random.default_rng(0)
    count = min(100, _budget(model) // 4 // (min(width, MOST_TRIED) + 1))
    starts = data.x[_some(data.split.training, count)]
    encoded = model.preparation.encode(np.concatenate([example[None], starts]))
    changes = np.abs(encoded[1:] - encoded[0]).mean(axis=0)
    tried = _worth_trying(model, target, encoded, np.full(len(encoded), about), changes)
    groups = np.full(width, len(tried))
    groups[tried] = np.arange(len(tried))
    sizes = np.bincount(groups)
    turns = random.permuted(np.tile(np.arange(len(sizes)), (len(starts), 1)), axis=1)  # when each group changes
    starts = np.concatenate([starts, starts])
    turns = np.concatenate([turns, len(sizes) - 1 - turns])
    of_each_value = groups[model.preparation.value_columns]
    x = np.where(turns[:, None, of_each_value] < np.arange(len(sizes) + 1)[:, None], example, starts[:, None])
    said = model.predict(x.reshape(-1, len(example)))[target.name][:, about].reshape(len(starts), -1).astype(float)
    shares = np.take_along_axis(np.diff(said), turns, axis=1).mean(axis=0)
    return float(said[:, 0].mean()), (shares / sizes)[groups]


def _bars(
    title: str, caption: str, across: str, names: list[str], values: Array, order: Array, colour: int | None
) -> Chart:
    top = order[:MOST_BARS]
    return Chart(
        title,
        caption,
        across,
        "",
        [Series("bars", values[top], np.arange(len(top)), colour=colour, places=top)],
        [names[place] for place in top],
    )


def importance_chart(model: PreparedPredictor, target: Target, rises: Array) -> Chart:
    across = f"rise in {target.shuffling_error_name}"
    return _bars(
        "What matters",
        "when each is shuffled",
        across,
        list(model.preparation.column_names),
        rises,
        np.argsort(-rises),
        2,
    )


def dependence_chart(
    model: PreparedPredictor, data: Dataset, target: Target, about: int, column: int, values: Array | None = None
) -> Chart:
    preparation = model.preparation
    if preparation.column_kind(column) == "text":
        return words.words_chart(model, data, target, about, column)
    answer, factor = target.axis(about)
    values, said = dependence(model, data, target, about, column, values)
    title = f"As {preparation.column_names[column]} changes"
    kind = preparation.column_kind(column)
    if kind == "category":
        order = np.argsort(-said)
        ends = np.delete(order, slice(MOST_BARS // 2, max(MOST_BARS // 2, len(order) - MOST_BARS // 2)))
        return _bars(
            title, "", f"mean {answer}", [preparation.words(column, value) for value in values], factor * said, ends, 2
        )
    return Chart(
        title,
        "",
        preparation.axis_label(column),
        f"mean {answer}",
        [Series("line", values, factor * said)],
        is_dated=kind == "date",
    )


def pushes_chart(model: PreparedPredictor, data: Dataset, target: Target, about: int, example: Array) -> Chart:
    preparation = model.preparation
    answer, factor = target.axis(about)
    usual, shares = pushes(model, data, target, about, example)
    ends = [target.value_words(end) for end in (usual, usual + shares.sum())]
    names = [f"{name} = {preparation.value_words(example, c, 3)}" for c, name in enumerate(preparation.column_names)]
    return _bars(
        "This row",
        "from a usual {} to {}".format(*ends),
        f"change in {answer}",
        names,
        factor * shares,
        np.argsort(-np.abs(shares)),
        None,
    )
