"""Settling a time to an event: which status is the event, by when its risk is wanted, and which rows have no time."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.findings import Finding, Fix, for_column, refusal, setting
from neurowire.data.tables import event_times, grouping
from neurowire.data.tables.checks import follow_up, horizons
from neurowire.data.tables.columns import categories
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.spellings import words_of
from neurowire.data.tables.table import Table
from neurowire.data.targets.events import event_among, events_among
from neurowire.data.targets.time_to_event import risk_words
from neurowire.errors import DataError
from neurowire.metrics.statistics import ranks_of
from neurowire.wording import counted, listed, time_text

_MOST_STATUSES = 8
_FEW_EVENTS = 50
_ALIKE = 0.4  # a correlation of ranks
_CLEARLY = 2.5  # standard errors
_FAR_LONGER = 4  # standard errors. Events may last a little longer, where people drop out early
_AN_EVENT = re.compile(r"event|death|dead|died|deceased|relaps|recur|progress|fail")
_YES = re.compile(r"1([.,]0+)?|y|yes|t|true", re.I)
_SPARED = re.compile(
    r"\b(is)?censored|cnsr|alive|survived|survivor"
)  # a column that is named "cens" is written either way round
_ENTRY = re.compile(r"t? ?start|entry|enter|(start|entry) (time|day)s?")


def as_asked(asked: Choices) -> Choices:
    """With what follows from having a column of times, before the table is read."""
    if not asked.duration:
        if asked.event:
            raise DataError("--event is for a time to an event. Give the column of times with --duration.")
        return asked.changed(event_horizon=None)
    if len(asked.targets) != 1 or asked.duration in asked.targets:
        raise DataError(
            f'a time to an event needs one target beside "{asked.duration}": the column that says whether it happened.'
        )
    if asked.read_as not in (None, "rows"):
        raise DataError(f"a time to an event needs one example in each row, so it cannot be read as {asked.read_as}.")
    if asked.time == asked.duration:
        raise DataError(f'"{asked.time}" is part of the answer, so the rows cannot be split by it.')
    if asked.column(asked.duration).is_input:
        raise DataError(f'"{asked.duration}" is part of the answer, so it cannot also be an input.')
    asked = asked.with_column(asked.duration, is_input=False)
    return asked.changed(read_as="rows", horizon=None, event_horizon=asked.horizon or asked.event_horizon)


def offer(times: str, choices: Choices) -> dict[str, Fix]:
    """For the finding that a column looks like the follow-up."""
    if len(choices.targets) > 1 or choices.duration:
        return {}
    return {"Predict the risk over time": following(times)}


def following(times: str) -> Fix:
    def fix(asked: Choices) -> Choices:
        unused = asked.with_column(times, is_input=None)
        return unused.changed(duration=times, event_horizon=None, horizon=None, time=None)

    return fix


def may_be_another_time(name: str, table: Table, choices: Choices) -> bool:
    """Once the follow-up is known, another column that looks like it must also rise with it."""
    if not choices.duration:
        return True
    ours, theirs = (ranks_of(table.columns[one].values) - 0.5 for one in (choices.duration, name))
    return bool(12 * np.nanmean(ours * theirs) > _ALIKE)


def settled(table: Table, choices: Choices) -> tuple[Choices, list[Finding]]:
    if not choices.duration:
        return choices, []
    status = table.columns[choices.targets[0]]
    times = table.columns[choices.duration]
    if refused := _unusable(status, times):
        return choices, [refused]
    rows = grouping.labelled_rows(table, choices)
    if len(status.tally[0]) < 2 or not len(rows):  # which is refused for every kind of target
        return choices, []
    chosen, findings = _events_in(status, times, rows, choices.event)
    if not chosen:
        return choices, findings

    labels = status.labels.to_pylist()
    events = np.isin(status.values[rows], [labels.index(label) for label in chosen])
    unit = event_times.unit_of(times)
    horizon = choices.event_horizon or horizons.suggested(times.values[rows], events, unit)
    choices = choices.changed(event=chosen, event_horizon=horizon)
    findings += horizons.findings(times.name, horizon, times.values[rows], events, unit)
    return choices, [_of_the_plan(choices, events, unit), *findings, *_of_the_rows(table, choices, events)]


def what_it_predicts(table: Table, choices: Choices) -> str:
    assert choices.duration
    horizon = time_text(choices.event_horizon or 0, event_times.unit_of(table.columns[choices.duration]))
    return f"the {risk_words(choices.targets[0], choices.event, horizon)}"


def _without_times() -> dict[str, Fix]:
    return {"Ignore the times": lambda asked: asked.without_a_duration}


def _unusable(status: TableColumn, times: TableColumn) -> Finding | None:
    if times.kind != "number":
        message = f'"{times.name}" must be numbers: how long each one was followed, such as in days.'
        fixes = {} if times.kind == "date" else {"Read it as numbers": for_column(times.name, kind="number")}
        return refusal(message, times.name, fixes=fixes | _without_times())
    if not (times.values > 0).any():
        return refusal(f'"{times.name}" has no time above 0.', times.name, fixes=_without_times())
    if len(status.tally[0]) == 1 and not status.missing:
        message = f'"{status.name}" is the same in every row. If each one had the event, predict the time as a number.'
        fixes = {"Predict the time": lambda asked: asked.without_a_duration.changed(targets=(times.name,))}
        return refusal(message, status.name, fixes=fixes, option=f'--target "{times.name}"')
    if len(status.tally[0]) > 1 and (status.kind != "category" or len(status.labels) > _MOST_STATUSES):
        message = f'"{status.name}" must say whether the event happened, as 0 and 1 or "alive" and "dead" do.'
        return refusal(message, status.name, fixes=_without_times())
    return None


def _events_in(
    status: TableColumn, times: TableColumn, rows: Array, asked: Sequence[str]
) -> tuple[tuple[str, ...], list[Finding]]:
    """The statuses that mean the event. There are none if the user must say."""
    labels = status.labels.to_pylist()
    fixes = {f'"{label}" is the event': setting(event=(label,)) for label in labels}
    if len(labels) > 2:
        for spared in labels:
            fixes[f'All but "{spared}"'] = setting(event=tuple(label for label in labels if label != spared))

    def question(opening: str) -> tuple[tuple[str, ...], list[Finding]]:
        message = f'{opening}"{status.name}" has {listed(labels, _MOST_STATUSES)}. Which means that the event happened?'
        return (), [refusal(message, status.name, fixes=fixes, option="--event VALUE says which")]

    if asked:
        named = np.asarray(categories.places_among(status.labels, asked, status.is_exact))
        if unknown := [label for place, label in enumerate(asked) if place not in named]:
            return question(f'There is no status "{unknown[0]}". ')
        chosen = tuple(label for label, place in zip(labels, named, strict=True) if place < len(asked))
        return chosen, list(_of_other_endings(status.name, labels, chosen))
    if len(labels) > 2:
        chosen = tuple(labels[place] for place in events_among(labels))
        return (chosen, []) if chosen else question("")

    sounds_like = event_among(labels)
    lead = _lead_of_the_second(status, times, rows)
    if sounds_like is not None and not _is_in_doubt(status, sounds_like, lead):
        return (labels[sounds_like],), []
    place = _likelier_event(status, sounds_like, lead)
    if place is None:
        return question("")
    other = labels[1 - place]
    message = (
        f'In "{status.name}", "{labels[place]}" is taken to mean that the event happened, and "{other}" that it had '
        "not when the follow-up ended. Is that right?"
    )
    fixes = {f'No, "{other}" is the event': setting(event=(other,))}
    return (labels[place],), [Finding("follow-up", status.name, message, fixes, f'--event "{other}" swaps them')]


def _lead_of_the_second(status: TableColumn, times: TableColumn, rows: Array) -> float:
    """How much sooner the rows of the second status end, in standard errors. An event cuts the follow-up short."""
    if not np.ptp(status.values[rows]):
        return 0
    lead, error = follow_up.how_much_sooner(times.values[rows], status.values[rows] == 1)
    return lead / error


def _meaning(status: TableColumn, place: int) -> str:
    """What a status says of its rows. A 1 or a "yes" says what the column's name does."""
    label = status.labels[place].as_py()
    return words_of(status.name if _YES.fullmatch(label) else label)


