"""A hand-in: a zip of one JSON file and the final network. It holds no code, and none of a student's own rows."""

import datetime
import re
import unicodedata
import zipfile
from pathlib import Path
from typing import Annotated, Literal

import pydantic_core
from pydantic import AfterValidator, AwareDatetime, Field, ValidationError

from neurowire.data.record import Record
from neurowire.errors import FileError, SettingError
from neurowire.lessons import archives, progress, project_copies
from neurowire.lessons.attempt import Attempt, StepRecord
from neurowire.lessons.format import MOST_STEPS, LessonStep, StepKind
from neurowire.lessons.prose import text
from neurowire.project.file.overwriting import NeedsConsent, holds_something
from neurowire.project.file.writing import replacing
from neurowire.project.project import Project
from neurowire.wording import shortened

SUFFIX = ".nwhandin"
FORMAT = "neurowire hand-in"
VERSION = 1
ANSWERS = "hand-in.json"
NETWORK = "network.nwire"
MOST_ANSWER_BYTES = 4 * 10**6
MOST_NETWORK_BYTES = 200 * 10**6
LONGEST_NAME = 100
_LONGEST_QUESTION = 300
NOT_PROOF = "A hand-in is not proof against cheating: anyone can type any name, or change the file."
_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")


def on_one_line(words: str) -> str:
    """Without control characters, or the codes that reverse the text after them."""
    return " ".join(_UNSHOWABLE.sub(" ", unicodedata.normalize("NFC", words)).split())


Line = Annotated[str, Field(max_length=1000), AfterValidator(on_one_line)]


class HandedStep(StepRecord):
    """It carries its own words, so that a teacher can read it without the lesson."""

    kind: StepKind
    question: Line = ""  # or the task
    best_in_words: Line = ""

    @property
    def is_a_question(self) -> bool:
        return self.kind in ("choice", "number")

    @property
    def was_reached(self) -> bool:
        return bool(self.mark or self.tries or self.hints or self.shown)

    @property
    def was_right_first_time(self) -> bool:
        return bool(self.tries) and self.tries[0].is_right and not self.shown


class HandIn(Record):
    format: Literal["neurowire hand-in"] = "neurowire hand-in"
    version: int = VERSION
    student: Line
    desk: Line  # random, and the same for all that one user saves on one computer
    saved: AwareDatetime
    lesson: Line  # its title
    course_name: Line = ""  # if it is one of those that ship
    lesson_version: Line
    steps: tuple[HandedStep, ...] = Field(min_length=1, max_length=MOST_STEPS)


def _handed(step: LessonStep, record: StepRecord) -> HandedStep:
    question = shortened(text.plain(step.ask or step.do) or step.title, _LONGEST_QUESTION)
    best = step.challenge.in_words(record.best) if step.challenge and record.best is not None else ""
    return HandedStep(**dict(record), kind=step.kind, question=question, best_in_words=best)


def of_an_attempt(attempt: Attempt, student: str) -> HandIn:
    if not 0 < len(on_one_line(student)) <= LONGEST_NAME:
        raise SettingError(f"A hand-in needs your name, in at most {LONGEST_NAME} letters.")
    lesson = attempt.lesson
    return HandIn(
        student=on_one_line(student),
        desk=progress.desk(),
        saved=datetime.datetime.now().astimezone(),
        lesson=lesson.title,
        course_name=lesson.name if lesson.is_shipped else "",
        lesson_version=lesson.version,
        steps=tuple(map(_handed, lesson.steps, attempt.records)),
    )


def final_network(attempt: Attempt, project: Project) -> bytes | None:
    """None if it is too large, or was made from the student's own data, of which even weights tell something."""
    if not attempt.lesson.supplies_the_data_of(project):
        return None
    network = project_copies.saved(project, include_data=False)
    return network if len(network) <= MOST_NETWORK_BYTES else None


def write(path: Path, hand_in: HandIn, network: bytes | None, overwrite: bool = False) -> None:
    if holds_something(path) and not overwrite:
        raise NeedsConsent(path, "and may be someone's work")
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(ANSWERS, hand_in.model_dump_json(indent=1))
        if network is not None:
            archive.writestr(NETWORK, network)


def suggested_name(hand_in: HandIn) -> str:
    words = f"{hand_in.student[:40]} - {hand_in.lesson[:40]}"
    return on_one_line(re.sub(r'[<>:"/\\|?*.]', " ", words)) + SUFFIX


def read(archive: zipfile.ZipFile) -> HandIn:
    """Its network is not read, so the answers count even if that is damaged."""
    try:
        saved = pydantic_core.from_json(archives.read_member(archive, ANSWERS, MOST_ANSWER_BYTES))
        if not isinstance(saved, dict) or saved.get("format") != FORMAT:
            raise FileError("It is not a hand-in.")
        if isinstance(version := saved.get("version"), int) and version > VERSION:
            raise FileError("It was saved by a newer Neurowire. Update Neurowire to read it.")
        hand_in = HandIn.model_validate(saved)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise FileError(f'It is damaged, at "{shortened(place, 60)}".') from None
    except ValueError:
        raise FileError("It is damaged: its answers cannot be read.") from None
    if not hand_in.student:
        raise FileError("It has no student's name.")
    return hand_in
