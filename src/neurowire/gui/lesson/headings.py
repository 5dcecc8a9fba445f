"""What the start page and the menus say of a lesson. Reading every lesson whole would slow the launch."""

import functools
import tomllib
from dataclasses import dataclass

from neurowire.lessons.course import CourseEntry


@dataclass(frozen=True)
class LessonHeading:
    title: str
    summary: str
    minutes: int | None


@functools.cache
def heading_of(entry: CourseEntry) -> LessonHeading:
    head = tomllib.loads(entry.path.read_text("utf-8").partition("\n[")[0])  # up to its first table
    return LessonHeading(head["title"], head.get("summary", ""), head.get("minutes"))