def _is_in_doubt(status: TableColumn, sounds_like: int, lead: float) -> bool:
    """Whether what sounds like the event may be its absence, going by its words or by its rows lasting longer."""
    meaning = _meaning(status, sounds_like)
    if follow_up.TURNED.search(meaning):
        return True
    lasts_longer = (-lead if sounds_like else lead) > _FAR_LONGER
    return lasts_longer and not _AN_EVENT.search(meaning)


def _likelier_event(status: TableColumn, sounds_like: int | None, lead: float) -> int | None:
    """Of two statuses that are in doubt. None unless the words and the times together settle it."""
    labels = status.labels.to_pylist()
    if not lead:
        return None
    sooner = int(lead > 0)
    if sounds_like is None:  # in R's tables, 1 is censored and 2 is the event
        return sooner if sorted(labels) == ["1", "2"] and labels[sooner] == "2" else None
    meaning = _meaning(status, sounds_like)
    if _SPARED.search(meaning):
        return None if sooner == sounds_like else sooner
    return sooner if follow_up.TURNED.search(meaning) and abs(lead) > _CLEARLY else None


def _of_other_endings(name: str, labels: Sequence[str], chosen: Sequence[str]) -> Iterator[Finding]:
    others = [label for label in labels if label not in chosen]
    if len(others) > 1 and not events_among(labels):
        message = (
            f'In "{name}", {listed(others)} count as censored. If one of them rules the event out, as another '
            "cause of death does, the risks are those of a world without it, and so are too high."
        )
        yield Finding("follow-up", name, message, {"Choose the event again": setting(event=())})


