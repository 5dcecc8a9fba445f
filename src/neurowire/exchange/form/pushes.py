"""What pushed one case's answer up or down, from the answer for a typical case. It needs none of the rows.

The typical case is changed into this one a field at a time, in several orders. A field's push is the mean of the
changes that it made. These are sampled Shapley values, and they add up to the whole difference.
"""

from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.charts.chart import Chart, Series
from neurowire.data.targets import Target
from neurowire.exchange.form.form import CaseForm
from neurowire.explain.attribution import MOST_BARS
from neurowire.model.predictor import PreparedPredictor
from neurowire.wording import chance_text

MOST_FIELDS = 300
_MOST_SHUFFLES = 8  # each of which is also taken in reverse
_WORK = 6e7  # multiplications, which a phone's browser does in a fraction of a second
TITLE = "What pushed it"
CAPTION = "from {} for a typical case to {}"
TOO_WIDE = f"With more than {MOST_FIELDS} columns, it would take too long to find what each one did."
IS_TYPICAL = "This is the typical case. Change a value to see how far it pushes the answer."


@dataclass(frozen=True, eq=False)
class Pushes:
    """For one target. Each array's last axis has the numbers that it says."""

    typical: Array
    of_fields: Array  # (fields, numbers)


def orders_for(form: CaseForm, model: PreparedPredictor) -> list[list[int]]:
    """In which the fields change. The page is given the same ones, and so finds the same pushes."""
    count = len(form.fields)
    if count > MOST_FIELDS:
        return []
    random = np.random.default_rng(0)
    shuffles = int(np.clip(_WORK // (2 * count * model.work), 1, _MOST_SHUFFLES))
    orders = [random.permutation(count).tolist() for _ in range(shuffles)]
    return orders + [order[::-1] for order in orders]


def pushes(form: CaseForm, model: PreparedPredictor, example: Array) -> dict[str, Pushes]:
    """For each target. There are none for a very wide table."""
    orders = np.array(orders_for(form, model))
    if not len(orders):
        return {}
    typical = form.typical
    owners = np.empty(len(typical), int)
    for number, field in enumerate(form.fields):
        owners[field.places] = number
    turns = np.argsort(orders)  # when each field changes
    has_changed = turns[:, None, owners] < np.arange(len(form.fields) + 1)[:, None]  # (orders, steps, values)
    x = np.where(has_changed, example, typical)
    found = {}
    for name, said in model.predict(x.reshape(-1, len(typical))).items():
        steps = said.reshape(*x.shape[:2], -1).astype(float)
        changes = np.take_along_axis(np.diff(steps, axis=1), turns[..., None], axis=1)
        found[name] = Pushes(steps[0, 0], changes.mean(axis=0))
    return found


def value_words(target: Target, value: float) -> str:
    """A small risk must not read as 0%."""
    return chance_text(value) if target.encodes_as_labels else target.value_words(value)


def pushes_chart(form: CaseForm, example: Array, found: Pushes, target: Target, about: int) -> Chart | None:
    """`about` is a place among the numbers that the target says. None if nothing pushed it."""
    shares = found.of_fields[:, about]
    start = found.typical[about]
    typical = form.typical
    differing = [
        number
        for number, field in enumerate(form.fields)
        if not np.array_equal(example[field.places], typical[field.places], equal_nan=True)
    ]
    shown = sorted(differing, key=lambda number: -abs(shares[number]))[:MOST_BARS]
    if not shown:
        return None
    answer, factor = target.axis(about)
    names = [f"{form.fields[number].name} = {form.words(form.fields[number], example)}" for number in shown]
    caption = CAPTION.format(*(value_words(target, end) for end in (start, start + shares.sum())))
    bars = Series("bars", factor * shares[shown], np.arange(len(shown)))
    return Chart(TITLE, caption, f"change in {answer}", "", [bars], names)
