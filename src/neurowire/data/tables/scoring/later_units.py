"""Whether the rows that are to judge or update a model are in the units that training's were."""

from collections.abc import Callable
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices, plain
from neurowire.data.examples import Examples
from neurowire.data.features import Number
from neurowire.data.kinded import look_up
from neurowire.data.kinds import TableRows
from neurowire.data.preparation import Preparation
from neurowire.data.tables.scoring import new_units
from neurowire.data.targets import Numbers, Target, TimeToEvent
from neurowire.wording import number_text

_LEAST_RATIO = 2  # of amounts. Real outcomes do drift, and that is for the scores to show
_LEAST_RATE_RATIO = 3  # of events that came, to those that were expected
_FEWEST_EVENTS = 5
_SHORTER = 1 / 3  # of training's longest times
_LONGER = 1.5


def require_the_same_units(preparation: Preparation, examples: Examples, rows: Array, asked: Choices) -> None:
    """Stops with a question, unless the user has said what to do. Old rows would hide a change, so give the new `rows`.

    A series' answers are among its inputs, which have been looked at already.
    """
    if examples.answered is None or examples.timeline or preparation.awaits_data:
        return
    rows = rows & examples.answered
    settled = set(map(plain, asked.columns))
    count = int(rows.sum())
    if count < new_units.FEWEST:
        return
    for place, feature in enumerate(preparation.features if isinstance(preparation, TableRows) else ()):
        if isinstance(feature, Number) and not feature.part_of and plain(feature.name) not in settled:
            new_units.require_the_same_scale(feature, examples.x[rows, place], count)
    for target in preparation.targets:
        column = target.answer_columns[-1]
        if plain(column) not in settled and target.name in examples.answers:
            doubt = look_up(DOUBTS, target)(target, examples.answers[target.name][rows])
            if doubt:
                raise new_units.question(column, f"{doubt}, so it may be in another unit.")


def _of_amounts(target: Numbers, given: Array) -> str:
    centre = target.scaling.centre[0]
    scale = target.scaling.scale[0]
    measure = Number.around(target.name, centre, scale, target.unit)
    measure = measure.model_copy(update={"typical": float(np.hypot(centre, scale))})
    ratio = new_units.plain_ratio(measure, given, len(given)) if given.any() else None
    if not ratio or 1 / _LEAST_RATIO < ratio < _LEAST_RATIO:
        return ""
    change = f"{number_text(max(ratio, 1 / ratio), digits=2)} times {'larger' if ratio > 1 else 'smaller'}"
    return f'"{target.name}" is about {change} here than in training'


def _of_times(target: TimeToEvent, given: Array) -> str:
    """Recent patients have been followed for less time, but then they have had fewer events too."""
    times = given[:, 0]
    events = given[:, 1].sum()
    end = target.times[-1]
    hazards = -np.log(np.maximum(target.overall, 0.01))
    expected = (np.interp(times, target.times, hazards) * np.maximum(1, times / end)).sum()
    longest = np.quantile(times, 0.95)
    if longest < _SHORTER * end and events >= max(_FEWEST_EVENTS, _LEAST_RATE_RATIO * expected):
        return f'"{target.duration}" is far shorter here than in training, and the events come far sooner'
    if longest > _LONGER * end and expected >= max(_FEWEST_EVENTS, _LEAST_RATE_RATIO * events):
        return f'"{target.duration}" is far longer here than in training, and the events come far later'
    return ""


DOUBTS: dict[type, Callable[[Any, Array], str]] = {
    Target: lambda target, given: "",
    Numbers: _of_amounts,
    TimeToEvent: _of_times,
}