def _of_the_plan(choices: Choices, events: Array, unit: str) -> Finding:
    assert choices.event_horizon
    message = (
        f'"{choices.duration}" is how long each row was followed. The network predicts the risk of the event by '
        f"{time_text(choices.event_horizon, unit)}. The event happened in {counted(int(events.sum()), 'row')}. "
        "The others are censored: each counts as free of the event for as long as it was followed."
    )
    option = "--horizon N chooses another time"
    return Finding("follow-up", choices.duration, message, _without_times(), option, is_handled=True)


def _of_the_rows(table: Table, choices: Choices, events: Array) -> Iterator[Finding]:
    assert choices.duration
    times = table.columns[choices.duration]
    counts = {"is missing": times.missing, "is below 0": int(np.count_nonzero(times.values < 0))}
    if faults := [f"{fault} in {counted(count, 'row')}" for fault, count in counts.items() if count]:
        message = f'"{times.name}" {" and ".join(faults)}. A row with no true time has no answer.'
        yield Finding("follow-up", times.name, message, is_handled=True)
    if events.sum() < _FEW_EVENTS:
        message = (
            f"The event happened in only {counted(int(events.sum()), 'row')}. A model learns from the events, and is "
            "judged on them, so any score will be rough. Cross-validation makes more of them."
        )
        yield Finding("too-few-rows", choices.targets[0], message)
    for name, column in table.columns.items():
        is_named_so = _ENTRY.fullmatch(words_of(name)) and column.kind == "number" and name != times.name
        if is_named_so and (column.values > 0).any() and not (column.values > times.values).any():
            message = (
                f'"{name}" looks like the time at which each row’s follow-up began. Every row is taken to be followed '
                f'from 0, so "{times.name}" should be the length of its follow-up. If it is not, the risks are wrong.'
            )
            yield Finding("follow-up", name, message)
