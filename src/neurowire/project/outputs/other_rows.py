"""Rows from outside a project, with their right answers, on which it is to be scored."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices, plain
from neurowire.data.dataset import Dataset, require_finite
from neurowire.data.examples import Examples
from neurowire.data.preparation import Preparation
from neurowire.data.series.history import SeriesTimeline
from neurowire.errors import DataError
from neurowire.evaluation import overlap
from neurowire.evaluation.monitoring import drift, profiles
from neurowire.project import intake
from neurowire.project.monitoring.known_rows import NO_PART, TEST, TRAINING, VALIDATION, cells_in, subject_column
from neurowire.project.monitoring.row_keys import as_texts
from neurowire.project.roles import Evaluable
from neurowire.wording import counted


class NoAnswers(DataError):
    """A file has rows that can be scored, but no right answer for any."""

    def __init__(self, message: str, examples: Examples) -> None:
        super().__init__(message)
        self.examples = examples


class Seen(NamedTuple):
    rows: int
    words: str


@dataclass(frozen=True, eq=False)
class OtherRows:
    x: Array
    answers: dict[str, Array]
    notes: list[str] = field(default_factory=list)
    groups: Array | None = None
    times: Array | None = None
    timeline: SeriesTimeline | None = None
    seen: Seen | None = None
    were_checked: bool = False  # against the project's own rows
    about: dict[str, Any] = field(default_factory=dict)  # any drift, and how many old rows were `left_out`


def read(project: Evaluable, x: Any, y: Any, asked: Choices) -> OtherRows:
    """Only the rows that have both values and an answer. If some are new, only those."""
    preparation = project.model.preparation
    examples = _examples(project, x, y, asked)
    answers = dict(examples.answers) or preparation.given_answers(y, len(examples.x))
    good = examples.usable if examples.answered is None else examples.usable & examples.answered
    if not good.any():
        hint = " Choose the folder that holds the classes’ folders." if "file" in examples.carried else ""
        raise NoAnswers(f"No row has both values to predict from and a right answer.{hint}", examples)
    notes = list(examples.remarks)
    if left := int(np.count_nonzero(~good)):
        notes.append(f"{counted(left, 'row')} with no answer or no values could not be scored.")
    known = None if preparation.token_count else project.rows.known_rows(may_load=True)  # a text is cut at other places
    known = known and known.as_precise_as(examples.x, project.rows.loaded, preparation)
    keys = known.keys_of(preparation, examples, answers) if known else np.zeros(0)
    parts = known.parts_for(known.match(keys)) if known else None
    about = _drift(project, examples, parts, {name: values[_new(good, parts)] for name, values in answers.items()})
    if old := int(np.count_nonzero(good & ~_new(good, parts))):
        good = _new(good, parts)
        about["left_out"] = old
        notes.append(f"The project’s own data has {old:,} of the file’s rows, so only the others were judged.")
    about["new_rows"] = int(np.count_nonzero(good if parts is None else good & (parts == NO_PART)))

    if examples.answered is not None:
        from neurowire.data.tables.scoring import later_units  # Arrow takes a while to import

        later_units.require_the_same_units(preparation, examples, good, asked)
    rows = np.flatnonzero(good)
    own_x = examples.x if good.all() else examples.x[rows]
    answers = {name: values[rows] for name, values in answers.items()}
    for target in preparation.targets:
        if (given := target.answers_in(own_x, answers.get(target.name))) is not None:
            answers[target.name] = given
    groups, times = (None if one is None else one[rows] for one in (examples.groups, examples.times))
    timeline = examples.timeline and examples.timeline.only(rows)
    learned = (TRAINING, VALIDATION) if project.predictor is project.model else (TRAINING, VALIDATION, TEST)
    seen = _seen_rows(project.data, own_x, None if parts is None else parts[rows], learned)
    if known and not seen:
        seen = _seen_subjects(known.share_a_subject(keys[rows], *learned), known.group_column)
    return OtherRows(own_x, answers, notes, groups, times, timeline, seen, bool(known or project.data), about)


def _seen_rows(data: Dataset | None, x: Array, parts: Array | None, learned: tuple[int, ...]) -> Seen | None:
    """Those that the network was trained or validated on."""
    count = 0 if parts is None else int(np.isin(parts, learned).sum())
    if data and not count:
        if TEST in learned:
            data = replace(data, split=replace(data.split, training=np.union1d(data.split.training, data.split.test)))
        count = overlap.count_seen(x, data)
    if not count:
        return None
    which = "All" if count == len(x) else f"{count:,}"
    return Seen(count, f"{which} of these are rows that it was trained or validated on, so this is no fair test.")


def _seen_subjects(are_known: Array, column: str) -> Seen | None:
    """A later visit is no stranger."""
    if are_known.mean() <= overlap.HARMLESS:
        return None
    count = int(are_known.sum())
    shared = f'{count:,} of these rows share their "{column}" with subjects that it has seen'
    return Seen(count, f"{shared}, so this is no fair test. If they are other people, give them other IDs.")


def _examples(project: Evaluable, x: Any, y: Any, asked: Choices) -> Examples:
    preparation = project.model.preparation
    if not intake.is_named(x, preparation):
        x = preparation.checked(x)
        require_finite(x, "x")
        return Examples(x, np.ones(len(x), bool), {}, {})
    try:
        return project.take(x, asked, with_answers=y is None)
    except DataError as error:
        if y is not None or len(preparation.shape) > 1:
            raise
        examples = project.take(x, asked)
        if may_have_answers(examples, preparation):
            raise
        raise NoAnswers(str(error), examples) from None


def may_have_answers(examples: Examples, preparation: Preparation) -> bool:
    """Whether a table has something in each target's column, or pictures are in folders."""
    if not preparation.has_answers or preparation.awaits_data:
        return False
    if examples.carried.keys() == {"file"}:
        return any("/" in name for name in examples.carried["file"])
    columns = {plain(name): cells for name, cells in examples.carried.items()}
    return all(
        any(text.strip() for text in as_texts(columns.get(plain(target.name), ()))) for target in preparation.targets
    )


