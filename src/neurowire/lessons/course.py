"""The lessons that ship, in their order and their parts."""

import functools
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from neurowire.errors import FileError
from neurowire.lessons import lesson_files
from neurowire.lessons.lesson import Lesson
from neurowire.lessons.spelling import unknown

_RESOURCES = Path(str(files("neurowire_resources")))


@dataclass(frozen=True)
class CourseEntry:
    name: str
    number: int
    is_in_the_hour: bool  # the one-hour path for health and care staff

    @property
    def path(self) -> Path:
        return _RESOURCES / "lessons" / f"{self.name}.toml"

    @functools.cached_property
    def lesson(self) -> Lesson:
        return lesson_files.read(self.path, is_shipped=True)


@dataclass(frozen=True)
class CoursePart:
    title: str
    entries: tuple[CourseEntry, ...]


@functools.cache
def parts() -> tuple[CoursePart, ...]:
    outline = tomllib.loads((_RESOURCES / "course.toml").read_text("utf-8"))
    order = [name for names in outline["parts"].values() for name in names]
    found = []
    for title, names in outline["parts"].items():
        listed = [CourseEntry(name, order.index(name) + 1, name in outline["hour"]) for name in names]
        found.append(CoursePart(title, tuple(listed)))
    return tuple(found)


def entries(hour: bool = False) -> list[CourseEntry]:
    """All of them, or those of the one-hour path."""
    return [entry for part in parts() for entry in part.entries if entry.is_in_the_hour or not hour]


def entry(name: str) -> CourseEntry:
    known = {one.name: one for one in entries()}
    if name not in known:
        raise FileError(unknown("lesson called", name, known))
    return known[name]


def lesson(name: str) -> Lesson:
    return entry(name).lesson


def following(name: str, hour: bool = False) -> CourseEntry | None:
    number = entry(name).number
    return next((one for one in entries(hour) if one.number > number), None)
