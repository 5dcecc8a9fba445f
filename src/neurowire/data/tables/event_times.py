"""A table's column of statuses and its column of follow-up times, which together are one target."""

import re

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.features import Number
from neurowire.data.tables.columns import categories
from neurowire.data.tables.columns.column import TableColumn, Wanted
from neurowire.data.tables.spellings import words_of
from neurowire.data.tables.table import Table
from neurowire.data.targets import TimeToEvent
from neurowire.errors import DataError
from neurowire.metrics import survival
from neurowire.wording import listed

_UNITS = {
    "hours": "hours?|hrs?",
    "days": "days?",
    "weeks": "weeks?|wks?",
    "months": "months?|mos?",
    "years": "years?|yrs?",
}
_MOST_INPUTS = 100  # for the first guess at the hazard ratios
_MOST_ROWS = 20_000


def unit_of(times: TableColumn) -> str:
    """As its cells or its name give it, or nothing."""
    words = times.unit.casefold() or words_of(times.name)
    return next((unit for unit, spelt in _UNITS.items() if re.search(rf"\b({spelt})\b", words)), times.unit)


def has_a_time(times: TableColumn) -> Array:
    """For each row. A time of 0 is an event or a loss on the first day, but one below 0 is a slip."""
    return np.asarray(times.values >= 0)


def target_in(table: Table, choices: Choices, training: Array) -> TimeToEvent:
    assert choices.duration
    assert choices.event_horizon
    status = table.columns[choices.targets[0]]
    target = TimeToEvent(
        name=status.name,
        duration=choices.duration,
        time_unit=unit_of(table.columns[choices.duration]),
        horizon=choices.event_horizon,
        events=choices.event,
        censorings=tuple(label for label in status.labels.to_pylist() if label not in choices.event),
    )
    return target.with_baseline(answers(table, target)[training], np.zeros(len(training)))


def wanted(target: TimeToEvent) -> dict[str, Wanted]:
    times = Number.around(target.duration, target.horizon, target.horizon, target.time_unit)
    return {target.name: Wanted("category", target.statuses), target.duration: Wanted("number", measure=times)}


def _statuses(table: Table, target: TimeToEvent) -> Array:
    """1 for an event, 0 for a censoring, and NaN where it is missing.

    A status that training never saw is refused. It may be an event, so neither censoring nor leaving it out is safe.
    """
    status = table.columns[target.name]
    places = categories.places_among(status.labels, target.statuses, status.is_exact)
    if unknown := status.labels.filter(places == len(target.statuses)).to_pylist():
        raise DataError(
            f'"{status.name}" has {listed(unknown)}, which training did not. Write the event as '
            f"{listed(target.events)} and its absence as {listed(target.censorings)}, or leave the status empty."
        )
    meanings = np.append(places < len(target.events), np.nan)
    return np.asarray(meanings[np.nan_to_num(status.values, nan=-1).astype(int)])


def are_answered(table: Table, target: TimeToEvent) -> Array:
    return np.asarray(has_a_time(table.columns[target.duration]) & ~np.isnan(_statuses(table, target)))


def answers(table: Table, target: TimeToEvent) -> Array:
    given = np.column_stack([table.columns[target.duration].values, _statuses(table, target)])
    return np.where(are_answered(table, target)[:, None], given, 0)


def with_baseline(target: TimeToEvent, given: Array, inputs: Array) -> TimeToEvent:
    """The baseline hazard of Cox's regression on the training rows' inputs.

    With that baseline, a network with no hidden layer learns Cox's own weights.
    """
    times = given[:, 0]
    events = given[:, 1] > 0
    if inputs.shape[1] > _MOST_INPUTS:
        residuals: Array = events - survival.baseline_hazard(times, events, np.ones(len(times))).at(times)
        inputs = inputs[:, np.argsort(-np.abs(residuals @ inputs))[:_MOST_INPUTS]]
    x = inputs.astype(float) - inputs.mean(axis=0)
    some = slice(None, None, 1 + len(x) // _MOST_ROWS)
    penalty = max(1, x.shape[1] ** 2 / max(1, events[some].sum()))  # stronger where there are few events for each input
    fit = survival.cox(x[some], times[some], events[some], penalty)
    return target.with_baseline(given, x @ fit.weights if fit else np.zeros(len(x)))