def without_answers(project: Evaluable, examples: Examples) -> dict[str, Any]:
    """What `evaluate` gives for rows that cannot be judged."""
    known = project.rows.known_rows(may_load=False) if project.rows.profile() else None
    parts = known.parts_for(known.match(known.keys_of(project.model.preparation, examples, {}))) if known else None
    return {"rows": int(examples.usable.sum()), "targets": {}} | _drift(project, examples, parts, {})


def drift_alone(project: Evaluable, lack: NoAnswers) -> dict[str, Any]:
    """Raises that error again, where there is no drift to look for either."""
    result = without_answers(project, lack.examples)
    if not result["drift_checked"]:
        raise lack
    return result | {"note": f"The predictions cannot be judged, so only drift was looked for. {lack}"}


def _new(among: Array, parts: Array | None) -> Array:
    """Those that are not the project's own, if there are any."""
    are_new = among if parts is None else among & (parts == NO_PART)
    return are_new if are_new.any() else among


def _drift(project: Evaluable, examples: Examples, parts: Array | None, answers: dict[str, Array]) -> dict[str, Any]:
    """Old rows would hide a change in the new ones."""
    preparation = project.model.preparation
    profile = project.rows.profile()
    rows = profiles.at_most_enough(np.flatnonzero(_new(examples.usable, parts)))
    if not profile or len(rows) < drift.FEWEST_ROWS:
        return {"drift": [], "drift_checked": False}
    cells = cells_in(examples, subject_column(project.source.reference.choices)) if project.source else None
    each = profile.rows_for_a_subject
    if cells is not None:
        names = np.array([text.strip() or f"row {row}" for row, text in enumerate(as_texts(cells))])
        each = profiles.rows_for_a_subject(names[rows])
    inputs = profiles.observed_inputs(preparation, examples.x[rows])
    found = drift.drifted(profile, inputs, profiles.observed_outcomes(preparation, answers), each)
    return {"drift": [one._asdict() for one in found], "drift_checked": True}
