"""Lessons: data files that hold no code. `docs/lessons.md` describes the format."""

import dataclasses
import functools
import tomllib
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, FiniteFloat, StrictBool, ValidationError, field_validator

from neurowire.data.builtin.bundled import BUNDLED
from neurowire.data.record import Record
from neurowire.errors import FileError, NeurowireError
from neurowire.lessons import facts
from neurowire.project import examples
from neurowire.project.project import Project

MOST_BYTES = 200_000


class Range(Record):
    at_least: float = -float("inf")
    at_most: float = float("inf")


class LessonStep(Record):
    do: str = Field(min_length=1)
    why: str = ""
    done: dict[str, StrictBool | float | str | Range] = Field(min_length=1)

    @field_validator("done")
    @classmethod
    def _known_facts(cls, done: dict[str, Any]) -> dict[str, Any]:
        for name, wanted in done.items():
            facts.require_known(name, wanted)
        return done

    def unmet(self, situation: facts.Situation) -> list[str]:
        return [name for name, wanted in self.done.items() if not _meets(facts.look_up(name, situation), wanted)]


def _meets(fact: Any, wanted: Any) -> bool:
    if isinstance(wanted, Range):
        return isinstance(fact, int | float) and wanted.at_least <= fact <= wanted.at_most
    if isinstance(fact, float) and isinstance(wanted, float):
        return abs(fact - wanted) <= 1e-6 * abs(wanted)
    return wanted in fact if isinstance(fact, set) else bool(fact == wanted)


class Start(Record):
    """An example, and anything to use in place of its own."""

    example: str
    data: str | None = None
    pace: float | None = Field(None, gt=0)
    blocks: dict[str, dict[str, Any]] | None = None
    wiring: list[list[list[str]]] | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    weights: dict[str, FiniteFloat] = Field(default_factory=dict)


class Lesson(Record):
    title: str = Field(min_length=1)
    introduction: str = ""
    conclusion: str = ""
    figure: Literal["nerve cell"] | None = None
    start: Start
    steps: tuple[LessonStep, ...] = Field(min_length=1, max_length=50)

    def project(self, data: Path | None = None) -> Project:
        """`data` is the file of an example whose data is a download."""
        start = self.start
        try:
            example = examples.example(start.example)
            if start.data is not None and start.data not in BUNDLED:
                raise FileError(f'There is no data called "{start.data}". There is: {", ".join(BUNDLED)}.')
            changes = {
                name: value
                for name in ("data", "pace", "blocks", "wiring")
                if (value := getattr(start, name)) is not None
            }
            project = Project.from_recipe(
                dataclasses.replace(example, settings=example.settings | start.settings, **changes), data
            )
            if start.weights:
                known = project.get_weights()
                project.set_weights({name: known.get(name, 0) * 0 + value for name, value in start.weights.items()})
            for name in (name for step in self.steps for name in step.done):
                facts.require_sensible(name, project.network)
        except NeurowireError as error:
            raise FileError(f'The lesson "{self.title}" cannot start: {error}') from None
        return project


def read(path: Path | Traversable) -> Lesson:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise FileError(f"{path} is too large to be a lesson: the limit is {MOST_BYTES // 1000} kB.")
        return Lesson.model_validate(tomllib.loads(content.decode("utf-8-sig")))
    except OSError as error:
        raise FileError(f"{path} cannot be opened: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise FileError(f"{path} is not UTF-8 text, which a lesson must be. Save it again as UTF-8.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(str(part + 1) if isinstance(part, int) else part for part in fault["loc"][:4])
        raise FileError(f"{path}, {place}: {fault['msg'].removeprefix('Value error, ')}.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FileError(f"{path} is not a lesson: {error}.") from None


@functools.cache
def shipped() -> list[Lesson]:
    return [
        read(file) for file in sorted((files("neurowire_resources") / "lessons").iterdir(), key=lambda file: file.name)
    ]
