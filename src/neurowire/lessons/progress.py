"""How far the user has got with each lesson. Each has files of its own, so a damaged one loses nothing else."""

import contextlib
import uuid
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import Field

from neurowire import folders
from neurowire.data.record import Record
from neurowire.errors import NeurowireError
from neurowire.lessons import archives, course, project_copies
from neurowire.lessons.attempt import Attempt, Cue, StepRecord
from neurowire.lessons.lesson import Lesson
from neurowire.lessons.teaching import students
from neurowire.network import memory
from neurowire.project.file.writing import replacing
from neurowire.project.project import Project

Standing = Literal["new", "begun", "finished"]
_MOST_BYTES = 10**7
_TROUBLE = (OSError, NeurowireError, ValueError)  # none of which should stop a lesson
_LOOKING = ("example", "text", "selected", "page", "tab", "view", "stage")  # moves whose effect no project keeps


class _KeptAttempt(Record):
    version: str
    place: int = Field(ge=0)
    records: tuple[StepRecord, ...]
    has_finished: bool  # now, or before


def _stem(lesson: Lesson) -> str:
    """A teacher's lesson is known by its text, since its file may have any name."""
    return lesson.name if lesson.is_shipped else f"own-{lesson.version}"


def _kept(stem: str) -> _KeptAttempt | None:
    try:
        return _KeptAttempt.model_validate_json(archives.read_file(students.folder() / f"{stem}.json", _MOST_BYTES))
    except _TROUBLE:
        return None


def _standing(stem: str) -> Standing:
    kept = _kept(stem)
    if kept is None:
        return "new"
    if kept.has_finished:
        return "finished"
    return "begun" if kept.place or any(record != StepRecord() for record in kept.records) else "new"


def standing(lesson: Lesson | course.CourseEntry) -> Standing:
    return _standing(_stem(lesson) if isinstance(lesson, Lesson) else lesson.name)


def next_entry(hour: bool = False) -> course.CourseEntry | None:
    """The lesson that was last worked on or, if that is finished, the next that is not. None if all are."""
    standings = {entry: standing(entry) for entry in course.entries(hour)}
    last = 0
    with contextlib.suppress(*_TROUBLE):
        touched = [entry for entry, state in standings.items() if state != "new"]
        last = max(touched, key=lambda entry: (students.folder() / f"{entry.name}.json").stat().st_mtime_ns).number
    waiting = [entry for entry, state in standings.items() if state != "finished"]
    return min(waiting, key=lambda entry: (entry.number < last, entry.number), default=None)


def keep(attempt: Attempt) -> bool:
    """Gives whether it could be written."""
    stem = _stem(attempt.lesson)
    before = _kept(stem)
    kept = _KeptAttempt(
        version=attempt.lesson.version,
        place=attempt.place,
        records=tuple(attempt.records),
        has_finished=attempt.is_finished or bool(before and before.has_finished),
    )
    try:
        if kept != before:
            with replacing(students.folder() / f"{stem}.json") as file:
                file.write(kept.model_dump_json().encode())
    except _TROUBLE:
        return False
    return True


def _project_file(lesson: Lesson, place: int) -> Path:
    """It is named for its step, so that it is never resumed at another."""
    return students.folder() / f"{_stem(lesson)}.{lesson.version}.{place}.nwire"


def _forget_projects(lesson: Lesson, but: Path | None = None) -> None:
    for file in students.folder().glob(f"{_stem(lesson)}.*.nwire"):
        if file != but:
            file.unlink(missing_ok=True)


def keep_project(attempt: Attempt, project: Project, place: int | None = None) -> bool:
    """For resuming at this `place`, by default the present one. A project of the user's own data is never kept."""
    lesson = attempt.lesson
    try:
        file = _project_file(lesson, attempt.place if place is None else place)
        is_kept = lesson.supplies_the_data_of(project)
        if is_kept:
            project.file.write_copy(file, include_data=False, is_light=True)
        _forget_projects(lesson, but=file if is_kept else None)
    except _TROUBLE:
        return False
    return is_kept


def kept_attempt(lesson: Lesson) -> Attempt | None:
    """None if there is none, or the lesson has been rewritten since."""
    kept = _kept(_stem(lesson))
    if not kept or kept.version != lesson.version or not kept.place <= len(kept.records) == len(lesson.steps):
        return None
    return Attempt(lesson, kept.place, kept.records)


def resume(lesson: Lesson, data: Path | None = None) -> tuple[Attempt, Project, Cue]:
    """Where the project was not kept, the cue makes it again by the moves of the earlier steps."""
    fresh = lesson.project(data)
    attempt = kept_attempt(lesson)
    if attempt is None:
        attempt = Attempt(lesson)
        return attempt, fresh, attempt.begin()
    if lesson.first_with_the_project_of(attempt.place):
        fresh = lesson.project(data, lesson.start_at(attempt.place))
    cue = attempt.begin()
    try:
        project = _kept_project(_project_file(lesson, attempt.place), fresh)
    except _TROUBLE:
        return attempt, fresh, cue
    names = ["", *(node.name for node in project.network.nodes)]
    latest = {move.verb: move for move in cue.moves if move.verb in _LOOKING}
    looks = [move for move in latest.values() if move.verb not in ("selected", "page") or move.value in names]
    return attempt, project, Cue(None, tuple(looks))


def _kept_project(file: Path, fresh: Project) -> Project:
    """It was kept without its rows, which the lesson's own project has."""
    contents = project_copies.contents_of(archives.read_file(file, memory.BUDGET))
    source = contents.source
    if source and fresh.source and source.reference.digest == fresh.source.reference.digest:
        contents = replace(contents, source=replace(source, file=fresh.source.file, included=fresh.source.included))
    elif not source and not contents.data and not fresh.source:
        contents = replace(contents, data=fresh.data)
    project = Project(contents)
    project.pace = fresh.pace
    project.view = fresh.view
    return project


def forget(lesson: Lesson) -> None:
    """So that it starts from its first step. That it was once finished is still known."""
    keep(Attempt(lesson))
    with contextlib.suppress(*_TROUBLE):
        _forget_projects(lesson)


def desk() -> str:
    """A random number for this user on this computer. It tells apart the hand-ins of two students with one name."""
    with contextlib.suppress(*_TROUBLE):
        return uuid.UUID((folders.state("lessons") / "desk").read_text("ascii")).hex
    made = uuid.uuid4().hex
    with contextlib.suppress(*_TROUBLE), replacing(folders.state("lessons") / "desk") as file:
        file.write(made.encode())
    return made
