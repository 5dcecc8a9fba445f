"""Why a network answers as it does, by the user's own columns. Each asks what the answer does when inputs change."""

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.charts.chart import Chart, Series
from neurowire.data.dataset import Dataset
from neurowire.data.features import Category
from neurowire.data.preparation import EXAMPLES, Target
from neurowire.data.wording import number_text, with_unit
from neurowire.explain.decision_maps import column_range
from neurowire.explain.input_gradients import Slopes, watched
from neurowire.model.model import Model

MOST_BARS = 10  # shown
MOST_VALUES = 200  # of a category, that are tried
POINTS = 30  # along a number
MOST_TRIED = 300  # columns: each one that is tried costs a pass over all the others
_EVALUATIONS, _NUMBERS = 40_000, 3e7  # examples put through the network for one explanation, and their inputs


def _budget(model: Model) -> int:
    return int(min(_EVALUATIONS, _NUMBERS / np.prod(model.preparation.shape), 2e10 / model.answers.work))


def _some(rows: Array, count: int) -> Array:
    return np.random.default_rng(0).permutation(rows)[: max(8, count)]


def _worth_trying(model: Model, target: Target, x: Array, classes: Array, changes: Array) -> Array:
    """All the columns or, in a very wide table, those whose `changes` would move the answer most, going by its slopes.

    `x` is encoded examples, each with the place of a class to ask about, and `changes` has a size for each input.
    """
    preparation = model.preparation
    if len(preparation.column_names) <= MOST_TRIED or len(preparation.shape) > 1:
        return np.arange(len(preparation.column_names))
    lowered, answer = watched(model, target)
    slopes = Slopes(model, answer, lowered.examples, x[0])
    slopes.take_weights()
    steepness = sum(np.abs(slopes(one, about)[1].ravel()) for one, about in zip(x, classes, strict=True))
    moves = np.bincount(preparation.input_columns, steepness * changes)
    return np.sort(np.argsort(-moves)[:MOST_TRIED])


def importance(model: Model, data: Dataset, target: Target, rows: Array) -> Array:
    """For each column: how much worse the answers get when it is shuffled among the rows.

    That is in the target's units for numbers, and in log loss for classes, which moves sooner than accuracy does.
    It is 0 for a column that is not worth trying.
    """
    preparation = model.preparation
    random = np.random.default_rng(0)
    owners = np.array(preparation.input_columns)
    answer = next(a for a in model.lowered.answers if a.target == target)
    count = max(64, min(3000, _budget(model) // len(preparation.column_names)))
    rows = np.resize(_some(rows, count), count)  # a few rows are shuffled several times
    arrays = preparation.for_the_engine(data.x[rows])
    truth = data.targets[target.name][rows]
    codes = target.encode(truth)

    def error(x: Array) -> float:
        said = answer.decode(model.answers(arrays | {EXAMPLES: x})[model.lowered.answers.index(answer)])
        if target.classes:
            return float(-np.log(said[np.arange(count), codes].clip(1e-6))[codes >= 0].mean())
        return float(np.abs(said - truth.reshape(said.shape)).mean())

    x = arrays[EXAMPLES]
    rises = np.zeros(len(preparation.column_names))
    usual = error(x)
    classes = codes if target.classes else np.zeros(count, int)
    for column in waiting.each(_worth_trying(model, target, x[:64], classes[:64], x.std(axis=0)).tolist()):
        mine = owners == column
        kept = x[..., mine]
        x[..., mine] = kept[random.permutation(count)]
        with waiting.listening(lambda share: None):
            rises[column] = error(x) - usual
        x[..., mine] = kept
    return rises


def dependence(
    model: Model, data: Dataset, target: Target, about: int, column: int, values: Array | None = None
) -> tuple[Array, Array]:
    """Values of one column, and the mean answer when every row is given that value. `about` is a class's place."""
    features = model.preparation.features
    if values is None and features and isinstance(feature := features[column], Category):
        values = np.arange(min(len(feature.values), MOST_VALUES), dtype=float)
    elif values is None:
        values = np.linspace(*column_range(data, column), POINTS)
    rows = _some(data.split.training, min(200, _budget(model) // len(values)))
    # Each column is encoded on its own, so the rows are encoded once, and one row with each of the values.
    varied = np.repeat(data.x[rows[:1]].astype(float), len(values), axis=0)
    varied[:, column] = values
    mine = np.array(model.preparation.input_columns) == column
    x = np.repeat(model.preparation.encode(data.x[rows].astype(float))[None], len(values), axis=0)
    x[..., mine] = model.preparation.encode(varied)[:, None, mine]
    place, answer = next((place, one) for place, one in enumerate(model.lowered.answers) if one.target == target)
    said = answer.decode(model.answers({EXAMPLES: x.reshape(-1, x.shape[-1])})[place])
    return values, said[:, about].reshape(len(values), -1).mean(axis=1)


def pushes(model: Model, data: Dataset, target: Target, about: int, example: Array) -> tuple[float, Array]:
    """The usual answer, and each column's share of the way from it to this example's: sampled Shapley values.

    A training row is changed into the example one column at a time, in a random order and then in the reverse.
    The columns that are not worth trying one by one all change at once, and have equal shares of what that does.
    """
    width = len(example)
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
    x = np.where(turns[:, None, groups] < np.arange(len(sizes) + 1)[:, None], example, starts[:, None])
    said = model.predict(x.reshape(-1, width))[target.name][:, about].reshape(len(starts), -1).astype(float)
    shares = np.take_along_axis(np.diff(said), turns, axis=1).mean(axis=0)
    return float(said[:, 0].mean()), (shares / sizes)[groups]


def _answer(target: Target, about: int) -> tuple[str, float]:
    """Its name on an axis, and what to multiply it by there."""
    return (
        (f"chance of {target.class_names[about]} (%)", 100)
        if target.classes
        else (with_unit(target.name, target.unit), 1)
    )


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


def importance_chart(model: Model, target: Target, rises: Array) -> Chart:
    across = "rise in log loss" if target.classes else with_unit("rise in error", target.unit)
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
    model: Model, data: Dataset, target: Target, about: int, column: int, values: Array | None = None
) -> Chart:
    preparation = model.preparation
    (answer, factor) = _answer(target, about)
    values, said = dependence(model, data, target, about, column, values)
    title = f"As {preparation.column_names[column]} changes"
    kind = preparation.features[column].kind if preparation.features else ""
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


def pushes_chart(model: Model, data: Dataset, target: Target, about: int, example: Array) -> Chart:
    preparation = model.preparation
    (answer, factor) = _answer(target, about)
    usual, shares = pushes(model, data, target, about, example)
    ends = [
        f"{one:.0%}" if target.classes else number_text(one, target.unit, 3) for one in (usual, usual + shares.sum())
    ]
    names = [f"{name} = {preparation.words(c, example[c], 3)}" for c, name in enumerate(preparation.column_names)]
    return _bars(
        "This row",
        "from a usual {} to {}".format(*ends),
        f"change in {answer}",
        names,
        factor * shares,
        np.argsort(-np.abs(shares)),
        None,
    )
