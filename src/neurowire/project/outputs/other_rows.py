"""Rows from outside a project, with their right answers, on which it is to be scored."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset, require_finite
from neurowire.data.series.history import SeriesTimeline
from neurowire.errors import DataError
from neurowire.evaluation import overlap
from neurowire.project import intake
from neurowire.project.roles import Evaluable
from neurowire.wording import counted


@dataclass(frozen=True, eq=False)
class OtherRows:
    x: Array
    answers: dict[str, Array]
    notes: list[str] = field(default_factory=list)
    groups: Array | None = None
    times: Array | None = None
    id_column: str = ""  # that the project was split by, if these rows have it too
    ids: list[str] = field(default_factory=list)  # each row's cell in it
    timeline: SeriesTimeline | None = None


def read(project: Evaluable, x: Any, y: Any, asked: Choices) -> OtherRows:
    preparation = project.model.preparation
    if intake.is_named(x, preparation):
        rows = _of_a_file(project, x, y, asked)
    else:
        x = preparation.checked(x)
        require_finite(x, "x")
        rows = OtherRows(x, preparation.given_answers(y, len(x)))
    for target in preparation.targets:
        answers = target.answers_in(rows.x, rows.answers.get(target.name))
        if answers is not None:
            rows.answers[target.name] = answers
    return rows


def _of_a_file(project: Evaluable, x: Any, y: Any, asked: Choices) -> OtherRows:
    """Only the rows that have both values and an answer."""
    examples = project.take(x, asked, with_answers=y is None)
    answers = dict(examples.answers) or project.model.preparation.given_answers(y, len(examples.x))
    good = examples.usable if examples.answered is None else examples.usable & examples.answered
    if not good.any():
        hint = " Choose the folder that holds the classes’ folders." if "file" in examples.carried else ""
        raise DataError(f"No row has both values to predict from and a right answer.{hint}")
    notes = list(examples.remarks)
    if left := int(np.count_nonzero(~good)):
        notes.append(f"{counted(left, 'row')} with no answer or no values could not be scored.")
    rows = OtherRows(
        examples.x[good],
        {name: values[good] for name, values in answers.items()},
        notes,
        None if examples.groups is None else examples.groups[good],
        None if examples.times is None else examples.times[good],
        timeline=examples.timeline and examples.timeline.only(np.flatnonzero(good)),
    )
    group = project.source.reference.choices.group if project.source else None
    if not group or group not in examples.carried or examples.homes is not None:
        return rows
    ids = [str(cell) for cell, is_good in zip(examples.carried[group], good, strict=True) if is_good]
    return replace(rows, id_column=group, ids=ids)


class Seen(NamedTuple):
    rows: int
    words: str


def already_seen(rows: OtherRows, data: Dataset) -> Seen | None:
    """Those that the network was trained or validated on or, failing that, those whose subjects it was."""
    if count := overlap.count_seen(rows.x, data):
        which = "All" if count == len(rows.x) else f"{count:,}"
        return Seen(count, f"{which} of these are rows that it was trained or validated on, so this is no fair test.")
    if count := overlap.count_of_known_subjects(rows.ids, rows.id_column, data):
        shared = f'{count:,} of these rows share their "{rows.id_column}" with subjects that it has seen'
        return Seen(count, f"{shared}, so this is no fair test. If they are other people, give them other IDs.")
    return None
