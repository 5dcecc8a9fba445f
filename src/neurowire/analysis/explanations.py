"""Why a network answers as it does, by the user's own columns. Each asks what the answer does when inputs change."""

import numpy as np

from neurowire import waiting
from neurowire.analysis.charts import Chart, Series
from neurowire.analysis.maps import column_range
from neurowire.data.dataset import Array, Dataset
from neurowire.data.features import Category
from neurowire.data.preparation import EXAMPLES, Target
from neurowire.data.wording import number_text, with_unit
from neurowire.training.model import Model

MOST_BARS, MOST_VALUES, POINTS = 10, 200, 30  # shown; of a category, that are tried; along a number
_EVALUATIONS, _NUMBERS = 40_000, 3e7  # examples put through the network for one explanation, and their inputs


def _budget(model: Model) -> int:
    return int(min(_EVALUATIONS, _NUMBERS / np.prod(model.preparation.shape), 2e10 / model.answers.work))


def _some(rows: Array, count: int) -> Array:
    return np.random.default_rng(0).permutation(rows)[: max(8, count)]


def importance(model: Model, data: Dataset, target: Target, rows: Array) -> Array:
    """For each column: how much worse the answers get when it is shuffled among the rows.

    That is in the target's units for numbers, and in log loss for classes, which moves sooner than accuracy does.
    """
    preparation, random = model.preparation, np.random.default_rng(0)
    owners, answer = np.array(preparation.input_columns), next(a for a in model.lowered.answers if a.target == target)
    count = max(64, min(3000, _budget(model) // len(preparation.column_names)))
    rows = np.resize(_some(rows, count), count)  # a few rows are shuffled several times
    arrays, truth = preparation.for_the_engine(data.x[rows]), data.targets[target.name][rows]
    codes = target.encode(truth)

    def error(x: Array) -> float:
        said = answer.decode(model.answers(arrays | {EXAMPLES: x})[model.lowered.answers.index(answer)])
        if target.classes:
            return float(-np.log(said[np.arange(count), codes].clip(1e-6))[codes >= 0].mean())
        return float(np.abs(said - truth.reshape(said.shape)).mean())

    x, rises = arrays[EXAMPLES], []
    usual = error(x)
    for column in waiting.each(range(len(preparation.column_names))):
        mine = owners == column
        kept = x[..., mine]
        x[..., mine] = kept[random.permutation(count)]
        with waiting.listening(lambda share: None):
            rises.append(error(x) - usual)
        x[..., mine] = kept
    return np.array(rises)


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
    x = np.repeat(data.x[rows][None].astype(float), len(values), axis=0)
    x[..., column] = values[:, None]
    return values, model.predict(x.reshape(-1, x.shape[-1]))[target.name][:, about].reshape(len(values), -1).mean(
        axis=1
    )


def pushes(model: Model, data: Dataset, target: Target, about: int, example: Array) -> tuple[float, Array]:
    """The usual answer, and each column's share of the way from it to this example's: sampled Shapley values.

    A training row is changed into the example one column at a time, in a random order and then in the reverse.
    """
    width, random = len(example), np.random.default_rng(0)
    starts = data.x[_some(data.split.training, min(100, _budget(model) // 4 // (width + 1)))]
    turns = random.permuted(np.tile(np.arange(width), (len(starts), 1)), axis=1)  # when each column changes
    starts, turns = np.concatenate([starts, starts]), np.concatenate([turns, width - 1 - turns])
    x = np.where(turns[:, None] < np.arange(width + 1)[:, None], example, starts[:, None])
    said = model.predict(x.reshape(-1, width))[target.name][:, about].reshape(len(starts), -1).astype(float)
    return float(said[:, 0].mean()), np.take_along_axis(np.diff(said), turns, axis=1).mean(axis=0)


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
    preparation, (answer, factor) = model.preparation, _answer(target, about)
    values, said = dependence(model, data, target, about, column, values)
    title, kind = (
        f"As {preparation.column_names[column]} changes",
        preparation.features[column].kind if preparation.features else "",
    )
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
    preparation, (answer, factor) = model.preparation, _answer(target, about)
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
